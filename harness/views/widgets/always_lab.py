"""See what `always` mode would do to the group and the bill."""

from functools import cache, lru_cache

import ipywidgets
import pandas as pd

from harness.analysis.activation import (
    MODES,
    Prices,
    Responders,
    activation_row,
    check_prices,
    named_responders,
    offline_responder,
)
from harness.analysis.frames import table_of
from harness.chats.loading import DatasetSource
from harness.config import ConfigSource
from harness.pipeline.turn import Responder
from harness.responders.baseline import BaselineResponder
from harness.runs.replayer import Replayer
from harness.runs.result import Result
from harness.views import plots, tables
from harness.views.blocks import Block, Paragraph, Picture
from harness.views.widgets.ask_bar import AskBar
from harness.views.widgets.lab import Lab
from harness.views.widgets.panel import WIDE_LABEL, Display, row
from harness.views.widgets.price_boxes import PriceBoxes


class AlwaysLab(Lab):
    """Compares `mention` with `always`. Your `responders` are called only when the button is pressed.

    `figures` is the table shown. With `sample_days`, every column is of the same sample of chat-days.
    """

    def __init__(
        self,
        dataset: DatasetSource,
        config: ConfigSource | None = None,
        profile: str | None = None,
        *,
        responders: Responders | None = None,
        prices: Prices | None = None,
        sample_days: int | None = None,
        seed: int = 0,
        parallel: int = 1,
    ) -> None:
        check_prices(prices)
        super().__init__(dataset, config, profile)
        self.figures = pd.DataFrame()
        self._bar = AskBar(named_responders(responders) if responders else {}, self._refresh)
        self.ask, self.stop = self._bar.ask, self._bar.stop
        self._sampling = sample_days, seed, parallel
        self._variant, self._offline = cache(self._new_variant), lru_cache(4)(_offline_results)
        self._table = Display()

        self.eagerness = ipywidgets.FloatSlider(
            0.5,
            max=1,
            step=0.05,
            description="Stand-in's eagerness",
            continuous_update=False,
            style=WIDE_LABEL,
        )
        self.eagerness.layout.width = "26em"
        self._allowed_already = self._replayer().settings.allows_silence.value
        self.allow_silence = ipywidgets.Checkbox(
            self._allowed_already, description="Allow silence", indent=False, disabled=self._allowed_already
        )
        self.allow_silence.layout.width = "auto"
        self._prices = PriceBoxes(prices)
        self._watch(self.eagerness, self.allow_silence, self._prices)
        controls = [row(self.profile, self.eagerness, self.allow_silence), self._prices, self._bar]
        self._open(controls, [self._table, self._paste])

    def _new_variant(self, profile: str, allow_silence: bool) -> Replayer:
        sample_days, seed, parallel = self._sampling
        config = self._config.replace(allow_silence=allow_silence)
        return Replayer(self._dataset, config, profile, sample_days=sample_days, seed=seed, parallel=parallel)

    def _played(self) -> Replayer:
        return self._variant(self.profile.value, self.allow_silence.value)

    def _failures(self) -> list[str]:
        return [inquiry.failure for inquiry in self._bar.inquiries if inquiry.failure]

    def _draw(self) -> None:
        replayer = self._played()
        self._bar.draw(replayer)
        results = self._offline(replayer, round(self.eagerness.value, 2)) | {
            f"always: {inquiry.name}": inquiry.result for inquiry in self._bar.inquiries if inquiry.result
        }
        prices = self._prices.value
        rows = {name: activation_row(result, prices) for name, result in results.items()}
        first = next(iter(results.values()))
        self.figures = table_of(rows, "activation", first)
        del self.figures.attrs["responder"]  # each row names its own
        caveat = "The stand-in is a set of offline rules, and says nothing about your model."
        if replayer.is_sample:
            caveat += f" {tables.SAMPLE_CAVEAT}"
        self._table.show(
            [
                tables.activation_table(self.figures),
                Paragraph(caveat, "aside"),
                Picture(
                    "activation", "What the group gets", plots.as_png(plots.plot_activation, self.figures)
                ),
            ]
        )
        allows = self.allow_silence.value and not self._allowed_already
        self._offer(*_activation_note(first), activation="always", allow_silence=allows)


def _activation_note(result: Result) -> list[Block]:
    if not any(command.name == "activation" for command in result.record.commands.values()):
        return []
    return [
        Paragraph("An /activation in the chat is disregarded here, but would override this config.", "aside")
    ]


def _offline_results(replayer: Replayer, eagerness: float) -> dict[str, Result]:
    stand_in, recorded = BaselineResponder(eagerness), offline_responder(replayer)
    responders: dict[str, Responder] = {"stand-in": stand_in}
    if not isinstance(recorded, BaselineResponder):
        responders["recorded"] = recorded
    return {
        f"{mode}: {name}": replayer.play(responder, activation=mode)
        for name, responder in responders.items()
        for mode in MODES
    }
