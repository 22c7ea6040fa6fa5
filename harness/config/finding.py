"""One row of the config check."""

import json
from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]


class Finding(NamedTuple):
    severity: Severity
    key: str
    problem: str
    fix: str


def as_typed(value: object) -> str:
    """A value as it must be written in JSON5, with its backslashes doubled."""
    return json.dumps(value, ensure_ascii=False)
