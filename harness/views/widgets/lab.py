"""What the widgets that replay a chat share: the profile switch and the config to paste."""

from typing import Any

import ipywidgets

from harness.analysis.patterns import in_mention_mode
from harness.chats.loading import DatasetSource, load_dataset
from harness.config import ConfigSource
from harness.profiles import PROFILES
from harness.runs.replayer import Replayer
from harness.views.blocks import Block, Heading, Listing
from harness.views.widgets.panel import WIDE_LABEL, Display, Panel


class Lab(Panel):
    """A panel that replays a chat. `snippet` is the JSON5 that gives the figures shown."""

    def __init__(self, dataset: DatasetSource, config: ConfigSource | None, profile: str | None) -> None:
        super().__init__()
        self.snippet = ""
        self._dataset = load_dataset(dataset)
        first = Replayer(self._dataset, config, profile)
        self._config = first.config
        self._has_config = config is not None
        self._replayers = {first.profile.name: first}
        self._paste = Display()
        self.profile = ipywidgets.Dropdown(
            options=list(PROFILES), value=first.profile.name, description="Profile", style=WIDE_LABEL
        )
        self.profile.layout.width = "12em"
        self._watch(self.profile)

    def _replayer(self) -> Replayer:
        name = self.profile.value
        if name not in self._replayers:
            self._replayers[name] = Replayer(self._dataset, self._config, name)
        return self._replayers[name]

    def _offer(self, *notes: Block, **changes: Any) -> None:
        if not self._has_config:
            changes["group_policy"] = "open"  # as played; the gateway's own default admits no one
        self.snippet = self._config.snippet(self.profile.value, **changes)
        self._paste.show([Heading("Config to paste", 3), Listing(self.snippet), *notes])


class TuningLab(Lab):
    """A lab for what only matters in mention mode."""

    def __init__(self, dataset: DatasetSource, config: ConfigSource | None, profile: str | None) -> None:
        super().__init__(dataset, config, profile)
        self._tuners: dict[str, Replayer] = {}

    def _tuner(self) -> Replayer:
        if self.profile.value not in self._tuners:
            self._tuners[self.profile.value] = in_mention_mode(self._replayer())
        return self._tuners[self.profile.value]

    def _offer(self, *notes: Block, **changes: Any) -> None:
        if self._tuner() is not self._replayer():
            changes["activation"] = "mention"
        super()._offer(*notes, **changes)
