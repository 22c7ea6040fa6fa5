"""The usual mistakes in a pattern. Each check takes a source and gives a `Mistake`, or None."""

from typing import NamedTuple

import regex

from harness.patterns.tokens import CLASS, ESCAPE


class Mistake(NamedTuple):
    problem: str
    fix: str
    repaired: str | None  # the source with this one mistake mended, if its meaning is clear


def syntax(expression: str) -> regex.Pattern[str]:
    """Finds `expression` in a source, but never starting inside an escape or a class."""
    return regex.compile(rf"(?:{expression})|(?:{ESCAPE}|{CLASS})(*SKIP)(*FAIL)", regex.DOTALL)
