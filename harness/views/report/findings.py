"""The findings, in plain sentences. None rests on the stand-in's answers."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from harness.analysis.history import FEWEST_TURNS
from harness.analysis.study import Study
from harness.profiles import LATEST
from harness.runs.scores import possibly_quoted_misses
from harness.runs.warnings import all_dropped, nameless_agents
from harness.views.tables import money, number
from harness.wording import counted, listed


class Findings:
    def __init__(self, study: Study, *, shows_text: bool) -> None:
        self._study = study
        self._shows_text = shows_text

    def sentences(self) -> list[str]:
        return [
            *self._config(),
            *self._waking(),
            *self._words(),
            *self._patterns(),
            *self._history(),
            *self._always(),
            *self._release(),
        ]

    def _config(self) -> Iterator[str]:
        if dropped := all_dropped(self._study.as_configured):
            yield dropped if self._shows_text else "The config drops every group message."
        if nameless := nameless_agents(self._study.as_configured):
            yield from nameless if self._shows_text else ["The bot has no mention patterns and no identity."]
        if problems := len(self._study.problems):
            yield f"The config has {counted(problems, 'problem')}, listed below with what to do."

    def _waking(self) -> Iterator[str]:
        study, score = self._study, self._study.score
        bot = "The bot" if study.tuner is study.replayer else "In mention mode, the bot"
        size = len(study.current.dataset)
        woke = f"woke for {len(study.current.record.turns):,} of {counted(size, 'message')}"
        if not score.labelled:
            yield f"{bot} {woke}. With no labels, missed and false wakes are unknown."
            return
        if not score.wanted.any():
            yield f"{bot} {woke}. No labelled message was meant for it; {len(score.false):,} of them woke it."
            return
        meant = counted(int(score.wanted.sum()), "labelled message")
        yield (
            f"{bot} missed {len(score.missed):,} of the {meant} meant for it, "
            f"and woke for {len(score.false):,} that were not. In all, it {woke}."
        )
        if len(score.blocked):
            yield (
                f"Of those it missed, {len(score.blocked):,} were blocked by the config, "
                "which no pattern can mend."
            )
        if quoted := len(possibly_quoted_misses(study.current, score)):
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
            yield suggestion.verdict
            return
        missed, false = (suggestion.scores[column].tolist() for column in ("missed", "false"))
        yield (
            f"Better patterns were found. On {suggestion.held_out} held out from the search, missed wakes go "
            f"from {missed[0]:,} to {missed[1]:,}, and false ones from {false[0]:,} to {false[1]:,}."
        )

    def _history(self) -> Iterator[str]:
        study, rows = self._study, self._study.limits.to_dict("index")
        now = rows[study.limit]
        if not now["turns"]:
            return
        if (turns := now["others_turns"]) < FEWEST_TURNS:
            evicted = counted(now["evicted"], "message") if now["evicted"] else "no message"
            yield (
                f"The history limit of {study.limit} keeps {evicted} from the bot. Advice on it takes "
                f"{FEWEST_TURNS} turns labelled as needing someone else's line, and there are {turns}."
            )
            return
        opening = "With those patterns and" if study.better_patterns else "At"
        seen = (
            f"{opening} the history limit of {study.limit}, the bot sees all that it needs in "
            f"{now['others_covered']:,} of the {turns:,} turns that need someone else's line."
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
        if study.models:
            yield from (self._with_model(name, table) for name, table in study.modes.items())
        else:
            yield from self._without_a_model()
        # A sample's sessions are short, and would make the bill look small.
        if not study.models or study.model_replayer.is_sample:
            yield (
                "From a model that is always silent to one that always replies, "
                f"{self._cost(study.cost_bounds)}."
            )

    def _without_a_model(self) -> Iterator[str]:
        wakes, notices = (self._study.cost_bounds[0][column] for column in ("wakes", "notices"))
        yield (
            f"In always mode the bot would wake {counted(wakes['always'], 'time')}, against "
            f"{wakes['mention']:,} in mention mode. How often it would reply depends on your model, "
            "which was not asked."
        )
        if notices["always"] > wakes["mention"]:
            yield self._notices("In always mode, this release")

    def _notices(self, release: str) -> str:
        return (
            f"{release} would post a notice to the group each time the model stays silent. "
            f'Set {self._study.replayer.settings.allows_silence.key} to "allow" first.'
        )

    def _with_model(self, name: str, table: pd.DataFrame) -> str:
        mention, always = table.to_dict("records")
        noise = [counted(always["replies"], "reply", "replies")]
        if always["labelled"]:
            noise[0] += f" ({always['unwanted']:,} unwanted)"
        noise += [counted(always[f"{noun}s"], noun) for noun in ("notice", "leak") if always[f"{noun}s"]]
        gets = (
            f"the group gets {listed(noise)} in always mode, "
            f"against {counted(mention['replies'], 'reply', 'replies')} in mention mode"
        )
        if self._study.model_replayer.is_sample:
            return f"With {name}, on a sample of {counted(always['wakes'], 'message')}, {gets}."
        return f"With {name}, {gets}; {self._cost([table])}."

    def _cost(self, tables: Sequence[pd.DataFrame]) -> str:
        """What each mode costs, as a range if the tables differ."""
        has_prices, has_days = self._study.prices is not None, self._study.replayer.dataset.days is not None
        column = ("cost" if has_prices else "estimated_input_tokens") + ("_per_day" if has_days else "")
        show, span = money if has_prices else number, "a day" if has_days else "over this chat"
        always, mention = (
            " to ".join(dict.fromkeys(map(show, sorted(table[column][mode] for table in tables))))
            for mode in ("always", "mention")
        )
        unit = f"{span} at your prices" if has_prices else f"input tokens {span}"
        return f"always mode costs an estimated {always} {unit}, and mention mode {mention}"

    def _release(self) -> Iterator[str]:
        study = self._study
        if study.on_latest_release is None:
            return
        yield (
            f"This report follows the gateway's manual. On the latest release ({LATEST.name}), "
            f"{counted(len(study.on_latest_release), 'message')} would go differently."
        )
        is_always = "always" in study.as_configured.record.activations
        if is_always and LATEST.requires_reply and not study.replayer.settings.allows_silence.value:
            yield self._notices("That release")


def _tally(words: "pd.Series[Any]", counts: "pd.Series[Any]") -> str:
    return listed(f"“{word}” {count:,}" for word, count in zip(words, counts, strict=True))
