"""What a sample of labels leaves in doubt about the rest of a chat.

The replay says of every message whether the bot acted. Only whether that was right is unknown. So each
stratum is split into the messages that the bot acted on and the others, and the share of mistakes in each
part is drawn from its Beta posterior. A part in which no mistake was seen still adds doubt, and the more so
the fewer labels stand for it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from harness.runs.intervals import Floats

Formula = Callable[[Floats, Floats, Floats], Floats]  # of the right, the false and the missed

_DRAWS = 2000
_PRIOR = 0.5  # Jeffreys'
_NO_PRIOR = 1e-3


@dataclass(frozen=True)
class Design:
    """The strata that a chat's labels were drawn from."""

    weights: Floats  # how many messages a label of each stands for


def design_of(weights: Floats, unlabelled: int) -> tuple[Design | None, NDArray[np.intp]]:
    """The design of the sample, if these labels are one, and the stratum of each label."""
    found, strata = np.unique(weights, return_inverse=True)
    is_sample = weights.max(initial=1) > 1 and weights.sum() >= (len(weights) + unlabelled) / 2
    return Design(found) if is_sample else None, strata


@dataclass(frozen=True)
class Strata:
    """The last axis of each array is the stratum. A first axis of two is whether the bot acted: no, yes."""

    correct: NDArray[np.intp]  # labelled messages that the bot dealt with as it should
    mistaken: NDArray[np.intp]
    design: Design
    unlabelled: tuple[int, int]  # in all strata together: those that the bot left, and those it acted on

    def interval(self, formula: Formula) -> tuple[float, float]:
        """The 95% interval of a figure. Each end takes the prior that puts it farther out."""
        with np.errstate(invalid="ignore"):
            draws = np.array([formula(*outcome) for outcome in self._outcomes])
        if np.isnan(draws).all(axis=1).any():
            return 0.0, 1.0  # a rate of nothing
        low, high = np.nanquantile(draws, [0.025, 0.975], axis=1)
        return float(low.min()), float(high.max())

    def doubts(self, acted: bool) -> Floats:
        """For each stratum, how far one more label there would cut the variance of a count of mistakes."""
        side, labels = int(acted), (self.correct + self.mistaken).sum(axis=0)
        seen = self.correct[side] + self.mistaken[side]
        rate = (self.mistaken[side] + _PRIOR) / (seen + 2 * _PRIOR)
        unseen = self._unlabelled_sizes[side].mean(axis=0)
        return np.asarray(unseen**2 * rate * (1 - rate) / (seen + 1) / (labels + 1))

    @cached_property
    def _outcomes(self) -> list[tuple[Floats, Floats, Floats]]:
        """Draws of the whole chat's right, false and missed, under a kind prior and under a harsh one."""
        random, outcomes = np.random.default_rng(0), []
        correct, mistaken = self.correct[:, None], self.mistaken[:, None]
        sizes = self._unlabelled_sizes + correct + mistaken
        for for_mistakes, for_others in ((_NO_PRIOR, _PRIOR), (_PRIOR, _NO_PRIOR)):
            rates = random.beta(mistaken + for_mistakes, correct + for_others, sizes.shape)
            missed, false = (sizes * rates).sum(axis=2)
            outcomes.append((sizes[1].sum(axis=1) - false, false, missed))
        return outcomes

    @cached_property
    def _unlabelled_sizes(self) -> Floats:
        """Draws of how many unlabelled messages each part holds. The known totals hold in every draw."""
        left, acted = self.correct + self.mistaken
        sizes = np.maximum(left + acted, _PRIOR) * np.maximum(self.design.weights - 1, 0)
        sizes *= sum(self.unlabelled) / sizes.sum()
        shape, random = (_DRAWS, len(sizes)), np.random.default_rng(1)
        odds = random.gamma(acted + _PRIOR, size=shape) / random.gamma(left + _PRIOR, size=shape)
        # One factor on all the odds of a draw makes its total right. Bisection finds that factor's logarithm.
        shift = np.zeros((_DRAWS, 1))
        for step in 32 / 2 ** np.arange(1, 21):
            acted_on = sizes / (1 + np.exp(-shift) / odds)
            shift += np.where(acted_on.sum(axis=1, keepdims=True) < self.unlabelled[1], step, -step)
        parts = np.array([sizes - acted_on, acted_on])
        return np.asarray(parts * (np.array(self.unlabelled) > 0)[:, None, None])
