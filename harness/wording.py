"""Small things that every message to the user needs."""

import re
from collections.abc import Iterable

# Control codes, what reorders the text around it, and halves of a character that can't be encoded
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Text(str):
    """A string that a notebook shows as it reads, without quotes and escapes."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], most: int = 5) -> str:
    items = list(items)
    if len(items) > most:
        items[most:] = [f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def shortened(text: str, length: int = 80) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"


def printable(text: str) -> str:
    """Spells out what would steer a terminal or reorder a line, as JSON does, so a snippet stays true."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text.replace("\r\n", "\n"))


def kind_of(value: object) -> str:
    """For an error about an argument. The value itself may be huge, or private."""
    return "None" if value is None else f"a value of type {type(value).__name__}"
