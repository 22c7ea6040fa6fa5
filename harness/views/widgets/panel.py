"""What the widgets share: showing errors in place, paging, the profile switch and the JSON5 to paste."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import ipywidgets

from harness.analysis.patterns import in_mention_mode
from harness.chats.loading import DatasetSource, load_dataset
from harness.config import ConfigSource
from harness.errors import HarnessError
from harness.profiles import PROFILES
from harness.runs.replayer import Replayer
from harness.views.blocks import Block, Heading, Listing, Paragraph
from harness.views.rendering import as_html, style_sheet

T = TypeVar("T")

WIDE_LABEL = {"description_width": "initial"}


def row(*controls: Any) -> Any:
    layout = {"flex_flow": "row wrap", "align_items": "center", "grid_gap": "0 1em"}
    return ipywidgets.Box(controls, layout=layout)


def button(label: str, on_click: Callable[[], None], **options: Any) -> Any:
    control = ipywidgets.Button(description=label, layout={"width": "auto", "flex": "none"}, **options)
    control.on_click(lambda _: on_click())
    return control


class Display(ipywidgets.HTML):  # type: ignore[misc]
    def show(self, blocks: Iterable[Block]) -> None:
        self.value = as_html(blocks)


class Pager(ipywidgets.HBox):  # type: ignore[misc]
    def __init__(self, size: int, on_turn: Callable[[], None]) -> None:
        self.page = 0
        self._size = size
        self._on_turn = on_turn
        self._place = ipywidgets.Label()
        self.back = button("Previous", lambda: self._turn(-1))
        self.forward = button("Next", lambda: self._turn(1))
        super().__init__([self.back, self.forward, self._place])

    def take(self, items: Sequence[T]) -> Sequence[T]:
        """The items on the current page."""
        last_page = max(0, (len(items) - 1) // self._size)
        self.page = max(0, min(self.page, last_page))
        start, stop = self.page * self._size, min((self.page + 1) * self._size, len(items))
        shown = f"{start + 1:,} to {stop:,}" if self._size > 1 else f"{stop:,}"
        self._place.value = f"{shown} of {len(items):,}"
        self.back.disabled, self.forward.disabled = self.page == 0, self.page == last_page
        self.layout.display = None if last_page else "none"
        return items[start:stop]

    def _turn(self, step: int) -> None:
        self.page += step
        self._on_turn()


class Panel(ipywidgets.VBox):  # type: ignore[misc]
    """Controls above results. While there is an error, it stands in place of the results."""

    def __init__(self) -> None:
        super().__init__()
        self.error: str | None = None
        self._alert = Display()
        self._results = ipywidgets.VBox()

    def _open(self, controls: Sequence[Any], results: Sequence[Any]) -> None:
        self._results.children = results
        style = ipywidgets.HTML(f"<style>{style_sheet()}</style>", layout={"display": "none"})
        self.children = [style, *controls, self._alert, self._results]
        self._refresh()

    def _watch(self, *controls: Any, resetting: Pager | None = None) -> None:
        def changed(_: Any) -> None:
            if resetting:
                resetting.page = 0
            self._refresh()

        for control in controls:
            control.observe(changed, "value")

    def _refresh(self, first: Callable[[], None] | None = None) -> None:
        """Do `first`, then draw. Jupyter would hide an error raised in a callback, so it is shown here."""
        try:
            if first:
                first()
            self._draw()
            self.error = None
        except HarnessError as error:
            self.error = str(error)
        except Exception as error:  # most likely from the user's own responder
            self.error = f"{type(error).__name__}: {error}"
        self._alert.show([Paragraph(self.error, "alert")] if self.error else [])
        self._results.layout.display = "none" if self.error else None

    def _draw(self) -> None:
        raise NotImplementedError

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """Adds the results as they stand, for a notebook that is read with no kernel."""
        still = as_html([Paragraph(repr(self).strip("<>"), "aside")]) + "".join(_html_in(self))
        return {**super()._repr_mimebundle_(**options), "text/html": still}

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: run this cell in Jupyter to use the widget>"


def _html_in(widget: Any) -> Iterator[str]:
    if isinstance(widget, ipywidgets.HTML):
        yield widget.value
    for child in getattr(widget, "children", ()):
        yield from _html_in(child)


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
