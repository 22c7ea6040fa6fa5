"""A progress bar for work that turns out to be long."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

_QUIET_SECONDS = 2


def with_progress(
    items: Iterable[T], label: str, *, total: int | None = None, show: bool | None = None
) -> Iterable[T]:
    """Left to itself, the bar shows in a terminal or notebook once a few seconds have passed."""
    is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    if not (is_watched if show is None else show):
        return items
    from tqdm.auto import tqdm  # slow to import

    return tqdm(items, label, total, leave=False, unit="", delay=0 if show else _QUIET_SECONDS)
