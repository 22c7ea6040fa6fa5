"""What every analysis does with its rows."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from harness.runs.intervals import Rate
from harness.runs.result import Result


def rate_columns(name: str, rate: Rate | None) -> dict[str, float]:
    values = (rate.value, rate.low, rate.high) if rate else (math.nan,) * 3
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def interval_method(*rates: Rate | None) -> str:
    return " and ".join(sorted({rate.method for rate in rates if rate}))


def table_of(rows: Mapping[Any, Mapping[str, Any]], index: str, result: Result) -> pd.DataFrame:
    """A row for each key, with `attrs` that say what was played."""
    table = pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name=index))
    table.attrs.update(profile=result.settings.profile.name, responder=result.responder)
    return table
