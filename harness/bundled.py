"""Where the sample chats, configs and notebooks are."""

import os
from pathlib import Path
from typing import Literal

from harness.files import StrPath, user_path

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

DEFAULT_CHAT = "family"
CHAT_SUFFIXES = (".jsonl", ".txt")
CONFIG_SUFFIXES = (".json5",)


def folder(name: Literal["datasets", "notebooks"]) -> Path:
    return _ROOT / name


def samples(suffixes: tuple[str, ...]) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder("datasets").iterdir()) if path.suffix in suffixes}


def locate(source: StrPath, suffixes: tuple[str, ...]) -> Path:
    """The user's own file if there is one, else the bundled sample of that name."""
    path = user_path(source)
    sample = samples(suffixes).get(source) if isinstance(source, str) else None
    is_own = os.path.isfile(path)  # noqa: PTH113  Path.is_file raises in a folder that can't be entered
    return sample if sample and not is_own else path


def is_bundled(path: Path) -> bool:
    return path.resolve().parent == folder("datasets").resolve()
