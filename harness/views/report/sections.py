"""The report's sections. Whatever could identify a chat or its people is behind `shows_text`."""

from collections.abc import Callable, Iterator
from functools import cached_property
from importlib.metadata import version

import pandas as pd

from harness.analysis.patterns import mistakes
from harness.analysis.study import Study
from harness.runs.intervals import FEWEST_DAYS
from harness.views import plots, tables
from harness.views.blocks import Block, Bullets, Code, Heading, Listing, Paragraph, Picture, Table
from harness.views.report.findings import Findings
from harness.views.timeline import timeline_of
from harness.wording import counted, shortened

_MOST_ROWS = 12


class Sections:
    def __init__(self, study: Study, *, shows_text: bool) -> None:
        self._study = study
        self._shows_text = shows_text

    @cached_property
    def findings(self) -> list[str]:
        return Findings(self._study, shows_text=self._shows_text).sentences()

    def in_order(self) -> list[Callable[[], Iterator[Block]]]:
        return [
            self._findings,
            self._recommended,
            self._patterns,
            self._history,
            self._always,
            self._what_was_run,
        ]

    def _findings(self) -> Iterator[Block]:
        yield Heading("Findings")
        yield Bullets(self.findings)

    def _recommended(self) -> Iterator[Block]:
        study, replayer = self._study, self._study.replayer
        yield Heading("Recommended config")
        if not study.changes:
            yield Paragraph(
                "The labels support no change to the patterns or the history limit."
                if study.score.labelled
                else (
                    "Advice on patterns and the history limit takes labels. About 200 are enough: "
                    "see the Labeller widget."
                )
            )
        elif self._shows_text:
            yield Listing(replayer.config.snippet(replayer.profile.name, **study.changes), "json5")
        else:
            patterns = (
                [f"Use {counted(len(study.better_patterns), 'pattern')}, withheld here."]
                if study.better_patterns
                else []
            )
            yield Bullets(
                patterns + ([f"Set historyLimit to {study.better_limit}."] if study.better_limit else [])
            )
        if len(study.problems):
            yield Heading("Problems in the config", 3)
            withheld = Paragraph("They are withheld, as they may name people. Run harness check to see them.")
            yield tables.problem_table(study.problems) if self._shows_text else withheld

    def _patterns(self) -> Iterator[Block]:
        study, is_labelled = self._study, bool(self._study.score.labelled)
        yield Heading("Mention patterns")
        yield Picture(
            "timeline",
            "Each message's outcome",
            plots.as_png(plots.draw_timeline, timeline_of(study.current)),
        )
        yield tables.pattern_table(study.pattern_scores)
        if is_labelled:
            yield Paragraph("Here and below, brackets give 95% intervals.", "aside")
            yield Picture(
                "patterns", "Precision and recall", plots.as_png(plots.plot_patterns, study.pattern_scores)
            )
        if suggestion := study.suggestion:
            yield Heading("Suggested patterns", 3)
            if self._shows_text:
                yield Bullets(
                    [Code(pattern) for pattern in suggestion.patterns] or ["None: taps and quotes alone."]
                )
            yield Paragraph(
                "The scores above include the days that these were chosen on. The held-out days give:"
            )
            yield tables.pattern_table(suggestion.scores)
            yield Paragraph(suggestion.verdict)
        yield Heading("What each kind of ping adds", 3)
        yield tables.contribution_table(
            study.contributions, is_labelled=is_labelled, shows_patterns=self._shows_text
        )
        if self._shows_text:
            yield from self._examples()

    def _examples(self) -> Iterator[Block]:
        study = self._study
        if len(study.matched_words) or len(study.near_spellings):
            yield Heading("Words", 3)
        for frame, show in (
            (study.matched_words, tables.word_table),
            (study.near_spellings, tables.spelling_table),
        ):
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
        yield Paragraph(
            f"The limit is now {study.limit}. "
            "A turn is covered when the bot can see every message that it needs."
            + (" These figures use the recommended patterns." if study.better_patterns else "")
            + (
                ""
                if limits["turns_with_needs"].any()
                else " No turn is labelled with needs, so coverage is unknown."
            )
        )
        yield Picture("history", "Coverage against tokens", plots.as_png(plots.plot_history, limits))
        yield tables.history_table(limits)
        unmet = tables.unmet_table(
            limits[limits.index.isin([study.limit, study.better_limit, limits.index[-1]])]
        )
        if unmet.rows:
            yield unmet

    def _always(self) -> Iterator[Block]:
        study = self._study
        yield Heading("Always mode")
        if not study.models:
            yield Paragraph(
                "Offline rules stand in for a model here. "
                "Their reply rate follows from their eagerness, and says "
                "nothing about your model. Give --model and --base-url to measure that.",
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
        yield Picture("activation", "Replies in each mode", plots.as_png(plots.plot_activation, modes))
        if study.eagerness is not None:
            yield Paragraph(
                "Any responder trades unwanted replies against missed ones. The stand-in shows how:"
            )
            yield Picture(
                "eagerness",
                "Unwanted against missed replies",
                plots.as_png(plots.plot_eagerness, study.eagerness),
            )

    def _what_was_run(self) -> Iterator[Block]:
        study, replayer, dataset = self._study, self._study.replayer, self._study.replayer.dataset
        days = f" over {counted(dataset.days, 'day')}" if dataset.days else ", with no times"
        sampled = study.model_replayer.dataset
        sample = (
            f", on a sample of {counted(len(sampled), 'message')}" if study.model_replayer.is_sample else ""
        )
        rows = [
            (
                "Chat",
                f"{self._named(dataset.name)}{counted(len(dataset), 'message')}{days}; hash {dataset.digest}",
            ),
            ("Labels", self._label_source()),
            ("Config", f"{self._named(replayer.config.name)}hash {replayer.config.digest}"),
            ("Profile", replayer.profile.name),
            (
                "Responder",
                f"{', '.join(study.modes)} for always mode{sample}; {study.current.responder} elsewhere",
            ),
            ("Estimates", self._estimates()),
            (
                "Intervals",
                f"95%, from resampling chat-days; Wilson's with fewer than {FEWEST_DAYS}, or at 0% or 100%",
            ),
            ("Harness", version("group-chat-harness")),
        ]
        yield Heading("What was run")
        yield Table(["What", "Detail"], rows, 2)
        yield Paragraph(
            "Scores are one-step decisions on the recorded conversation: "
            "people would have answered a different "
            "bot differently.",
            "aside",
        )
        if warnings := replayer.warnings(study.as_configured):
            yield Heading("Warnings", 3)
            yield Bullets(
                warnings if self._shows_text else [f"{counted(len(warnings), 'warning')}, withheld."]
            )

    def _named(self, name: str) -> str:
        return f"{name}: " if self._shows_text else ""

    def _label_source(self) -> str:
        by, labelled = self._study.replayer.dataset.header.labels_by, self._study.score.labelled
        if not labelled:
            return "none"
        if by == "model":
            return f"{labelled:,} scored, model-labelled"
        source = (
            "source not stated"
            if not by
            else f"from {shortened(by)}"
            if self._shows_text
            else "source withheld"
        )
        return f"{labelled:,} scored, {source}"

    def _estimates(self) -> str:
        model, profile, prices = (
            self._study.replayer.cost_model,
            self._study.replayer.profile,
            self._study.prices,
        )
        fixed = profile.fixed_chars if model.fixed_chars is None else model.fixed_chars
        text = (
            f"{fixed:,} fixed characters a call, {model.chars_per_token:g} characters a token, compaction at "
            f"{model.compact_at_tokens:,} tokens, cache kept {model.cache_minutes:g} minutes"
        )
        if prices:
            cached = prices.input if prices.cached_input is None else prices.cached_input
            text += (
                f"; a million tokens cost {prices.input:g} in, {cached:g} cached and {prices.output:g} out"
            )
        return text


def _rest(total: int) -> Iterator[Block]:
    if total > _MOST_ROWS:
        yield Paragraph(
            f"The first {_MOST_ROWS} of {total:,}. The PatternLab widget shows them all.", "aside"
        )
