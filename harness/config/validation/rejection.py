"""Why a release refuses a config."""

from collections.abc import Iterable
from typing import NamedTuple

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
