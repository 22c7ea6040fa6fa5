"""Reading JSON5 files and following `$include`."""

import re
from functools import reduce
from pathlib import Path
from typing import Any

import json5

from harness import limits
from harness.errors import ConfigError
from harness.files import check_size, read_text, user_path

INCLUDE = "$include"


class Includer:
    """Reads one config. The size limit covers every file, each time that it is included."""

    def __init__(self) -> None:
        self._size = 0

    def read(self, path: Path, parents: tuple[Path, ...] = ()) -> Any:
        if path.resolve() in (parent.resolve() for parent in parents):
            raise ConfigError(f"{parents[-1]}: {INCLUDE} of {path.name} goes round in a circle.")
        if len(parents) > limits.INCLUDE_DEPTH:
            raise ConfigError(f"{path}: {INCLUDE} is nested past the limit of {limits.INCLUDE_DEPTH} files.")
        text = read_text(path, limits.CONFIG_BYTES)
        self._size += max(len(text), 1024)  # tiny files that include each other many times add up too
        check_size(self._size, limits.CONFIG_BYTES, f"{(*parents, path)[0]} with its includes")
        return self.expand(_parse(text, path), (*parents, path))

    def expand(self, value: Any, files: tuple[Path, ...], depth: int = 0) -> Any:
        """`value` with every include replaced. It stands in the last of `files`."""
        if depth > limits.NESTING:
            raise _too_deep(files[-1])
        if isinstance(value, list | tuple):
            return [self.expand(item, files, depth + 1) for item in value]
        if not isinstance(value, dict):
            return value
        own = {str(key): self.expand(item, files, depth + 1) for key, item in value.items() if key != INCLUDE}
        if INCLUDE not in value:
            return own
        names = value[INCLUDE] if isinstance(value[INCLUDE], list) else [value[INCLUDE]]
        if not all(isinstance(name, str) and "\0" not in name for name in names):
            raise ConfigError(f"{files[-1]}: {INCLUDE} must be a file name or a list of them.")
        parts = [self.read(files[-1].parent / user_path(name), files) for name in names]
        return reduce(_merge, [*parts, own] if own or not parts else parts)


def _parse(text: str, path: Path) -> Any:
    try:
        return json5.loads(text)
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError as error:
        found = re.match(r"<string>:(\d+) (.*)", str(error), re.DOTALL)
        where, problem = (f"{path}, line {found[1]}", found[2]) if found else (path, error)
        raise ConfigError(f"{where}: is not valid JSON5 ({problem}).") from None


def _too_deep(path: Path) -> ConfigError:
    return ConfigError(f"{path}: is nested past the limit of {limits.NESTING} levels.")


def _merge(earlier: Any, later: Any) -> Any:
    if isinstance(earlier, list) and isinstance(later, list):
        return earlier + later
    if isinstance(earlier, dict) and isinstance(later, dict):
        return earlier | {key: _merge(earlier.get(key), value) for key, value in later.items()}
    return later
