"""Picking values out of a config that hasn't been validated, and so may have any shape."""

from collections.abc import Iterator
from typing import Any

from harness.config.places import KeyPath
from harness.config.variables import has_variable


def find(value: Any, pattern: str, kind: Any = dict, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """The values of a type at keys such as "agents.entries|list.*", but no text that waits for a variable."""
    step, _, rest = pattern.partition(".")
    names = step.split("|")
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for name, item in items:
        if step == "*" or name in names:
            if rest:
                yield from find(item, rest, kind, (*path, name))
            elif isinstance(item, kind) and not has_variable(item):
                yield (*path, name), item
