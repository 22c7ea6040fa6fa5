"""A pattern cut into pieces without judging it, for work on sources that may not be valid."""

import re
from dataclasses import dataclass

QUANTIFIER = re.compile(r"(?:[*+?]|\{(?P<least>[0-9]+)(?P<comma>,(?P<most>[0-9]*))?\})(?P<lazy>\?)?")
ESCAPE = r"\\.?"
CLASS = rf"\[(?:{ESCAPE}|[^\]\\])*+\]?"

_TOKEN = re.compile(rf"{ESCAPE}|{CLASS}|{QUANTIFIER.pattern}|.", re.DOTALL)
_SYMBOLS = {"*": (0, None), "+": (1, None), "?": (0, 1)}


@dataclass(frozen=True, slots=True)
class Quantifier:
    least: int
    most: int | None
    lazy: bool


def tokens(source: str) -> list[str]:
    """Each escape, class, quantifier and other character. Joined, they are `source` again."""
    parts, position = [], 0
    while found := _TOKEN.match(source, position):
        count = quantifier(found[0])
        backwards = count is not None and count.most is not None and count.least > count.most
        parts.append("{" if backwards else found[0])  # the gateway reads {3,1} as plain text
        position += len(parts[-1])
    return parts


def quantifier(token: str) -> Quantifier | None:
    found = QUANTIFIER.fullmatch(token)
    if found is None:
        return None
    lazy = found["lazy"] is not None
    if found["least"] is None:
        return Quantifier(*_SYMBOLS[token[0]], lazy)
    most = found["most"] if found["comma"] else found["least"]
    return Quantifier(int(found["least"]), int(most) if most else None, lazy)
