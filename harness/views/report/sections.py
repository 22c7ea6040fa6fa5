"""The report's sections. Whatever could identify a chat or its people is behind `shows_text`."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import pandas as pd

from harness.analysis.patterns import mistakes
from harness.analysis.study import Study
from harness.analysis.suggest import Suggestion
from harness.views import plots, tables
from harness.views.blocks import Block, Bullets, Code, Heading, Listing, Paragraph, Picture
from harness.views.report.findings import Findings
from harness.views.report.provenance import what_was_run
from harness.views.timeline import timeline_of
from harness.wording import counted

_MOST_ROWS = 12


class Sections:
    def __init__(self, study: Study, *, shows_text: bool) -> None:
        self._study = study
        self._shows_text = shows_text

    @cached_property
    def findings(self) -> list[str]:
        return Findings(self._study, shows_text=self._shows_text).sentences()

    def in_order(self) -> list[Callable[[], Iterator[Block]]]:
        closing = partial(what_was_run, self._study, shows_text=self._shows_text)
        return [self._findings, self._recommended, self._patterns, self._history, self._always, closing]

    def _findings(self) -> Iterator[Block]:
        yield Heading("Findings")
        yield Bullets(self.findings)

    def _recommended(self) -> Iterator[Block]:
        study = self._study
        yield Heading("Recommended config")
        yield self._changes()
        if len(study.problems):
            yield Heading("Problems in the config", 3)
            withheld = Paragraph("They are withheld, as they may name people. Run harness check to see them.")
            yield tables.problem_table(study.problems) if self._shows_text else withheld

    def _changes(self) -> Block:
        study, replayer = self._study, self._study.replayer
        if not study.score.labelled and not study.changes:
            return Paragraph(
                "Advice on patterns and the history limit takes labels. "
                "About 200 are enough: see the Labeller widget."
            )
        if not study.changes:
            return Paragraph("The labels support no change to the patterns or the history limit.")
        if self._shows_text:
            return Listing(replayer.config.snippet(replayer.profile.name, **study.changes), "json5")
        steps = []
        if study.better_patterns is not None:
            steps.append(f"Use {counted(len(study.better_patterns), 'pattern')}, withheld here.")
        if study.better_limit is not None:
            steps.append(f"Set historyLimit to {study.better_limit}.")
        return Bullets(steps)

    def _patterns(self) -> Iterator[Block]:
        study, is_labelled = self._study, bool(self._study.score.labelled)
        yield Heading("Mention patterns")
        yield _picture("timeline", "Each message's outcome", plots.draw_timeline, timeline_of(study.current))
        yield tables.pattern_table(study.pattern_scores)
        if is_labelled:
            yield Paragraph("Here and below, brackets give 95% intervals.", "aside")
            yield _picture("patterns", "Precision and recall", plots.plot_patterns, study.pattern_scores)
        if study.suggestion:
            yield from self._search(study.suggestion)
        yield Heading("What each kind of ping adds", 3)
        yield tables.contribution_table(
            study.contributions, is_labelled=is_labelled, shows_patterns=self._shows_text
        )
        if self._shows_text:
            yield from self._examples()

    def _search(self, suggestion: Suggestion) -> Iterator[Block]:
        yield Heading("What the search for patterns suggests", 3)
        yield Paragraph(suggestion.verdict)
        if self._shows_text:
            yield Bullets([*map(Code, suggestion.patterns)] or ["None: taps and quotes alone."])
        yield Paragraph(
            "The scores above include the messages that these were chosen on. "
            f"The held-out {suggestion.held_out} give:"
        )
        yield tables.pattern_table(suggestion.scores)

    def _examples(self) -> Iterator[Block]:
        study = self._study
        matched, near = study.matched_words, study.near_spellings
        if len(matched) or len(near):
            yield Heading("Words", 3)
        for frame, show in ((matched, tables.word_table), (near, tables.spelling_table)):
            if len(frame):
                yield show(frame.head(_MOST_ROWS))
                yield from _rest(len(frame))
        found = mistakes(study.current, study.score)
        for title, is_false in (("Missed wakes", False), ("False wakes", True)):
            if chosen := [(seq, kind) for seq, kind in found if (kind == "false") == is_false]:
                yield Heading(title, 3)
                yield tables.mistake_table(study.current, chosen[:_MOST_ROWS])
                yield from _rest(len(chosen))

    def _history(self) -> Iterator[Block]:
        study, limits = self._study, self._study.limits
        yield Heading("History limits")
        if not limits["turns"].any():
            yield Paragraph("The bot never woke, so no history was injected.")
            return
        text = f"The limit is now {study.limit}. "
        text += "A turn is covered when the bot can see every message that it needs."
        if study.better_patterns is not None:
            text += " These figures use the recommended patterns."
        if not limits["turns_with_needs"].any():
            text += " No turn is labelled with needs, so coverage is unknown."
        yield Paragraph(text)
        yield _picture("history", "Coverage against tokens", plots.plot_history, limits)
        yield tables.history_table(limits)
        telling = limits.index.isin([study.limit, study.better_limit, limits.index[-1]])
        if (unmet := tables.unmet_table(limits[telling])).rows:
            yield unmet

    def _always(self) -> Iterator[Block]:
        study = self._study
        yield Heading("Always mode")
        if not study.models:
            yield Paragraph(
                "Offline rules stand in for a model here. Their reply rate follows from their eagerness, "
                "and says nothing about your model. Give --model and --base-url to measure that.",
                "alert",
            )
        modes = pd.concat(study.modes)
        has_several = len(study.modes) > 1
        modes.index = pd.Index(
            [f"{name}: {mode}" if has_several else mode for name, mode in modes.index], name="activation"
        )
        modes.attrs = {"profile": study.replayer.profile.name, "responder": ", ".join(study.modes)}
        yield tables.activation_table(modes)
        if study.model_replayer.is_sample:
            yield Paragraph(tables.SAMPLE_CAVEAT, "aside")
        yield _picture("activation", "Replies in each mode", plots.plot_activation, modes)
        if (sweep := study.eagerness) is not None:
            yield Paragraph(
                "Any responder trades unwanted replies against missed ones. The stand-in shows how:"
            )
            yield _picture("eagerness", "Unwanted against missed replies", plots.plot_eagerness, sweep)


def _picture(name: str, description: str, plot: Callable[..., Any], data: object) -> Picture:
    return Picture(name, description, plots.as_png(plot, data))


def _rest(total: int) -> Iterator[Block]:
    if total > _MOST_ROWS:
        shown = f"The first {_MOST_ROWS} of {total:,}."
        yield Paragraph(f"{shown} The PatternLab widget shows them all.", "aside")
