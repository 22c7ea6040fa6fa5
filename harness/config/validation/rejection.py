"""Why a release refuses a config."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from harness.config.places import KeyPath


class Rejection(NamedTuple):
    """`problem` continues a sentence that starts with the key. No field holds a value: it may be secret."""

    path: KeyPath
    problem: str
    fix: str
    is_stranger: bool = False  # a key that no described release has had, though another might


def either(choices: Iterable[str]) -> str:
    *others, last = dict.fromkeys(choices)
    return f"{', '.join(others)} or {last}" if others else last


def as_typed(value: Any) -> str:
    """A value as it must be written in JSON5, with its backslashes doubled."""
    return json.dumps(value, ensure_ascii=False)
