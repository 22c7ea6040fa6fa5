"""What `always` mode would do to a group, and to the bill."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from harness.chats.loading import DatasetSource
from harness.config import ConfigSource
from harness.errors import HarnessError
from harness.messages import Activation
from harness.pipeline.costs import CostModel
from harness.pipeline.turn import Responder
from harness.responders.baseline import BaselineResponder
from harness.responders.recorded import RecordedResponder
from harness.runs.days import Sampling
from harness.runs.frames import count_column, interval_columns, interval_method, table_of
from harness.runs.intervals import share
from harness.runs.prices import Prices as Prices
from harness.runs.prices import check_prices as check_prices
from harness.runs.replayer import Replayer, name_of
from harness.runs.result import Result
from harness.runs.scores import score_replies
from harness.runs.totals import totals

Responders = Responder | list[Responder] | tuple[Responder, ...] | Mapping[Any, Responder]

MODES: tuple[Activation, ...] = ("mention", "always")
EAGERNESS = (0.0, 0.2, 0.4, 0.5, 0.6, 0.8, 1.0)
_PER_DAY = ("model_calls", "replies", "notices", "input_tokens", "estimated_input_tokens", "cost")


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
        dataset, config, profile, cost_model=cost_model, sampling=Sampling(sample_days, seed, parallel)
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
        dataset, config, profile, cost_model=cost_model, sampling=Sampling(sample_days, seed, parallel)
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
    asked = [arrival for arrival in replayer.arrivals if arrival.kind == "message"]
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
        **interval_columns("reply_rate", reply_rate),
        **interval_columns("no_reply_rate", no_reply_rate),
        "unwanted": count_column(score.count(score.false)),
        "missed": count_column(score.count(score.missed)),
        **interval_columns("estimated_unwanted", score.all_false),
        **interval_columns("estimated_missed", score.all_missed),
        **interval_columns("precision", score.precision),
        **interval_columns("recall", score.recall),
        **interval_columns("f1", score.f1),
        "interval": interval_method(reply_rate, score.f1),
        "labelled": score.labelled,
        "unlabelled": score.unlabelled,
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
    row |= {f"{name}_per_day": row[name] / length for name in _PER_DAY}
    money = {"cost_per_month": 30 * row["cost_per_day"], "currency": prices.currency if prices else ""}
    return row | money | {"responder": result.responder}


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
    return max(map(worst_hour, times.values()), key=itemgetter(0), default=(0, None))


def worst_hour(times: Iterable[datetime]) -> tuple[int, datetime | None]:
    """The most of these times that lie within 60 minutes, and the first of those."""
    ordered = sorted(times)
    hours = (
        (bisect_left(ordered, start + timedelta(hours=1)) - at, start) for at, start in enumerate(ordered)
    )
    return max(hours, key=itemgetter(0), default=(0, None))
