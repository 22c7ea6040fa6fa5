"""The findings, in plain sentences. None rests on the stand-in's answers."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from harness.analysis.history import FEWEST_TURNS
from harness.analysis.study import Study
from harness.profiles import LATEST
from harness.runs.scores import possibly_quoted
from harness.runs.warnings import all_dropped
from harness.views.tables import money, number
from harness.wording import counted, listed


class Findings:
    def __init__(self, study: Study, *, shows_text: bool) -> None:
        self._study = study
        self._shows_text = shows_text

    def sentences(self) -> list[str]:
        parts = (
            self._config,
            self._waking,
            self._words,
            self._patterns,
            self._history,
            self._always,
            self._release,
        )
        return [sentence for part in parts for sentence in part()]

    def _config(self) -> Iterator[str]:
        if dropped := all_dropped(self._study.as_configured):
            yield dropped if self._shows_text else "The config drops every group message."
        if problems := len(self._study.problems):
            yield f"The config has {counted(problems, 'problem')}, listed below with what to do."

    def _waking(self) -> Iterator[str]:
        study, score = self._study, self._study.score
        mode = "" if study.tuner is study.replayer else "In mention mode, "
        woke = (
            f"woke for {len(study.current.record.turns):,} of "
            f"{counted(len(study.current.dataset), 'message')}"
        )
        if not score.labelled:
            yield (
                f"{mode + 'the' if mode else 'The'} bot {woke}. With no labels, "
                "missed and false wakes are unknown."
            )
            return
        among = "labelled " if score.labelled < 0.9 * len(study.current.dataset) else ""
        yield (
            f"{mode + 'the' if mode else 'The'} bot missed {len(score.missed):,} of the "
            f"{counted(int(score.wanted.sum()), among + 'message')} meant for it, and woke for "
            f"{len(score.false):,} that were not. In all, it {woke}."
        )
        if len(score.blocked):
            yield (
                f"Of those it missed, {len(score.blocked):,} were blocked by the config, "
                "which no pattern can mend."
            )
        if quoted := sum(possibly_quoted(study.current, seq) for seq in score.missed.tolist()):
            yield f"Of those it missed, {quoted:,} came right after its own line, so were possibly quoted."

    def _words(self) -> Iterator[str]:
        matched, near = self._study.matched_words, self._study.near_spellings
        if self._shows_text and len(matched) > 1:
            yield f"The patterns matched these words: {_tally(matched['word'], matched['wakes'])}."
        if len(near):
            which = (
                _tally(near["word"], near["messages"]) if self._shows_text else f"{near['messages'].sum():,}"
            )
            yield f"Near spellings of the bot's name that didn't wake it: {which}."

    def _patterns(self) -> Iterator[str]:
        suggestion = self._study.suggestion
        if suggestion is None:
            return
        if not suggestion.recommended:
            yield f"Patterns: {suggestion.verdict[0].lower()}{suggestion.verdict[1:]}"
            return
        missed, false = (suggestion.scores[column].tolist() for column in ("missed", "false"))
        yield (
            "Better patterns were found. On days held out from the search, "
            f"missed wakes go from {missed[0]:,} "
            f"to {missed[1]:,}, and false ones from {false[0]:,} to {false[1]:,}."
        )

    def _history(self) -> Iterator[str]:
        study, rows = self._study, self._study.limits.to_dict("index")
        now = rows[study.limit]
        if not now["turns"]:
            return
        if now["others_turns"] < FEWEST_TURNS:
            yield (
                f"The history limit of {study.limit} evicts {counted(now['evicted'], 'message')} "
                "unseen. No limit is "
                f"advised: that takes {FEWEST_TURNS} turns labelled as needing someone else's line, "
                "and there "
                f"are {now['others_turns']}."
            )
            return
        seen = (
            f"At the history limit of {study.limit}, "
            f"the bot sees all that it needs in {now['others_covered']:,} of "
            f"the {now['others_turns']:,} turns that need someone else's line."
        )
        if study.better_limit is None:
            yield f"{seen} A higher limit would add little."
        else:
            better = rows[study.better_limit]
            extra = better["input_tokens"] / now["input_tokens"] - 1
            yield (
                f"{seen} A limit of {study.better_limit} makes that {better['others_covered']:,}, "
                f"for an estimated {extra:.1%} more input tokens."
            )

    def _always(self) -> Iterator[str]:
        study = self._study
        span = "_per_day" if study.replayer.dataset.days else ""
        unit = "a day" if span else "over this chat"
        if study.models:
            yield from (self._with_model(name, table, span, unit) for name, table in study.modes.items())
            return
        wakes = study.cost_bounds[0]["wakes"]
        if not wakes["always"]:
            return
        yield (
            f"In always mode the bot would wake {counted(wakes['always'], 'time')}, "
            f"against {wakes['mention']:,} in "
            "mention mode. How often it would reply depends on your model, which was not asked."
        )
        column, show, noun = (
            ("cost", money, "in money")
            if study.prices
            else ("estimated_input_tokens", number, "input tokens")
        )
        always, mention = (
            _range(study.cost_range(mode, column + span), show) for mode in ("always", "mention")
        )
        yield (
            f"Between a model that is always silent and one that always replies, always mode would cost an "
            f"estimated {always} {noun} {unit}, and mention mode {mention}."
        )
        if study.cost_bounds[0]["notices"]["always"] > wakes["mention"]:
            yield (
                "In always mode, this release would post a notice to the group each time the "
                "model stays silent. "
                f'Set {study.replayer.settings.allows_silence.key} to "allow" first.'
            )

    def _with_model(self, name: str, table: pd.DataFrame, span: str, unit: str) -> str:
        mention, always = table.to_dict("records")
        sample = " on a sample of days" if self._study.model_replayer is not self._study.replayer else ""
        noise = [counted(always["replies"], "reply", "replies")]
        if always["labelled"]:
            noise[0] += f" ({always['unwanted']:,} unwanted)"
        noise += [counted(always[f"{noun}s"], noun) for noun in ("notice", "leak") if always[f"{noun}s"]]

        def cost(row: dict[Any, Any]) -> str:
            return (
                money(row["cost" + span])
                if self._study.prices
                else number(row["estimated_input_tokens" + span])
            )

        return (
            f"With {name}{sample}, always mode sends {listed(noise)}, "
            f"against {mention['replies']:,} replies in "
            f"mention mode. It costs an estimated {cost(always)} "
            f"{'in money' if self._study.prices else 'input tokens'} "
            f"{unit}, against {cost(mention)}."
        )

    def _release(self) -> Iterator[str]:
        if (changed := self._study.on_latest_release) is not None:
            yield (
                f"This report follows the gateway's manual. On the latest release ({LATEST.name}), "
                f"{counted(len(changed), 'message')} would go differently."
            )


def _tally(words: "pd.Series[Any]", counts: "pd.Series[Any]") -> str:
    return listed(f"“{word}” {count:,}" for word, count in zip(words, counts, strict=True))


def _range(ends: tuple[float, float] | None, show: Callable[[float], str]) -> str:
    return " to ".join(dict.fromkeys(map(show, ends or (0, 0))))
