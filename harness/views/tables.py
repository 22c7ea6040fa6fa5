"""The analyses' DataFrames as tables for people: short titles, rounded figures, and no empty columns."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from harness.analysis.patterns import working_patterns
from harness.analysis.words import match_spans
from harness.messages import Message
from harness.patterns import Pattern
from harness.pipeline.content import body_of
from harness.runs.coverage import EXPLANATIONS, UNMET
from harness.runs.result import Result
from harness.views.blocks import Code, Marked, Piece, Rich, Table

Row = Mapping[Any, Any]
Format = Callable[[Row], str | None]

SAMPLE_CAVEAT = (
    "Each sampled day starts as a new session. A session that runs on for days sends more with each call, "
    "so the real cost is higher."
)

_LONGEST_TEXT = 240
_LEAD = 60  # characters shown before a match far into a message


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 or value == int(value) else f"{value:.1f}"


def money(value: float) -> str:
    return f"{value:,.2f}" if value >= 0.1 else f"{value:.3f}"


def _figure(column: str, show: Callable[[float], str] = number) -> Format:
    return lambda row: None if pd.isna(row[column]) else show(row[column])


def _of_labels(column: str) -> Format:
    return lambda row: number(row[column]) if row["labelled"] else None


def _rate(name: str) -> Format:
    def show(row: Row) -> str | None:
        value, low, high = row[name], row[f"{name}_low"], row[f"{name}_high"]
        return None if pd.isna(value) else f"{value:.0%} ({low * 100:.0f}–{high * 100:.0f})"

    return show


def _worst_hour(row: Row) -> str | None:
    start = row["worst_hour"]
    return None if pd.isna(start) else f"{row['worst_hour_posts']:,} ({start:%d %b %H:%M})"


def _covered(row: Row) -> str | None:
    return f"{row['covered']:,} of {row['turns_with_needs']:,}" if row["turns_with_needs"] else None


_PATTERN_COLUMNS: dict[str, Format] = {
    "Wakes": _figure("wakes"),
    "Missed": _of_labels("missed"),
    "False": _of_labels("false"),
    "Right": _of_labels("right"),
    "Precision": _rate("precision"),
    "Recall": _rate("recall"),
    "F1": _rate("f1"),
}
_HISTORY_COLUMNS: dict[str, Format] = {
    "Turns covered": _covered,
    "Coverage": _rate("coverage"),
    "History tokens (estimate)": _figure("history_tokens"),
    "Messages evicted": _figure("evicted"),
}
_ACTIVATION_ROWS: dict[str, Format] = {
    "Wakes": _figure("wakes"),
    "Model calls": _figure("model_calls"),
    "Replies": _figure("replies"),
    "Reply rate": _rate("reply_rate"),
    "NO_REPLY rate": _rate("no_reply_rate"),
    "Unwanted replies": _of_labels("unwanted"),
    "Missed replies": _of_labels("missed"),
    "Leaks of the silent token": _figure("leaks"),
    "Notices that no answer came": _figure("notices"),
    "Typing with no reply": _figure("idle_typing"),
    "Turns with no answer from the model": lambda row: number(row["failures"]) if row["failures"] else None,
    "Posts in the worst hour": _worst_hour,
    "Replies a day": _figure("replies_per_day"),
    "Model calls a day": _figure("model_calls_per_day"),
    "Input tokens (estimate)": _figure("estimated_input_tokens"),
    "Input tokens a day (estimate)": _figure("estimated_input_tokens_per_day"),
    "Money (estimate)": _figure("cost", money),
    "Money a day (estimate)": _figure("cost_per_day", money),
}


def _shown(frame: pd.DataFrame, formats: Mapping[str, Format]) -> dict[str, list[str]]:
    rows = frame.to_dict("records")
    columns = {title: [show(row) for row in rows] for title, show in formats.items()}
    return {title: [cell or "–" for cell in cells] for title, cells in columns.items() if any(cells)}


def _by_row(frame: pd.DataFrame, first_title: str, formats: Mapping[str, Format]) -> Table:
    shown = _shown(frame, formats)
    return Table([first_title, *shown], list(zip(map(str, frame.index), *shown.values(), strict=True)))


def pattern_table(frame: pd.DataFrame) -> Table:
    return _by_row(frame, "Patterns", _PATTERN_COLUMNS)


def history_table(frame: pd.DataFrame) -> Table:
    return _by_row(frame, "Limit", _HISTORY_COLUMNS)


def activation_table(frame: pd.DataFrame) -> Table:
    rows = [[title, *cells] for title, cells in _shown(frame, _ACTIVATION_ROWS).items()]
    return Table(["", *map(str, frame.index)], rows)


def unmet_table(frame: pd.DataFrame) -> Table:
    """Why needs went unmet at each limit in `frame`."""
    counts = {status: frame[f"unmet_{status}"] for status in UNMET}
    rows = [[EXPLANATIONS[status], *map(number, each)] for status, each in counts.items() if each.any()]
    return Table(["A needed message was", *(f"At limit {limit}" for limit in frame.index)], rows)


def contribution_table(frame: pd.DataFrame, *, is_labelled: bool, shows_patterns: bool = True) -> Table:
    columns = {"wakes": "Wakes", "alone": "Caught by it alone"}
    if is_labelled:
        columns |= {"alone_right": "of which right", "alone_false": "of which false"}
    rows: list[list[Rich]] = []
    for place, row in enumerate(frame.reset_index().to_dict("records"), 1):
        pattern: Rich = Code(row["ping"]) if shows_patterns else f"pattern {place}"
        rows.append(
            [pattern if row["kind"] == "pattern" else row["ping"], *(number(row[name]) for name in columns)]
        )
    return Table(["Ping", *columns.values()], rows)


def word_table(frame: pd.DataFrame) -> Table:
    rows = [(Code(row["pattern"]), row["word"], number(row["wakes"])) for row in frame.to_dict("records")]
    return Table(["Pattern", "Word matched", "Wakes"], rows, 2)


def spelling_table(frame: pd.DataFrame) -> Table:
    rows = [(row["word"], row["example"], number(row["messages"])) for row in frame.to_dict("records")]
    return Table(["Near the bot's name", "First in", "Messages that didn't wake it"], rows, 2)


def problem_table(frame: pd.DataFrame) -> Table:
    rows: list[list[Rich]] = [
        [row["severity"], (Code(row["key"]), f" {row['problem']}"), row["fix"]]
        for row in frame.to_dict("records")
    ]
    return Table(["", "Problem", "Fix"], rows, 3)


def mistake_table(result: Result, mistakes: Sequence[tuple[int, str]]) -> Table:
    patterns, rows = working_patterns(result), []
    for seq, kind in mistakes:
        message, ping = result.dataset.records[seq], result.record.pings.get(seq)
        route = f" ({ping.route})" if ping and ping.route != "pattern" else ""
        rows.append((kind + route, message.id, message.shown_sender, highlighted(message, patterns)))
    return Table(["Wake", "Id", "From", "Message"], rows, 4)


def highlighted(message: Message, patterns: Sequence[Pattern], longest: int = _LONGEST_TEXT) -> Rich:
    """A message's text with the matches marked, cut around the first of them if it is long."""
    spans, text = match_spans(message, patterns), message.text if message.text.strip() else body_of(message)
    at = max(0, spans[0][0] - _LEAD) if spans and spans[0][1] > longest else 0
    stop = at + longest
    pieces: list[Piece] = ["…"] if at else []
    for start, end in spans:
        if start < stop:
            pieces += [text[at:start], Marked(text[start : min(end, stop)])]
            at = min(end, stop)
    return (*pieces, text[at:stop], "…" if stop < len(text) else "")
