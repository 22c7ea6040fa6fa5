"""Plots of the analyses' tables. Each takes `ax=None` and returns its axes."""

from typing import Any

import matplotlib.dates
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from harness.pipeline.record import OUTCOMES
from harness.runs.run import Run, result_of
from harness.views.canvas import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SIZE,
    SKY,
    VERMILION,
    axes_or_new,
    finish,
    legend,
    name_rows,
)
from harness.views.canvas import as_png as as_png
from harness.views.timeline import Timeline, timeline_of

__all__ = ["plot_activation", "plot_eagerness", "plot_history", "plot_patterns", "plot_timeline"]

_OUTCOME_COLOURS = dict(zip(OUTCOMES, (BLACK, GREY, SKY, PURPLE, BLUE, ORANGE), strict=True))
_MISTAKE_MARKS = {"False wake": ("x", VERMILION, 0.3), "Missed wake": ("v", GREEN, -0.3)}


def plot_patterns(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Precision and recall of each row of `compare_patterns`; without labels, its wakes."""
    ax, rows = axes_or_new(ax), np.arange(len(table))
    if table[["precision", "recall"]].isna().all(axis=None):
        ax.bar_label(ax.barh(rows, table["wakes"], 0.5, color=BLUE), padding=3)
        ax.set_xlabel("Wakes")
    else:
        for shift, name, colour, marker in ((-0.12, "precision", BLUE, "o"), (0.12, "recall", ORANGE, "s")):
            label = "Wakes that were right (precision)" if name == "precision" else "Pings caught (recall)"
            reach = _reach(table, name)
            ax.errorbar(
                table[name], rows + shift, xerr=reach, fmt=marker, color=colour, capsize=3, label=label
            )
        ax.set(xlim=(-0.02, 1.02), xlabel="Share, with 95% interval")
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        legend(ax)
    name_rows(ax, table.index, "Patterns")
    return finish(ax, "Mention patterns", table.attrs)


def plot_history(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Coverage against injected tokens for each row of `sweep_history`; without needs, the tokens."""
    ax, table = axes_or_new(ax), table.sort_index()
    if table["coverage"].isna().all():
        ax.plot(table.index, table["history_tokens"], "o-", color=BLUE)
        ax.set(xlabel="History limit (messages)", ylabel="Injected tokens (estimate)")
        ax.set_ylim(bottom=0)
        ax.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        return finish(ax, "History limits", table.attrs)
    tokens = table["history_tokens"]
    low, high = table["coverage_low"], table["coverage_high"]
    ax.fill_between(tokens, low, high, color=BLUE, alpha=0.15, lw=0, label="95% interval")
    ax.plot(tokens, table["coverage"], "o-", color=BLUE, label="Coverage, labelled with the limit")
    labelled_up_to = -np.inf
    for limit, x, y in zip(table.index, tokens, table["coverage"], strict=True):
        if x - labelled_up_to > 0.03 * tokens.max():  # nearer labels would overlap
            ax.annotate(str(limit), (x, y), (0, 7), textcoords="offset points", ha="center", fontsize=9)
            labelled_up_to = x
    ax.set(
        xlabel="Tokens of history injected over the chat (estimate)", ylabel="Turns that saw all they needed"
    )
    ax.set_ylim(-0.03, 1.1)
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    legend(ax)
    return finish(ax, "History limits", table.attrs)


def plot_activation(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """What the group gets, for each row of `compare_activation` or `compare_responders`."""
    ax, rows = axes_or_new(ax), np.arange(len(table))
    bars = [("replies", "Replies", BLUE, ""), ("notices", "Notices", PURPLE, "..")]
    if table["labelled"].any():
        bars[1:1] = [("unwanted", "Unwanted", VERMILION, "//"), ("missed", "Missed", ORANGE, "xx")]
    height = 0.8 / len(bars)
    if len(table) > 2 and isinstance(ax.figure, Figure) and tuple(ax.figure.get_size_inches()) == SIZE:
        ax.figure.set_figheight(SIZE[1] + 0.6 * (len(table) - 2))  # one of ours, which needs more room
    for place, (name, label, colour, hatch) in enumerate(bars):
        at = rows - 0.4 + height * (place + 0.5)
        drawn = ax.barh(at, table[name], height, color=colour, hatch=hatch, edgecolor="white", label=label)
        if name == "replies":
            reach = _reach(table, "reply_rate") * (table["wakes"] - table["failures"]).to_numpy()
            ax.errorbar(
                table[name], at, xerr=reach, fmt="none", color="black", capsize=3, label="95% interval"
            )
        else:
            ax.bar_label(drawn, fmt="{:,.0f}", padding=3, fontsize=9)
    ax.set_xlabel("Messages")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    name_rows(ax, table.index, "Activation" if table.index.name == "activation" else "Responder")
    legend(ax)
    return finish(ax, "What the group gets", table.attrs, with_responder=True)


def plot_eagerness(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Unwanted against missed replies, for each row of `sweep_eagerness`."""
    ax = axes_or_new(ax)
    ax.plot(
        table["unwanted"], table["missed"], "o-", color=BLUE, label="Stand-in, labelled with its eagerness"
    )
    reach = table[["unwanted", "missed"]].max().clip(lower=1).to_numpy()
    last = np.full(2, np.inf)
    for level, point in zip(table.index, table[["unwanted", "missed"]].to_numpy(), strict=True):
        if np.abs((point - last) / reach).max() > 0.04:  # nearer labels would overlap
            ax.annotate(
                str(level), tuple(point), (5, 5), textcoords="offset points", fontsize=9, parse_math=False
            )
            last = point
    ax.set(
        xlabel="Unwanted replies",
        ylabel="Missed replies",
        xlim=(0, reach[0] * 1.1),
        ylim=(0, reach[1] * 1.15),
    )
    legend(ax)
    return finish(ax, "Butting in against staying out", table.attrs)


def plot_timeline(run: Run, ax: Axes | None = None) -> Axes:
    """Each message of a run, on a row for its outcome, with the false and missed wakes marked."""
    return draw_timeline(timeline_of(result_of(run)), ax)


def draw_timeline(timeline: Timeline, ax: Axes | None = None) -> Axes:
    ax, rows = axes_or_new(ax), list(timeline.outcomes)
    for row, (outcome, places) in enumerate(timeline.outcomes.items()):
        ax.plot(places, np.full(len(places), row), "|", color=_OUTCOME_COLOURS[outcome], markersize=13)
    for label, (marker, colour, shift) in _MISTAKE_MARKS.items():
        marks = [
            (x, rows.index(outcome) + shift) for outcome, xs in timeline.mistakes[label].items() for x in xs
        ]
        if marks:
            ax.plot(*zip(*marks, strict=True), marker, color=colour, markersize=5, label=label)
    if timeline.is_by_time:
        locator = matplotlib.dates.AutoDateLocator()  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_locator(locator)
        ax.xaxis.set_major_formatter(matplotlib.dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    ax.set_xlabel("Time" if timeline.is_by_time else "Message number")
    name_rows(ax, pd.Index([f"{outcome} ({timeline.counts[outcome]:,})" for outcome in rows]), "Outcome")
    legend(ax)
    return finish(ax, "Timeline", timeline.attrs, with_responder=True)


def _reach(table: pd.DataFrame, rate: str) -> Any:
    return np.array([table[rate] - table[f"{rate}_low"], table[f"{rate}_high"] - table[rate]], dtype=float)
