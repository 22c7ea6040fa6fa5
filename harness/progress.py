"""A progress bar for work that turns out to be long, shown only where someone is watching."""

import sys
from collections.abc import Iterable
from typing import Any, TypeVar

T = TypeVar("T")

_QUIET_SECONDS = 2


def with_progress(
    items: Iterable[T], label: str, *, total: int | None = None, show: bool | None = None
) -> Iterable[T]:
    """Unless `show` decides, the bar appears after a few seconds, and only if someone is watching."""
    if not (_is_watched() if show is None else show):
        return items
    from tqdm.auto import tqdm  # slow to import

    return tqdm(items, label, total, leave=False, unit="", delay=0 if show else _QUIET_SECONDS)


def kernel_request() -> dict[str, Any]:
    """The message that Jupyter's kernel is handling. Outside a kernel it is empty."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell.kernel.get_parent() if hasattr(shell, "kernel") else {}  # type: ignore[union-attr]


def _is_watched() -> bool:
    # Tools that run a whole notebook take no input, and a bar would stay in the outputs that they keep.
    if request := kernel_request():
        return bool(request["content"].get("allow_stdin"))
    return sys.stderr.isatty()
