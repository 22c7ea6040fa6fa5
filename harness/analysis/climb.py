"""Choosing among candidate patterns: add, drop or swap one at a time, for as long as that pays."""

from collections.abc import Mapping

import numpy as np

from harness.runs.intervals import Flags
from harness.runs.scores import Score

_MOST_ADDED = 4
_LEAST_STEP = 0.004  # in F1, so that a large chat doesn't collect patterns that each add next to nothing


def climb(
    score: Score,
    is_pinged: Flags,
    matches: Mapping[str, Flags],
    doubts: Mapping[str, float],
    start: list[str],
) -> list[str]:
    """`is_pinged` and `matches` mark the scored messages; `doubts` are the mistakes that each must save."""
    wanted_weights = score.weights * score.wanted
    one_mistake = max(_LEAST_STEP, 0.6 / max(1, int(score.wanted.sum())))  # about what it costs in F1

    def worth(patterns: list[str]) -> float:
        woke = np.logical_or.reduce([is_pinged, *(matches[source] for source in patterns)])
        total = float(score.weights @ woke + wanted_weights.sum())
        f1 = 2 * float(wanted_weights @ woke) / total if total else 0.0
        dropped = len(set(start) - set(patterns))
        return f1 - one_mistake * sum(doubts[source] for source in patterns) - _LEAST_STEP * dropped

    def neighbours(chosen: list[str]) -> list[list[str]]:
        fewer = [[kept for kept in chosen if kept != dropped] for dropped in chosen]
        bases = [base for base in (chosen, *fewer) if len(set(base) - set(start)) < _MOST_ADDED]
        return fewer + [[*base, new] for base in bases for new in matches if new not in chosen]

    chosen = start
    while (better := max([chosen, *neighbours(chosen)], key=worth)) is not chosen:
        chosen = better
    return chosen
