"""Who is who: numbers, JIDs, LIDs and bare names."""

import re
from dataclasses import dataclass

from harness.messages import Header, phone_number


@dataclass(frozen=True, slots=True)
class Person:
    address: str  # the number if known, else whatever the dataset calls them
    number: str | None
    name: str | None
    label: str
    is_bot: bool
    is_only_a_name: bool  # as in an export, where a saved contact's number isn't shown


class Directory:
    def __init__(self, header: Header) -> None:
        bot = header.bot
        self._is_export = header.from_export
        self.bot_number = phone_number(bot.number or "")
        self._numbers = {_without_device(lid): phone_number(number) for lid, number in header.lids.items()}
        if bot.lid and self.bot_number:
            self._numbers[_without_device(bot.lid)] = self.bot_number
        self._bot = {_without_device(who).casefold() for who in (self.bot_number, bot.lid, bot.name) if who}

    def number(self, who: str) -> str | None:
        return phone_number(who) or self._numbers.get(_without_device(who))

    def is_bot(self, who: str) -> bool:
        return (self.number(who) or _without_device(who).casefold()) in self._bot

    def person(self, who: str, name: str | None) -> Person:
        number = self.number(who)
        is_only_a_name = number is None and not who.endswith("@lid")
        if not name or name.isspace():
            name = who if is_only_a_name else None
        if name and self._is_export and phone_number(name):
            name = None  # an export shows an unsaved contact's number in place of a name
        return Person(
            number or who, number, name, label(name, number) or who, self.is_bot(who), is_only_a_name
        )


def label(name: str | None, number: str | None) -> str | None:
    return f"{name} ({number})" if name and number else name or number


def _without_device(jid: str) -> str:
    return re.sub(r":\d+@", "@", jid.strip())
