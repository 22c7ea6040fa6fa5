"""How much better one score is than another, on the same labels.

Two intervals that overlap can hide a real difference, as both scores rise and fall with the same hard days.
So the difference itself gets an interval: each chat-day in turn is left out of both (the jackknife), and
Student's t allows for there being few days.
"""

from collections.abc import Callable

import numpy as np

from harness.runs.figure import UNKNOWN, Figure
from harness.runs.intervals import FEWEST_DAYS, Floats, Z
from harness.runs.scores import Score

Measure = Callable[[Floats, Floats, Floats, Floats], Floats]  # of the right, false, missed and rightly left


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
    has_days = len(np.unique(days[wanted])) >= FEWEST_DAYS
    units = np.unique(days, return_inverse=True)[1] if has_days else np.arange(len(days))

    whole, without_each = [], []
    for acted in acts:
        cells = (wanted & acted, ~wanted & acted, wanted & ~acted, ~wanted & ~acted)
        by_unit = np.array([np.bincount(units, weights * cell) for cell in cells])
        total = by_unit.sum(axis=1, keepdims=True)
        whole.append(float(measure(*total)[0]))
        without_each.append(measure(*(total - by_unit)))
    value, rises = whole[1] - whole[0], without_each[1] - without_each[0]
    freedom = len(np.unique(units[wanted | acts[0] | acts[1]])) - 1
    reach = _student(max(freedom, 1)) * float(np.sqrt((len(rises) - 1) * rises.var()))
    method = "chat-days" if has_days else "messages"
    return Figure.estimate(value, max(value - reach, -1), min(value + reach, 1), "gain", method)


def _student(freedom: int) -> float:
    """The 97.5th percentile of Student's t, by Fisher's series. It is within 1% from 3 degrees of freedom."""
    terms = (
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
    )
    return Z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.asarray(part / np.where(whole > 0, whole, np.inf))
