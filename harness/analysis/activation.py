"""What `always` mode would do to a group, and to the bill."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from harness.analysis.frames import interval_method, rate_columns, table_of
from harness.chats.loading import DatasetSource
from harness.config import ConfigSource
from harness.errors import HarnessError
from harness.messages import Activation
from harness.pipeline.costs import CostModel
from harness.pipeline.turn import Responder
from harness.responders.baseline import BaselineResponder
from harness.responders.recorded import RecordedResponder
from harness.runs.intervals import share
from harness.runs.replayer import Replayer, name_of
from harness.runs.result import Result
from harness.runs.scores import score_replies
from harness.runs.totals import Totals, totals
from harness.wording import kind_of

Responders = Responder | list[Responder] | tuple[Responder, ...] | Mapping[Any, Responder]

MODES: tuple[Activation, ...] = ("mention", "always")
EAGERNESS = (0.0, 0.2, 0.4, 0.5, 0.6, 0.8, 1.0)
_PER_DAY = ("model_calls", "replies", "notices", "input_tokens", "estimated_input_tokens", "cost")


@dataclass(frozen=True, slots=True)
class Prices:
    """Money for a million tokens. Without a price for cached input, it costs the same as other input."""

    input: float
    output: float
    cached_input: float | None = None

    def __post_init__(self) -> None:
        prices = (self.input, self.output, self.cached_input or 0)
        if not all(isinstance(price, Real) and 0 <= price < math.inf for price in prices):
            raise HarnessError("A price must be a number from 0 up.")

    @property
    def of_cached_input(self) -> float:
        return self.input if self.cached_input is None else self.cached_input

    def cost(self, total: Totals) -> float:
        cached = total.estimated_cached_tokens
        fresh = total.estimated_input_tokens - cached
        return (fresh * self.input + cached * self.of_cached_input + total.output_tokens * self.output) / 1e6


def check_prices(prices: Prices | None) -> None:
    """Before a model is asked, so that no run is paid for and then lost."""
    if not isinstance(prices, Prices | None):
        raise HarnessError(f"prices must be like Prices(input=3, output=15), not {kind_of(prices)}.")


def compare_activation(
    dataset: DatasetSource,
    config: ConfigSource | None = None,
    profile: str | None = None,
    responder: Responder | None = None,
    *,
    prices: Prices | None = None,
    cost_model: CostModel | None = None,
    sample_days: int | None = None,
    seed: int = 0,
    parallel: int = 1,
) -> pd.DataFrame:
    """Replies, noise and cost in `mention` and in `always` mode. An `/activation` in the chat is disregarded.

    The rates are shares of the turns that got an answer. `cost` is an estimate, and needs `prices`.
    """
    replayer = Replayer(
        dataset, config, profile, cost_model=cost_model, sample_days=sample_days, seed=seed, parallel=parallel
    )
    return by_mode(replayer, responder, prices)


def by_mode(replayer: Replayer, responder: Responder | None, prices: Prices | None) -> pd.DataFrame:
    check_prices(prices)
    rows = {}
    for mode in MODES:
        result = replayer.play(responder, activation=mode)
        rows[mode] = activation_row(result, prices)
    return table_of(rows, "activation", result)


def compare_responders(
    dataset: DatasetSource,
    config: ConfigSource | None,
    responders: Responders,
    profile: str | None = None,
    *,
    prices: Prices | None = None,
    cost_model: CostModel | None = None,
    sample_days: int | None = None,
    seed: int = 0,
    parallel: int = 1,
) -> pd.DataFrame:
    """`compare_activation`'s `always` row for each named responder, such as several models or prompts."""
    replayer = Replayer(
        dataset, config, profile, cost_model=cost_model, sample_days=sample_days, seed=seed, parallel=parallel
    )
    return by_responder(replayer, named_responders(responders), prices)


