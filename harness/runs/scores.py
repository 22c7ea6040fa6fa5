"""Scoring wakes against `addressed`, and replies against `should_reply`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from harness.pipeline.record import BLOCKED, Reason
from harness.runs.figure import UNKNOWN, Figure
from harness.runs.intervals import Flags, Floats, share
from harness.runs.result import Result
from harness.runs.strata import Design, Formula, Strata, design_of

Seqs = NDArray[np.intp]

# Commands aren't scored. A second delivery and the parts of a batch are scored through another message.
_UNSCORED: tuple[Reason, ...] = ("own_message", "duplicate", "debounced", "activation_not_owner")
_NEEDS_NO_LABEL: tuple[Reason, ...] = ("broadcast", "no_body", "heartbeat", "heartbeat_skipped")
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Score:
    """The first arrays have an item for each labelled message. Rates weigh each by its `label_weight`."""

    seqs: Seqs
    wanted: Flags
    acted: Flags
    is_blocked: Flags
    weights: Floats
    days: NDArray[np.intp]
    strata: NDArray[np.intp]  # positions in `design`
    design: Design | None  # None unless the labels are a sample that stands for the chat
    left_unlabelled: Seqs
    acted_unlabelled: Seqs
    recall_is_known: bool  # not while part of a sampled chat has no label to stand for it

    @property
    def labelled(self) -> int:
        return len(self.seqs)

    @property
    def unlabelled(self) -> int:
        return len(self.left_unlabelled) + len(self.acted_unlabelled)

    @property
    def right(self) -> Seqs:
        return self.seqs[self.wanted & self.acted]

    @property
    def false(self) -> Seqs:
        return self.seqs[~self.wanted & self.acted]

    @property
    def missed(self) -> Seqs:
        return self.seqs[self.wanted & ~self.acted]

    @property
    def blocked(self) -> Seqs:
        """The misses that were never admitted, which no pattern could have caught."""
        return self.seqs[self.wanted & self.is_blocked]

    def count(self, seqs: Seqs) -> Figure:
        """How many these labelled messages are, as in `score.count(score.missed)`."""
        return Figure.of_labels(len(seqs), self.labelled, self.unlabelled)

    @cached_property
    def right_weights(self) -> Floats:
        return np.where(self.wanted & self.acted, self.weights, 0.0)

    @cached_property
    def wrong_weights(self) -> Floats:
        return np.where(self.wanted != self.acted, self.weights, 0.0)

    @cached_property
    def precision(self) -> Figure:
        stood_for, acted = self.weights @ self.acted, self.acted.sum() + len(self.acted_unlabelled)
        if not self.recall_is_known and stood_for < _NEARLY_ALL * acted:
            return UNKNOWN
        return self._rate(self.wrong_weights * self.acted, lambda right, false, _: right / (right + false))

    @cached_property
    def recall(self) -> Figure:
        if not self.recall_is_known:
            return UNKNOWN
        return self._rate(self.wrong_weights * self.wanted, lambda right, _, missed: right / (right + missed))

    @cached_property
    def f1(self) -> Figure:
        if not self.recall_is_known:
            return UNKNOWN
        # F1 rises with the share of hits among hits and mistakes, so that share's interval carries over.
        rate = self._rate(self.wrong_weights, lambda right, false, missed: right / (right + false + missed))
        value, low, high = (2 * each / (1 + each) for each in (rate.value, rate.low, rate.high))
        return Figure.estimate(value, low, high, "share", rate.method)

    @cached_property
    def all_false(self) -> Figure:
        """The false ones in the whole chat: a count, an estimate from a sample, or unknown."""
        return self._in_all(self.acted, len(self.acted_unlabelled), lambda _, false, __: false)

    @cached_property
    def all_missed(self) -> Figure:
        """The missed ones in the whole chat, likewise."""
        return self._in_all(~self.acted, len(self.left_unlabelled), lambda _, __, missed: missed)

    @cached_property
    def sample(self) -> Strata | None:
        """The labels by stratum, if they are a sample and leave some message in doubt."""
        if self.design is None or not self.unlabelled:
            return None
        counts = np.zeros((2, 2, len(self.design.weights)), dtype=np.intp)
        np.add.at(counts, ((self.wanted != self.acted).astype(int), self.acted.astype(int), self.strata), 1)
        unlabelled = len(self.left_unlabelled), len(self.acted_unlabelled)
        return Strata(counts[0], counts[1], self.design, unlabelled)

    def within(self, is_kept: Flags) -> "Score":
        """The score of a part of the chat, given a flag for each of the chat's messages."""
        arrays = ("seqs", "wanted", "acted", "is_blocked", "weights", "days", "strata")
        keep = is_kept[self.seqs]
        return replace(
            self,
            **{name: getattr(self, name)[keep] for name in arrays},
            left_unlabelled=self.left_unlabelled[is_kept[self.left_unlabelled]],
            acted_unlabelled=self.acted_unlabelled[is_kept[self.acted_unlabelled]],
        )

    def _rate(self, wrong_weights: Floats, formula: Formula) -> Figure:
        rate = share(self.right_weights, wrong_weights, self.days)
        if not rate or self.sample is None:
            return rate
        return Figure.estimate(rate.value, *self.sample.interval(formula), "share", "strata")

    def _in_all(self, is_on_side: Flags, unlabelled: int, formula: Formula) -> Figure:
        """The mistakes among the messages that the bot acted on, or among those that it left."""
        seen = int((is_on_side & (self.wanted != self.acted)).sum())
        if self.labelled and not unlabelled:
            return Figure.count(seen)
        others = np.maximum(self.weights - 1, 0) * is_on_side  # the unlabelled that each label stands for
        if self.sample is None or not self.recall_is_known or not others.any():
            return UNKNOWN
        value = seen + unlabelled * (others @ (self.wanted != self.acted)) / others.sum()
        low, high = np.clip(self.sample.interval(formula), seen, seen + unlabelled)
        return Figure.estimate(round(value), float(np.floor(low)), float(np.ceil(high)), method="strata")


