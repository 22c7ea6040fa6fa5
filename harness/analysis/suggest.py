"""Finding better patterns from labels, and testing them on chat-days that took no part in the search."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from harness.analysis.candidates import propose
from harness.analysis.check import repaired_patterns
from harness.analysis.climb import climb
from harness.analysis.patterns import editable_patterns, pattern_row
from harness.analysis.words import bot_names
from harness.chats.loading import DatasetSource
from harness.config import ConfigSource
from harness.errors import HarnessError
from harness.patterns import Pattern
from harness.runs.frames import table_of
from harness.runs.intervals import FEWEST_DAYS, Flags, resampled_totals
from harness.runs.replayer import Replayer
from harness.runs.result import Result
from harness.runs.scores import Score, possibly_quoted_misses, score_wakes

FEWEST_PINGS = 20
_STRETCH = 25  # messages


@dataclass(frozen=True, repr=False)
class Suggestion:
    """`scores` has the rows `current` and `suggested`, on the held-out messages alone."""

    patterns: list[str]
    scores: pd.DataFrame
    gain: tuple[float, float] | None  # the 95% interval of the rise in F1, paired
    held_out: str  # what was kept from the search: chat-days, if the chat has them
    held_out_pings: int
    recommended: bool
    verdict: str
    snippet: str

    def __repr__(self) -> str:
        scores = self.scores[["right", "false", "missed", "precision", "recall", "f1"]].round(2)
        lines = [
            f"The best patterns found (profile {self.scores.attrs['profile']}):",
            *(f"  {pattern}" for pattern in self.patterns),
            f"On held-out {self.held_out}:",
            scores.rename_axis(None).to_string(na_rep="-"),
            self.verdict,
        ]
        return "\n".join(lines)


def suggest_patterns(
    dataset: DatasetSource, config: ConfigSource | None = None, profile: str | None = None, *, seed: int = 0
) -> Suggestion:
    """Search half of the labelled chat-days for a few short patterns, and score them on the other half."""
    replayer = Replayer(dataset, config, profile).in_mention_mode()
    return suggest(replayer, replayer.play(), seed)


def suggest(replayer: Replayer, current: Result, seed: int = 0) -> Suggestion:
    score = score_wakes(current)
    if not score.wanted.any():
        raise HarnessError(f"{current.dataset.name}: no message is labelled as addressed. Label some first.")
    held_out, units = _units(current, score)
    is_held = np.isin(units, _half_of(units[score.seqs], score.wanted, seed))
    patterns = _search(replayer, current, score.within(~is_held))
    suggested = replayer.play(mention_patterns=patterns)
    before, after = _paired(score, score_wakes(suggested), is_held)

    rows = {
        name: pattern_row(result, held) | {"wakes": int((result.woke & is_held).sum())}
        for name, result, held in (("current", current, before), ("suggested", suggested, after))
    }
    gain = _gain(before, after)
    recommended, verdict = _judge(before, patterns != editable_patterns(replayer), gain)
    return Suggestion(
        patterns=patterns,
        scores=table_of(rows, "patterns", current),
        gain=gain,
        held_out=held_out,
        held_out_pings=int(before.wanted.sum()),
        recommended=recommended,
        verdict=verdict,
        snippet=replayer.snippet(
            mention_patterns=patterns, activation="mention" if replayer.assumes_mention_mode else None
        ),
    )


def _units(result: Result, score: Score) -> tuple[str, NDArray[np.intp]]:
    """What is held out whole, and which of those each message is in. A chat may have no days to split."""
    if len(np.unique(score.days[score.wanted])) > 1:
        return "chat-days", result.dataset.chat_days
    return f"stretches of {_STRETCH} messages", np.arange(len(result.dataset)) // _STRETCH


def _half_of(units: NDArray[np.intp], is_ping: Flags, seed: int) -> list[int]:
    """Half of the units with a ping, and half of the others."""
    random, with_pings = np.random.default_rng(seed), np.unique(units[is_ping])
    kinds = (with_pings, np.setdiff1d(units, with_pings))
    return [int(unit) for kind in kinds for unit in random.permutation(kind)[: len(kind) // 2]]


def _search(replayer: Replayer, current: Result, score: Score) -> list[str]:
    finder = replayer._prepared.finder
    texts = {arrival.seq: arrival.searchable for arrival in replayer.arrivals}
    quoted = possibly_quoted_misses(current, score)
    score = score.within(np.isin(np.arange(len(current.dataset)), list(texts.keys() - quoted)))
    is_pinged = np.isin(score.seqs, [seq for seqs in finder.by_route.values() for seq in seqs])
    # Patterns decide nothing for a message that is a ping anyway, or that they aren't tried on.
    is_open = ~is_pinged & ~np.isin(score.seqs, list(finder.deaf_to_patterns))
    shown = [
        texts[seq] if is_tried else "" for seq, is_tried in zip(score.seqs.tolist(), is_open, strict=True)
    ]

    start = [
        entry for entry in repaired_patterns(editable_patterns(replayer)) if Pattern(entry).problem is None
    ]
    doubts = propose(shown, score, bot_names(current)) | dict.fromkeys(start, 0.0)
    matches: dict[str, Flags] = {}
    for source in doubts:
        if (pattern := Pattern(source)).problem is None:
            matches[source] = np.zeros(len(shown), dtype=bool)
            matches[source][pattern.matching(shown)] = True
    return climb(score, is_pinged, matches, doubts, start)


def _paired(before: Score, after: Score, is_held: Flags) -> tuple[Score, Score]:
    """A pattern can turn a message into a command, which isn't scored. Both sides leave those out."""
    is_unscored = np.isin(np.arange(len(is_held)), np.setxor1d(before.seqs, after.seqs))
    return before.within(is_held & ~is_unscored), after.within(is_held & ~is_unscored)


def _gain(before: Score, after: Score) -> tuple[float, float] | None:
    if not before.wanted.any():
        return None
    matters = before.wanted | before.acted | after.acted
    units = (before.days if _has_days_to_resample(before) else np.arange(before.labelled))[matters]
    weights = [
        each[matters] for score in (before, after) for each in (score.right_weights, score.wrong_weights)
    ]
    old_right, old_wrong, new_right, new_wrong = resampled_totals(weights, units)
    with np.errstate(invalid="ignore"):
        gains = 2 * new_right / (2 * new_right + new_wrong) - 2 * old_right / (2 * old_right + old_wrong)
    low, high = np.nanquantile(gains, [0.025, 0.975])
    return float(low), float(high)


def _has_days_to_resample(score: Score) -> bool:
    return len(np.unique(score.days[score.wanted])) >= FEWEST_DAYS


def _judge(held_out: Score, is_changed: bool, gain: tuple[float, float] | None) -> tuple[bool, str]:
    pings = int(held_out.wanted.sum())
    no_change = "No change of patterns is recommended"
    if not is_changed:
        return False, f"{no_change}: the search found nothing better."
    if not held_out.recall_is_known:
        return False, f"{no_change} until every stratum of the sample has a label."
    if gain is None or pings < FEWEST_PINGS:
        return False, f"{no_change}: that takes {FEWEST_PINGS} held-out pings, and there are {pings}."
    unit = "chat-days" if _has_days_to_resample(held_out) else "messages, as chat-days are few"
    evidence = f"on {pings:,} held-out pings, F1 changes by {gain[0]:+z.2f} to {gain[1]:+z.2f}"
    verdict = "The change is recommended" if gain[0] > 0 else no_change
    return gain[0] > 0, f"{verdict}: {evidence} (paired 95% interval, resampling {unit})."
