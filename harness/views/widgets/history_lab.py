"""Slide the history limit, and see what a chosen turn would be given."""

from collections.abc import Iterator
from functools import cache, lru_cache

import ipywidgets
import pandas as pd

from harness.analysis import history
from harness.chats.loading import DatasetSource
from harness.config import ConfigSource
from harness.runs.coverage import EXPLANATIONS, Need, needs_of_turns
from harness.runs.prompts import Prompts
from harness.runs.replayer import Replayer
from harness.runs.result import Result
from harness.views import plots, tables
from harness.views.blocks import Block, Bullets, Heading, Listing, Paragraph, Picture
from harness.views.widgets.lab import TuningLab
from harness.views.widgets.panel import WIDE_LABEL, Display, Pager, row
from harness.wording import counted, shortened

_LIMITS_REMEMBERED = 16


class HistoryLab(TuningLab):
    """`limit` is the slider, and `figures` the row of `sweep_history` shown for it. No model is called."""

    def __init__(
        self, dataset: DatasetSource, config: ConfigSource | None = None, profile: str | None = None
    ) -> None:
        super().__init__(dataset, config, profile)
        self.figures = pd.DataFrame()
        self._at_limit = lru_cache(_LIMITS_REMEMBERED)(_play)
        self._picture, self._smallest = cache(_picture), cache(history.smallest_limit)
        self._pager = Pager(1, self._refresh)
        self._totals, self._plot, self._turn = Display(), Display(), Display()
        now = history.current_limit(self._tuner())
        self.limit = ipywidgets.IntSlider(
            now,
            max=max(now, history.LIMITS[-1]),
            description="History limit",
            continuous_update=False,
            style=WIDE_LABEL,
        )
        self.limit.layout.width = "28em"
        self._target = ipywidgets.BoundedIntText(
            75, max=100, step=5, description="Coverage wanted, %", style=WIDE_LABEL
        )
        self._target.layout.width = "14em"
        self._which = ipywidgets.Dropdown(
            options=["All turns", "Turns with needs", "Turns that lack something"],
            value="Turns with needs" if self._dataset.needs else "All turns",
        )
        self.message_id = ipywidgets.Text(placeholder="Or give a message's id", continuous_update=False)
        self._watch(self.limit, self._target, self.message_id)
        self._watch(self._which, resetting=self._pager)
        self._open(
            [row(self.profile, self.limit, self._target)],
            [
                self._totals,
                self._plot,
                row(self._which, self._pager, self.message_id),
                self._turn,
                self._paste,
            ],
        )

    def _draw(self) -> None:
        result, needs, self.figures = self._at_limit(self._tuner(), self.limit.value)
        unmet = tables.unmet_table(self.figures)
        self._totals.show(
            [tables.history_table(self.figures), self._advice(), *([unmet] if unmet.rows else [])]
        )
        self._plot.show([self._picture(self._tuner())])
        wants_all = self._which.value == "Turns with needs"
        chosen = sorted({need.seq for need in needs if wants_all or need.status != "visible"})
        page = self._pager.take(list(result.turn_at) if self._which.value == "All turns" else chosen)
        if sought := self.message_id.value.strip():
            page = [seq for seq in result.turn_at if result.dataset.records[seq].id == sought]
        self._turn.show(
            _turn(result, page[0], needs) if page else [Paragraph("There is no such turn.", "aside")]
        )
        self._offer(history_limit=self.limit.value)

    def _advice(self) -> Paragraph:
        turns, target = int(self.figures["others_turns"].iloc[0]), self._target.value
        of_others = f"{counted(turns, 'turn')} that need someone else's line"
        if turns < history.FEWEST_TURNS:
            return Paragraph(f"No limit is advised from {of_others}: that takes {history.FEWEST_TURNS}.")
        smallest = self._smallest(self._tuner(), target / 100)
        if smallest is None:
            return Paragraph(f"No limit covers {target}% of the {of_others}.")
        return Paragraph(f"The smallest limit that covers {target}% of the {of_others} is {smallest}.")


def _play(replayer: Replayer, limit: int) -> tuple[Result, list[Need], pd.DataFrame]:
    result = replayer.play(history_limit=limit)
    return result, needs_of_turns(result), pd.DataFrame([history.history_row(result)], index=[limit])


def _picture(replayer: Replayer) -> Picture:
    png = plots.as_png(plots.plot_history, history.sweep(replayer, history.LIMITS))
    return Picture("history", "Coverage against tokens", png)


def _turn(result: Result, seq: int, needs: list[Need]) -> Iterator[Block]:
    messages = result.dataset.records
    yield Heading(f"What the agent is given for {messages[seq].id}", 3)
    yield Listing(Prompts(result).prompt(seq))
    needed = [(messages[need.source_seq], need.status) for need in needs if need.seq == seq]
    yield Bullets(
        [
            f"Needs {message.id}, “{shortened(message.text)}”: {EXPLANATIONS[status]}."
            for message, status in needed
        ]
    )