def score_wakes(result: Result) -> Score:
    return _score(result, "addressed", result.woke, result.has_reason(*_UNSCORED))


def score_replies(result: Result) -> Score:
    """A turn that the model failed to answer says nothing about its judgement, and is left out."""
    unscored = result.has_reason(*_UNSCORED, "no_answer")
    return _score(result, "should_reply", result.has_outcome("replied"), unscored)


def _score(
    result: Result, label: Literal["addressed", "should_reply"], acted: Flags, is_unscored: Flags
) -> Score:
    dataset = result.dataset
    own_labels = dataset.column(label).to_numpy(dtype=np.int8, na_value=-1)
    source = np.arange(len(dataset))  # of each message's label
    for part, last in result.record.merged_into.items():
        if own_labels[part] > own_labels[source[last]]:  # yes outranks no, and no outranks unknown
            source[last] = part
    labels, is_scored = own_labels[source], ~is_unscored & ~result.has_outcome("command")
    seqs = np.flatnonzero(is_scored & (labels >= 0))
    is_open = is_scored & (labels < 0) & ~result.has_reason(*_NEEDS_NO_LABEL)
    weights = dataset.column("label_weight").to_numpy()[source[seqs]]
    design, strata = design_of(weights, int(is_open.sum()))
    return Score(
        seqs=seqs,
        wanted=labels[seqs] == 1,
        acted=acted[seqs],
        is_blocked=result.has_reason(*BLOCKED)[seqs],
        weights=weights,
        days=dataset.chat_days[seqs] if len(seqs) else seqs,
        strata=strata,
        design=design,
        left_unlabelled=np.flatnonzero(is_open & ~acted),
        acted_unlabelled=np.flatnonzero(is_open & acted),
        recall_is_known=not dataset.header.unlabelled_strata,
    )


def possibly_quoted(result: Result, seq: int) -> bool:
    """An export doesn't show quotes, so a message right after the agent's may have been a ping after all."""
    messages = result.dataset.records
    return result.dataset.header.from_export and seq > 0 and messages[seq - 1].by_agent


def possibly_quoted_misses(result: Result, score: Score) -> list[int]:
    return [seq for seq in score.missed.tolist() if possibly_quoted(result, seq)]
