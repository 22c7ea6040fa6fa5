"""How much better one score is than another, on the same labels.

Two intervals that overlap can hide a real difference, as both scores rise and fall with the same hard days.
So the difference itself gets an interval: each chat-day in turn is left out of both (the jackknife), and
Student's t allows for there being few days. A few days can agree by luck, so the same is done with single
messages, and the wider interval is given.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from harness.runs.figure import UNKNOWN, Figure
from harness.runs.intervals import Flags, Floats, Z
from harness.runs.score import Score

Measure = Callable[[Floats, Floats, Floats, Floats], Floats]  # of the right, false, missed and rightly left

_FEWEST_DAYS = 3


def f1(right: Floats, false: Floats, missed: Floats, _: Floats) -> Floats:
    return _ratio(2 * right, 2 * right + false + missed)


def kappa(right: Floats, false: Floats, missed: Floats, left: Floats) -> Floats:
    """Cohen's: F1 less what chance would give. Acting more often raises F1 by itself, but not this."""
    by_chance = (right + false) * (false + left) + (right + missed) * (missed + left)
    return _ratio(2 * (right * left - false * missed), by_chance)


def gain(before: Score, after: Score, measure: Measure = f1) -> Figure:
    """The rise from one score to the other, over the messages that both have scored."""
    _, in_before, in_after = np.intersect1d(before.seqs, after.seqs, assume_unique=True, return_indices=True)
    wanted, weights, days = before.wanted[in_before], before.weights[in_before], before.days[in_before]
    if not (wanted.any() and len(wanted) > 1 and before.recall_is_known and after.recall_is_known):
        return UNKNOWN
    acts = before.acted[in_before], after.acted[in_after]
    cells = [weights * _cells(wanted, acted) for acted in acts]
    earlier, later = (float(measure(*each.sum(axis=1))) for each in cells)

    def reach(units: NDArray[np.intp]) -> float:
        by_unit = (np.array([np.bincount(units, cell) for cell in each]) for each in cells)
        first, second = (measure(*(each.sum(axis=1, keepdims=True) - each)) for each in by_unit)
        freedom = int(np.count_nonzero(np.bincount(units, matters))) - 1
        return _student(max(freedom, 1)) * float(np.sqrt((len(first) - 1) * (second - first).var()))

    matters = wanted | acts[0] | acts[1]
    value, widest = later - earlier, reach(np.arange(len(days)))
    if has_days := len(np.unique(days[matters])) >= _FEWEST_DAYS:
        widest = max(widest, reach(np.unique(days, return_inverse=True)[1]))
    method = "chat-days" if has_days else "messages"
    return Figure.estimate(value, max(value - widest, -1), min(value + widest, 1), "gain", method)


def _cells(wanted: Flags, acted: Flags) -> Flags:
    return np.array([wanted & acted, ~wanted & acted, wanted & ~acted, ~wanted & ~acted])


def _student(freedom: int) -> float:
    """The 97.5th percentile of Student's t, by Fisher's series. It is within 4% from 2 degrees of freedom."""
    terms = (
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
    )
    return Z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.asarray(part / np.where(whole > 0, whole, np.inf))
