"""Edit mention patterns, and see the scores and mistakes change."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import ipywidgets
import pandas as pd

from harness.analysis import patterns, words
from harness.analysis.study import config_problems
from harness.analysis.suggest import suggest
from harness.chats.loading import DatasetSource
from harness.config import ConfigSource
from harness.patterns import Pattern, advise
from harness.runs.replayer import Replayer
from harness.runs.result import Result
from harness.runs.scores import Score, score_wakes
from harness.runs.totals import totals
from harness.views import tables
from harness.views.blocks import Block, Code, Paragraph, Table
from harness.views.widgets.lab import TuningLab
from harness.views.widgets.panel import Display, Pager, button, row

_EDITS_REMEMBERED = 32


@dataclass(frozen=True)
class _Trial:
    """One set of patterns, with whatever has been worked out about it so far."""

    replayer: Replayer
    result: Result

    @cached_property
    def score(self) -> Score:
        return score_wakes(self.result)

    @cached_property
    def row(self) -> dict[str, Any]:
        return patterns.pattern_row(self.result, self.score)

    @cached_property
    def cost(self) -> str:
        tokens, days = totals(self.result).estimated_input_tokens, self.result.dataset.days
        daily = f", or {tokens / days:,.0f} a day" if days else ""
        return f"These wakes cost an estimated {tokens:,} input tokens{daily}, with {self.result.responder}."

    @cached_property
    def mistakes(self) -> list[tuple[int, str]]:
        return patterns.mistakes(self.result, self.score)

    @cached_property
    def contributions(self) -> pd.DataFrame:
        return patterns.contributions(self.replayer, self.result, self.score)

    @cached_property
    def words(self) -> pd.DataFrame:
        return words.words_matched(self.replayer, self.result)

    @cached_property
    def spellings(self) -> pd.DataFrame:
        return words.spellings_missed(self.replayer, self.result)


class PatternLab(TuningLab):
    """Type patterns, one a line. `patterns` is the text box, and `scores` the table shown."""

    def __init__(
        self, dataset: DatasetSource, config: ConfigSource | None = None, profile: str | None = None
    ) -> None:
        super().__init__(dataset, config, profile)
        self.scores = pd.DataFrame()
        self._trial = lru_cache(_EDITS_REMEMBERED)(self._play)
        self._pager = Pager(10, self._refresh)
        self._flags, self._suggested = Display(), Display()
        self._figures, self._details = Display(), Display()
        self.patterns = ipywidgets.Textarea(
            _as_lines(patterns.editable_patterns(self._tuner())),
            placeholder="Patterns, one a line",
            rows=4,
            layout={"width": "98%"},
        )
        is_labelled = self._dataset.column("addressed").notna().any()
        views = ["Words matched", "Near spellings", "Kinds of ping", "Config check"]
        if is_labelled:
            views.insert(0, "Mistakes")
        self._view = ipywidgets.ToggleButtons(options=views, style={"button_width": "auto"})
        self._watch(self.patterns, self._view, resetting=self._pager)
        suggest_button = button(
            "Suggest patterns", lambda: self._refresh(self._suggest), disabled=not is_labelled
        )
        self._open(
            [row(self.profile, suggest_button), self.patterns, self._flags],
            [self._suggested, self._figures, self._view, self._details, self._pager, self._paste],
        )

    def _play(self, replayer: Replayer, entries: tuple[str, ...] | None) -> _Trial:
        return _Trial(replayer, replayer.play(mention_patterns=entries))

    def _draw(self) -> None:
        entries = tuple(line.strip() for line in self.patterns.value.split("\n") if line.strip())
        self._flags.show([flag for entry in entries for flag in _flags(entry)])
        trial = self._trial(self._tuner(), entries)
        rows = {"these patterns": trial.row, "your config": self._trial(self._tuner(), None).row}
        self.scores = pd.DataFrame(list(rows.values()), index=list(rows))
        self._figures.show([tables.pattern_table(self.scores), Paragraph(trial.cost, "aside")])
        table = self._page_of(trial)
        self._details.show([table if table.rows else Paragraph("There are none.", "aside")])
        self._offer(mention_patterns=entries)

    def _page_of(self, trial: _Trial) -> Table:
        def page(frame: pd.DataFrame) -> pd.DataFrame:
            return frame.iloc[list(self._pager.take(range(len(frame))))]

        match self._view.value:
            case "Mistakes":
                return tables.mistake_table(trial.result, self._pager.take(trial.mistakes))
            case "Words matched":
                return tables.word_table(page(trial.words))
            case "Near spellings":
                return tables.spelling_table(page(trial.spellings))
            case "Kinds of ping":
                return tables.contribution_table(
                    page(trial.contributions), is_labelled=bool(trial.score.labelled)
                )
        return tables.problem_table(page(config_problems(self._replayer())))

    def _suggest(self) -> None:
        suggestion = suggest(self._tuner(), self._trial(self._tuner(), None).result)
        self._suggested.show(
            [
                Paragraph(suggestion.verdict),
                Paragraph(f"On {suggestion.held_out} held out from the search:"),
                tables.pattern_table(suggestion.scores),
                Paragraph("On the whole chat:"),
            ]
        )
        self.patterns.value = _as_lines(suggestion.patterns)


def _as_lines(entries: list[str]) -> str:
    return "\n".join(entry.replace("\n", r"\n") for entry in entries)


def _flags(entry: str) -> list[Block]:
    advice, problem = advise(entry), Pattern.from_config(entry).problem
    if not advice:
        return [Paragraph((Code(entry), f" is ignored. {problem}"), "alert")] if problem else []
    why = f" is ignored. {problem} " if problem else f": {' '.join(each.problem for each in advice)} "
    # A fix is worded for openclaw.json, where backslashes are doubled. Here they are typed once.
    remedy = ("Try ", Code(advice[0].rewritten)) if advice[0].rewritten else (advice[0].fix,)
    return [Paragraph((Code(entry), why, *remedy), "alert")]
