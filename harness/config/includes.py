"""Reading JSON5 files and following `$include`."""

import math
import re
import sys
from functools import reduce
from pathlib import Path
from typing import Any

import json5

from harness import limits
from harness.errors import ConfigError
from harness.files import check_size, read_text, user_path
from harness.patterns.text import from_units

INCLUDE = "$include"


class Includer:
    """Reads one config. The limits cover all of its files together, each time that one is included."""

    def __init__(self) -> None:
        self._size = 0

    def read(self, path: Path, parents: tuple[Path, ...] = (), depth: int = 0) -> Any:
        if len(parents) > limits.INCLUDE_DEPTH:
            raise ConfigError(f"{path}: {INCLUDE} is nested past the limit of {limits.INCLUDE_DEPTH} files.")
        text = read_text(path, limits.CONFIG_BYTES)
        if path.resolve() in (parent.resolve() for parent in parents):
            raise ConfigError(f"{parents[-1]}: {INCLUDE} of {path.name} goes round in a circle.")
        self._size += max(len(text), 1024)  # tiny files that include each other many times add up too
        check_size(self._size, limits.CONFIG_BYTES, f"{(*parents, path)[0]} with its includes")
        return self.expand(_parse(text, path), (*parents, path), depth)

    def expand(self, value: Any, files: tuple[Path, ...], depth: int = 0) -> Any:
        """`value` with every include replaced. It stands in the last of `files`."""
        if depth > limits.CONFIG_NESTING:
            raise _too_deep(files[-1])
        if isinstance(value, list | tuple):
            return [self.expand(item, files, depth + 1) for item in value]
        if not isinstance(value, dict):
            return _as_in_javascript(value)
        own = {
            _as_in_javascript(str(key)): self.expand(item, files, depth + 1)
            for key, item in value.items()
            if key != INCLUDE
        }
        if INCLUDE not in value:
            return own
        included = self._include(value[INCLUDE], files, depth)
        if own and not isinstance(included, dict):
            raise ConfigError(f"{files[-1]}: an {INCLUDE} with other keys beside it must hold an object.")
        return _merge(included, own) if own else included

    def _include(self, wanted: Any, files: tuple[Path, ...], depth: int) -> Any:
        names = wanted if isinstance(wanted, list) else [wanted]
        if not all(isinstance(name, str) and "\0" not in name for name in names):
            raise ConfigError(f"{files[-1]}: {INCLUDE} must be a file name or a list of them.")
        paths = (files[-1].parent / user_path(_as_in_javascript(name)) for name in names)
        return reduce(_merge, (self.read(path, files, depth) for path in paths), {})


def _parse(text: str, path: Path) -> Any:
    if not text.strip():
        raise ConfigError(f"{path}: is empty.")
    try:
        return json5.loads(text)
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError as error:
        found = re.match(r"<string>:(\d+) (.*)", str(error), re.DOTALL)
        where, problem = (f"{path}, line {found[1]}", found[2]) if found else (path, error)
        raise ConfigError(f"{where}: is not valid JSON5 ({problem}).") from None


def _too_deep(path: Path) -> ConfigError:
    return ConfigError(f"{path}: is nested past the limit of {limits.CONFIG_NESTING} levels.")


def _as_in_javascript(value: Any) -> Any:
    r"""There, 10.0 is 10, a huge number is Infinity, and "\ud83e\udd9c" is one emoji.

    Half an emoji can't be saved as UTF-8, so it is kept as an escape, which means the same in a pattern.
    """
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, int) and abs(value) > sys.float_info.max:
        return math.inf
    if isinstance(value, str) and not value.isascii():
        return from_units(value).encode("utf-8", "backslashreplace").decode("utf-8")
    return value


def _merge(earlier: Any, later: Any) -> Any:
    if isinstance(earlier, list) and isinstance(later, list):
        return earlier + later
    if isinstance(earlier, dict) and isinstance(later, dict):
        return earlier | {key: _merge(earlier.get(key), value) for key, value in later.items()}
    return later
