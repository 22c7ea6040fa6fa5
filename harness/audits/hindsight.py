"""What mention mode would have kept, lost and saved of turns that really happened."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from harness.errors import HarnessError
from harness.patterns import Pattern

AS_CONFIGURED = "the config's patterns"


def named_candidates(
    patterns: Mapping[str, Sequence[str]] | Sequence[str],
) -> dict[str, Sequence[str] | None]:
    named = patterns if isinstance(patterns, Mapping) else {pattern: [pattern] for pattern in patterns}
    if isinstance(patterns, str) or any(isinstance(one, str) for one in named.values()):
        raise HarnessError('Give patterns as a list, like ["nova"], or by name, like {"name": ["nova"]}.')
    for entry in (entry for one in named.values() for entry in one):
        if problem := Pattern.from_config(entry).problem:
            raise HarnessError(f"The gateway would ignore the pattern {entry}: {problem}")
    return {AS_CONFIGURED: None, **named}


def hindsight_table(turns: pd.DataFrame, unheard: Mapping[str, Sequence[int]]) -> pd.DataFrame:
    """`unheard` has, for each candidate, the rows of `turns` that would not have happened."""
    is_reply, is_silent = turns["outcome"] == "replied", turns["outcome"] == "silent"
    cost, tokens = turns["cost"], turns["input_tokens"].astype("float64")
    rows = {}
    for name, lost in unheard.items():
        gone = turns.index.isin(lost)
        rows[name] = {
            "turns_kept": int((~gone).sum()),
            "turns_saved": int(gone.sum()),
            "replies_kept": int((is_reply & ~gone).sum()),
            "replies_lost": int((is_reply & gone).sum()),
            "silences_saved": int((is_silent & gone).sum()),
            "input_tokens_saved": _sum_of(tokens, gone),
            "cost_saved": _sum_of(cost, gone),
            "share_saved": _sum_of(cost, gone) / (cost.sum() or np.nan),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("candidate")


def _sum_of(values: "pd.Series[float]", rows: np.ndarray) -> float:
    return np.nan if values.isna().any() and not values.sum() else float(values[rows].sum())
