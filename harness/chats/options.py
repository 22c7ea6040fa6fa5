"""Supplying what a file lacks, such as who the bot is, and cutting a chat to a span of time."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, time

from harness.chats.dataset import Dataset
from harness.errors import DatasetError
from harness.messages import Message, typed_number
from harness.wording import listed

Moment = str | date | datetime

_GROUP_ID = re.compile(r"(?P<bare>[0-9-]+)|(?P<id>\S+)@g\.us", re.IGNORECASE)


def with_numbers(dataset: Dataset, numbers: Mapping[str, str]) -> Dataset:
    """Give numbers to the senders and taps that are known only by name."""
    known = {
        name.strip().casefold(): typed_number(number, f"The number for {name}")
        for name, number in numbers.items()
    }

    def renumbered(message: Message) -> Message:
        sender = known.get(message.sender.casefold(), message.sender)
        taps = tuple(known.get(tap.casefold(), tap) for tap in message.mentions)
        if (sender, taps) == (message.sender, message.mentions):
            return message
        return replace(message, sender=sender, name=message.shown_sender, mentions=taps, raw=None)

    present = {who.casefold() for message in dataset.records for who in (message.sender, *message.mentions)}
    unused = [name for name in numbers if name.strip().casefold() not in present]
    warnings = (
        [f"No one in the chat is called {listed(unused)}, so that number is not used."] if unused else []
    )
    return dataset.derive([renumbered(message) for message in dataset.records], warnings=warnings)


def with_bot(dataset: Dataset, name: str | None, number: str | None) -> Dataset:
    """Say who the bot is. Lines that show its name, or in an export its number, become the agent's own."""
    bot = dataset.header.bot
    bot = replace(
        bot, name=name or bot.name, number=typed_number(number, "bot_number") if number else bot.number
    )
    shown_number = bot.number if dataset.header.from_export else None
    shown_as = {who.strip().casefold() for who in (name, shown_number) if who and who.strip()}
    records = [
        replace(message, by_agent=True)
        if message.sender.casefold() in shown_as or (message.name or "").casefold() in shown_as
        else message
        for message in dataset.records
    ]
    warnings = []
    if name and dataset.header.from_export and not any(message.by_agent for message in records):
        senders = dict.fromkeys(message.shown_sender for message in records)
        warnings.append(
            f"No line is by {name}. If the bot is in this chat, it is one of {listed(senders, 12)}."
        )
    return dataset.derive(records, replace(dataset.header, bot=bot), warnings)


def with_group(dataset: Dataset, group: str) -> Dataset:
    """Give the dataset's one chat its WhatsApp id."""
    chats = list(dict.fromkeys(message.chat for message in dataset.records))
    if len(chats) > 1:
        raise DatasetError(f"{dataset.name}: group= names one chat, but there are several: {listed(chats)}.")
    typed = _GROUP_ID.fullmatch(str(group).strip())
    if typed is None:
        raise DatasetError(
            f"group is {group!r}. Give the group's id, like 120363000000000001@g.us, and not its name. "
            "It is a key of channels.whatsapp.groups, or in the gateway's log."
        )
    group = f"{typed['bare'] or typed['id']}@g.us"
    known = dataset.header.groups.get(chats[0]) if chats else None
    groups = {group: known} if known else {}
    records = [replace(message, chat=group, raw=None) for message in dataset.records]
    return dataset.derive(records, replace(dataset.header, groups=groups))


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
