"""Keys of a config, and where each is written."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

import json5

KeyPath = tuple[str | int, ...]

_TOKEN = re.compile(
    r"""//[^\n\r]* | /\*.*?\*/ | "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*' | [][{}:,\n] | [^][{}:,\s/]+""",
    re.DOTALL | re.VERBOSE,
)
_LAST_STEP = re.compile(r"(?:^|[.\[])[^.\[]*\Z")


class Place(NamedTuple):
    file: str
    line: int


def key_of(path: KeyPath) -> str:
    """A path as users write it, such as `agents.list[0].identity`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def is_within(key: str, block: str) -> bool:
    return key == block or key.startswith((f"{block}.", f"{block}["))


def place_of(key: str, places: Mapping[str, Place | None]) -> Place | None:
    """Where a key is written or, if it isn't, the nearest block that would hold it."""
    while key and key not in places:
        key = _LAST_STEP.sub("", key)
    return places.get(key)


def key_lines(text: str) -> dict[KeyPath, int]:
    """The line of each key and list item in valid JSON5, which the `json5` library doesn't tell."""
    lines: dict[KeyPath, int] = {}
    path: list[str | int] = []
    previous = ""
    for token, line in _tokens(text):
        if token in ("}", "]"):
            path.pop()
        elif token == "," and isinstance(path[-1], int):
            path[-1] += 1
        elif token not in (",", ":") and previous != ":":
            if path and isinstance(path[-1], str):
                path[-1] = _name(token)
            lines[tuple(path)] = line
        if token in ("{", "["):
            path.append("" if token == "{" else 0)
        previous = token
    return lines


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for token in _TOKEN.findall(text):
        if not token.startswith(("/", "\n")):
            yield token, line
        line += token.count("\n")


def _name(token: str) -> str:
    if "\\" in token:
        with suppress(ValueError):
            return str(next(iter(json5.loads(f"{{{token}:0}}"))))
    return token[1:-1] if token[0] in "\"'" else token