def by_responder(
    replayer: Replayer, responders: Mapping[Any, Responder], prices: Prices | None, index: str = "name"
) -> pd.DataFrame:
    check_prices(prices)
    if not responders:
        raise HarnessError('Give at least one responder by name, like {"mine": responder}.')
    rows = {}
    for name, responder in responders.items():
        result = replayer.play(responder, activation="always")
        rows[name] = activation_row(result, prices)
    table = table_of(rows, index, result)
    table.attrs["responder"] = ", ".join(table["responder"])
    return table


def sweep_eagerness(
    dataset: DatasetSource,
    config: ConfigSource | None = None,
    levels: Iterable[float] = EAGERNESS,
    profile: str | None = None,
) -> pd.DataFrame:
    """Unwanted against missed replies in `always` mode, as the stand-in's `eagerness` varies."""
    return by_eagerness(Replayer(dataset, config, profile), levels)


def by_eagerness(replayer: Replayer, levels: Iterable[float] = EAGERNESS) -> pd.DataFrame:
    return by_responder(replayer, {level: BaselineResponder(level) for level in levels}, None, "eagerness")


def named_responders(responders: Responders) -> dict[Any, Responder]:
    """One responder or several, by the names given or else by their own."""
    if isinstance(responders, Mapping):
        return dict(responders)
    several = responders if isinstance(responders, list | tuple) else [responders]
    named = {name_of(responder): responder for responder in several}
    if len(named) < len(several):
        raise HarnessError('Two responders have the same name. Name them, like {"mine": responder}.')
    return named


def offline_responder(replayer: Replayer) -> Responder:
    """Recorded replies if nearly every message has one (commands may lack it), else the stand-in."""
    asked = [arrival for arrival in replayer.prepared.intake.arrivals if arrival.kind == "message"]
    recorded = sum(arrival.recorded_reply is not None for arrival in asked)
    return RecordedResponder() if recorded > 0.95 * len(asked) else BaselineResponder()


def activation_row(result: Result, prices: Prices | None) -> dict[str, Any]:
    total, score = totals(result), score_replies(result)
    replied, silent = result.has_outcome("replied").astype(float), result.has_reason("no_reply").astype(float)
    days = result.dataset.chat_days
    reply_rate, no_reply_rate = share(replied, silent, days), share(silent, replied, days)
    posts, start = _worst_hour(result)
    row: dict[str, Any] = {
        "wakes": total.wakes,
        "model_calls": total.model_calls,
        "replies": total.replies,
        **rate_columns("reply_rate", reply_rate),
        **rate_columns("no_reply_rate", no_reply_rate),
        "unwanted": len(score.false),
        "missed": len(score.missed),
        **rate_columns("f1", score.f1),
        "interval": interval_method(reply_rate, score.f1),
        "labelled": score.labelled,
        "notices": total.notices,
        "leaks": total.leaks,
        "idle_typing": total.idle_typing,
        "failures": total.failures,
        "worst_hour_posts": posts,
        "worst_hour": start,
        "input_tokens": total.input_tokens,
        "output_tokens": total.output_tokens,
        "estimated_input_tokens": total.estimated_input_tokens,
        "estimated_cached_tokens": total.estimated_cached_tokens,
        "cost": prices.cost(total) if prices else math.nan,
    }
    length = days_played(result) or math.nan
    return (
        row | {f"{name}_per_day": row[name] / length for name in _PER_DAY} | {"responder": result.responder}
    )


def days_played(result: Result) -> int | None:
    dataset = result.dataset
    return len(np.unique(dataset.chat_days)) if result.is_sample and dataset.days else dataset.days


def _worst_hour(result: Result) -> tuple[int, datetime | None]:
    """The most that the bot posted to one chat in any 60 minutes, notices included, and when that began."""
    times = defaultdict(list)
    for turn in result.record.turns:
        message = result.dataset.records[turn.seq]
        if message.time and (turn.reply is not None or turn.notice):
            times[message.chat].append(message.time)
    worst: tuple[int, datetime | None] = (0, None)
    for posted in map(sorted, times.values()):
        first = 0
        for last, time in enumerate(posted):
            while time - posted[first] >= timedelta(hours=1):
                first += 1
            if last - first + 1 > worst[0]:
                worst = last - first + 1, posted[first]
    return worst
