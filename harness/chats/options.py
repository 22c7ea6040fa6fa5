"""Supplying the numbers that an export lacks, and cutting a chat to a span of time."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, time

from harness.channels.whatsapp.numbers import typed_number
from harness.chats.bot import with_bot as with_bot
from harness.chats.dataset import Dataset
from harness.errors import DatasetError
from harness.messages import DEFAULT_CHANNEL, Message
from harness.wording import listed

Moment = str | date | datetime


def with_numbers(dataset: Dataset, numbers: Mapping[str, str]) -> Dataset:
    """Give numbers to the senders and taps that are known only by name."""
    if dataset.channel != DEFAULT_CHANNEL:
        raise DatasetError(
            f"{dataset.name}: numbers are only for WhatsApp, whose export has names in their place."
        )
    known = {
        name.strip().casefold(): typed_number(number, f"The number for {name}")
        for name, number in numbers.items()
    }

    def renumbered(message: Message) -> Message:
        sender = known.get(message.sender.casefold(), message.sender)
        taps = tuple(known.get(tap.casefold(), tap) for tap in message.mentions)
        quote = message.quote
        if quote and quote.sender.casefold() in known:
            quote = replace(quote, sender=known[quote.sender.casefold()])
        if (sender, taps, quote) == (message.sender, message.mentions, message.quote):
            return message
        return replace(
            message, sender=sender, name=message.shown_sender, mentions=taps, quote=quote, raw=None
        )

    present = {who.casefold() for message in dataset.records for who in (message.sender, *message.mentions)}
    unused = [name for name in numbers if name.strip().casefold() not in present]
    warnings = (
        [f"No one in the chat is called {listed(unused)}, so that number is not used."] if unused else []
    )
    return dataset.derive([renumbered(message) for message in dataset.records], warnings=warnings)


def bots_number(numbers: Mapping[str, str], name: str | None, given: str | None) -> str | None:
    """The bot's number may be given among the others, which turns its taps into taps of that number."""
    listed_as = (
        number for who, number in numbers.items() if who.strip().casefold() == (name or "").strip().casefold()
    )
    number = next(listed_as, None)
    if number and given and typed_number(number, "numbers") != typed_number(given, "bot_number"):
        raise DatasetError(
            f"{name} is given two numbers: {given} as the bot's, and {number} among the others."
        )
    return given or number


def between(dataset: Dataset, since: Moment | None, until: Moment | None) -> Dataset:
    """The messages in a span of time. Both ends are included, and a date stands for its whole day."""
    start = _moment(since, time.min, "since") if since else None
    end = _moment(until, time.max, "until") if until else None
    records = [
        message
        for message in dataset.records
        if message.time
        and (start is None or _on_clock_of(start, message.time) >= start)
        and (end is None or _on_clock_of(end, message.time) <= end)
    ]
    if not records:
        times = sorted(message.time for message in dataset.records if message.time)
        asked = " and ".join(
            f"{word} {bound:%Y-%m-%d %H:%M}" for word, bound in (("from", start), ("until", end)) if bound
        )
        known = f"It runs from {times[0].date()} to {times[-1].date()}." if times else "It has no times."
        raise DatasetError(f"{dataset.name}: has no message {asked}. {known}")
    return dataset.derive(records)


def _on_clock_of(bound: datetime, moment: datetime) -> datetime:
    """Unless both have a time zone, times compare as they are written."""
    return moment if bound.tzinfo and moment.tzinfo else moment.replace(tzinfo=bound.tzinfo)


def _moment(value: Moment, time_of_day: time, option: str) -> datetime:
    if not isinstance(value, date):
        text = str(value).strip()
        try:
            value = (date if len(text) <= len("YYYY-MM-DD") else datetime).fromisoformat(text)
        except ValueError:
            raise DatasetError(f"{option} is {text!r}. Write it as 2026-03-14 or 2026-03-14T18:00.") from None
    return value if isinstance(value, datetime) else datetime.combine(value, time_of_day)
