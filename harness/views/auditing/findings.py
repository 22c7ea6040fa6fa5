"""What an audit shows, in sentences. The terminal, the report and the widget all use these."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from harness.audits.audit import Audit
from harness.audits.tables import DAYS_IN_A_MONTH
from harness.runs.figure import Figure
from harness.views.blocks import Table
from harness.wording import counted, shortened

MOST_GROUPS = 12  # that get findings of their own

Row = Mapping[Any, Any]


def number(value: float) -> str:
    return "unknown" if pd.isna(value) else Figure.count(float(value)).number


def share(value: float) -> str:
    return Figure.estimate(value, unit="share").number


class Findings:
    def __init__(self, audit: Audit, *, shows_text: bool = True, patterns: Sequence[str] = ()) -> None:
        self.audit = audit
        self.shows_text = shows_text
        self.patterns = patterns
        self.groups: dict[Any, Row] = dict(audit.groups.to_dict("index"))
        self.first_groups: list[str] = list(self.groups)[:MOST_GROUPS]

    @cached_property
    def names(self) -> dict[str, str]:
        """A group goes by its subject, with its id where that doesn't tell it from another."""
        if not self.shows_text:
            return {chat: f"Group {place}" for place, chat in enumerate(self.groups, 1)}
        subjects = self.audit.groups["subject"].dropna().map(lambda subject: shortened(subject, 40))
        named = subjects.where(~subjects.duplicated(keep=False), subjects + " (" + subjects.index + ")")
        return {chat: named.get(chat, chat) for chat in self.groups}

    def money(self, amount: float) -> str:
        prices = self.audit.prices or self.audit.given_prices
        return prices.money(amount).number if prices else "unknown" if pd.isna(amount) else f"{amount:,.2f}"

    def caveats(self) -> list[str]:
        return self.audit.caveats(with_names=self.shows_text)

    def overall(self) -> list[str]:
        turns, days = self.audit.turns, self.audit.days()
        if turns.empty:
            stored = self.audit.origin.store.turns
            if not stored:
                return ["The store holds no turn in a group. Direct chats are left out."]
            return [
                "No turn falls in that period. The store's run from "
                f"{_dates(stored[0].time, stored[-1].time)}."
            ]
        total = days.sum(min_count=1)
        found = [
            f"From {_dates(days.index[0], days.index[-1])}, the bot had {counted(len(turns), 'turn')} in "
            f"{counted(len(self.groups), 'group')}: {_outcomes(total)}."
        ]
        if total["cost"] > 0:
            found.append(
                f"They cost {self.money(total['cost'])}, which is {self._pace(total['cost'] / len(days))}. "
                f"{share(total['silence_cost'] / total['cost'])} of the money bought silence."
            )
        if len(days) < 7:
            found.append(
                f"That is only {counted(len(days), 'day')}, with part of a day "
                "counted as a whole one, so the "
                "figures for a day and a month are rough."
            )
        return found

    def table(self) -> Table:
        titles = ["Group", "Channel", "Turns a day", "Replies a day", "Silences a day", "Leaks"]
        titles += ["Input tokens a day", "Cost a month", "Spent on silence"]
        rows = [
            [
                self.names[chat],
                row["channel"],
                *(
                    number(row[name])
                    for name in ("turns_per_day", "replies_per_day", "silences_per_day", "leaks")
                ),
                number(row["input_tokens_per_day"]),
                self.money(row["cost_per_month"]),
                share(row["silence_share"]) if row["cost"] != 0 else "",
            ]
            for chat, row in self.groups.items()
        ]
        return Table(titles, rows, text_columns=2)

    def of_group(self, chat: str) -> list[str]:
        row = self.groups[chat]
        turns, replies, silences = (
            Figure.count(row[f"{name}_per_day"]) for name in ("turns", "replies", "silences")
        )
        found = [
            f"{counted(row['turns'], 'turn')} in {counted(row['days'], 'day')}: "
            f"{_outcomes(row)}. An average day has "
            f"{turns.of('turn')}, {replies.of('reply', 'replies')} and {silences.of('silence')}."
        ]
        if row["worst_hour_posts"]:
            found.append(
                f"Its worst hour began on {row['worst_hour']:%d %b at %H:%M} UTC, with "
                f"{counted(row['worst_hour_posts'], 'reply', 'replies')}."
            )
        return [*found, *self._spending(row), *self._faults(chat, row)]

    def _spending(self, row: Row) -> Iterator[str]:
        if row["input_tokens_per_day"] > 0:
            yield (
                f"The model read {number(row['input_tokens_per_day'])} tokens a day "
                f"({share(row['cached_tokens'] / row['input_tokens'])} from its cache) and wrote "
                f"{number(row['output_tokens_per_day'])}, as its server counted "
                "them. In a month it would read "
                f"{Figure.estimate(row['input_tokens_per_month'])} and write "
                f"{Figure.estimate(row['output_tokens_per_month'])}."
            )
        if row["cost"] > 0:
            known = f", besides {counted(row['unpriced_turns'], 'turn')} of unknown cost" * bool(
                row["unpriced_turns"]
            )
            yield (
                f"It cost {self.money(row['cost'])}{known}, which is {self._pace(row['cost_per_day'])}. "
                f"Silence took {self.money(row['silence_cost'])} of that ({share(row['silence_share'])})."
            )

    def _faults(self, chat: str, row: Row) -> Iterator[str]:
        turns = self.audit.turns[self.audit.turns["chat"] == chat]
        if row["leaks"]:
            yield (
                f"{counted(row['leaks'], 'answer')} held the silent token beside other text, and went to the "
                f"group{self._example(turns['output'][turns['leak']])}"
            )
        if row["announced_silences"]:
            yield (
                f"{counted(row['announced_silences'], 'reply', 'replies')} only announced silence"
                f"{self._example(turns['reply'][turns['announces_silence']])}"
            )
        if row["failed_calls"]:
            calls = counted(row["model_calls"], "model call")
            yield f"{row['failed_calls']:,} of {calls} failed{self._example(turns['error'].dropna())}"
        if row["repeated_calls"]:
            yield (
                f"The gateway asked again {counted(row['repeated_calls'], 'time')}, "
                "after a silence or a failure."
            )
        if insisted := int(
            ((turns["outcome"] == "silent") & (turns["repeated_calls"] > turns["failed_calls"])).sum()
        ):
            remedy = ' For messages that are no ping, agents.defaults.silentReply.group: "allow" stops both.'
            yield (
                f"In {counted(insisted, 'turn')} the model stayed silent when asked "
                "again. The gateway then posts a "
                "notice that no answer came, which isn't counted as a reply."
            ) + remedy * (insisted > row["turns"] / 2)
        if own := int((turns["cause"] == "gateway").sum()):
            yield f"The gateway began {own:,} of the turns itself, as for a heartbeat or a reminder."
        if row["compactions"]:
            yield (
                f"The session was compacted {counted(row['compactions'], 'time')}. "
                "The store doesn't say what "
                "that cost, so the figures leave it out."
            )

    def _example(self, texts: "pd.Series[str]") -> str:
        return f", such as “{shortened(texts.mode().iloc[0], 70)}”." if self.shows_text else "."

    def _pace(self, cost_per_day: float) -> str:
        return (
            f"{self.money(cost_per_day)} a day, or "
            f"{self.money(cost_per_day * DAYS_IN_A_MONTH)} a month at that pace"
        )


def _outcomes(row: Any) -> str:
    parts = [counted(int(row["replies"]), "reply", "replies"), counted(int(row["silences"]), "silence")]
    parts += [f"{int(row['no_answers']):,} with no answer"] * bool(row["no_answers"])
    parts += [f"{int(row['commands']):,} caused by a command"] * bool(row["commands"])
    return f"{', '.join(parts[:-1])} and {parts[-1]}"


def _dates(first: Any, last: Any) -> str:
    return f"{first:%Y-%m-%d} to {last:%Y-%m-%d}"
