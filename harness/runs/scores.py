"""Scoring wakes against `addressed`, and replies against `should_reply`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from harness.pipeline.record import BLOCKED, Reason
from harness.runs.intervals import Floats, Rate, share
from harness.runs.result import Result

Flags = NDArray[np.bool_]

# Commands aren't scored. A second delivery and the parts of a batch are scored through another message.
_UNSCORED: tuple[Reason, ...] = ("own_message", "duplicate", "debounced", "activation_not_owner")


@dataclass(frozen=True)
class Score:
    """Counts are of labelled messages; rates weigh each by its `label_weight`."""

    seqs: NDArray[np.intp]
    wanted: Flags
    acted: Flags
    is_blocked: Flags
    weights: Floats
    days: NDArray[np.intp]
    recall_is_known: bool  # not while part of a sampled chat has no label to stand for it

    @property
    def labelled(self) -> int:
        return len(self.seqs)

    @property
    def right(self) -> NDArray[np.intp]:
        return self.seqs[self.wanted & self.acted]

    @property
    def false(self) -> NDArray[np.intp]:
        return self.seqs[~self.wanted & self.acted]

    @property
    def missed(self) -> NDArray[np.intp]:
        return self.seqs[self.wanted & ~self.acted]

    @property
    def blocked(self) -> NDArray[np.intp]:
        """The misses that were never admitted, which no pattern could have caught."""
        return self.seqs[self.wanted & self.is_blocked]

    @cached_property
    def right_weights(self) -> Floats:
        return np.where(self.wanted & self.acted, self.weights, 0.0)

    @cached_property
    def wrong_weights(self) -> Floats:
        return np.where(self.wanted != self.acted, self.weights, 0.0)

    @cached_property
    def precision(self) -> Rate | None:
        return share(self.right_weights, self.wrong_weights * self.acted, self.days)

    @cached_property
    def recall(self) -> Rate | None:
        missed = self.wrong_weights * self.wanted
        return share(self.right_weights, missed, self.days) if self.recall_is_known else None

    @cached_property
    def f1(self) -> Rate | None:
        rate = share(self.right_weights, self.wrong_weights, self.days) if self.recall_is_known else None
        return rate and Rate(_as_f1(rate.value), _as_f1(rate.low), _as_f1(rate.high), rate.method)

    def only(self, keep: Flags) -> "Score":
        arrays = ("seqs", "wanted", "acted", "is_blocked", "weights", "days")
        return replace(self, **{name: getattr(self, name)[keep] for name in arrays})


def _as_f1(right_share: float) -> float:
    """F1 rises with the share of hits among hits and mistakes, so that share's interval carries over."""
    return 2 * right_share / (1 + right_share)


def score_wakes(result: Result) -> Score:
    return _score(result, "addressed", result.woke, _UNSCORED)


def score_replies(result: Result) -> Score:
    """A turn that the model failed to answer says nothing about its judgement, and is left out."""
    return _score(result, "should_reply", result.has_outcome("replied"), (*_UNSCORED, "no_answer"))


def _score(
    result: Result, label: Literal["addressed", "should_reply"], acted: Flags, unscored: tuple[Reason, ...]
) -> Score:
    dataset = result.dataset
    labels = dataset.column(label).to_numpy(dtype=np.int8, na_value=-1, copy=True)
    weights = dataset.column("label_weight").to_numpy(copy=True)
    for part, last in result.record.merged_into.items():
        if labels[part] > labels[last]:  # yes outranks no, and no outranks unknown
            labels[last], weights[last] = labels[part], weights[part]
    seqs = np.flatnonzero((labels >= 0) & ~result.has_reason(*unscored) & ~result.has_outcome("command"))
    return Score(
        seqs=seqs,
        wanted=labels[seqs] == 1,
        acted=acted[seqs],
        is_blocked=result.has_reason(*BLOCKED)[seqs],
        weights=weights[seqs],
        days=dataset.chat_days[seqs] if len(seqs) else seqs,
        recall_is_known=not dataset.header.unlabelled_strata,
    )


def possibly_quoted(result: Result, seq: int) -> bool:
    """An export doesn't show quotes, so a message right after the agent's may have been a ping after all."""
    messages = result.dataset.records
    return result.dataset.header.from_export and seq > 0 and messages[seq - 1].by_agent


def possibly_quoted_misses(result: Result, score: Score) -> list[int]:
    return [seq for seq in score.missed.tolist() if possibly_quoted(result, seq)]
