"""Pass or fail for a user's own CI: a run against thresholds, or against a saved run."""

from dataclasses import dataclass

import pandas as pd

from harness.analysis.diff import changes
from harness.analysis.history import coverage_of
from harness.errors import HarnessError
from harness.runs.coverage import covered_turns, needs_of_turns
from harness.runs.result import Result
from harness.runs.scores import score_wakes
from harness.wording import counted


@dataclass(frozen=True, slots=True)
class Remark:
    headline: str
    messages: dict[int, str]  # what there is to say of each, by `seq`
    fails: bool = True


def against_baseline(baseline: Result, result: Result) -> list[Remark]:
    table = changes(baseline, result)
    if not score_wakes(result).labelled:
        return _about(
            table, "changed", "went differently. With no labels, any change from the baseline fails."
        )
    is_labelled = result.dataset.column("addressed").notna().to_numpy()[table["seq"]]
    is_worse = table["worse"].notna()
    unjudged = table[~is_labelled & ~is_worse & (table["outcome_before"] != table["outcome_after"])]
    return [
        *_about(table[is_worse], "worse", "got worse than in the baseline."),
        *_about(unjudged, "changed", "ended differently, with no label to judge that by.", fails=False),
    ]


def _about(rows: pd.DataFrame, column: str, headline: str, *, fails: bool = True) -> list[Remark]:
    notes = rows[column] + "; " + rows["outcome_before"] + " before, " + rows["outcome_after"] + " now"
    messages = dict(zip(rows["seq"], notes, strict=True))
    return [Remark(f"{counted(len(messages), 'message')} {headline}", messages, fails)] if messages else []


def against_thresholds(
    result: Result,
    *,
    min_recall: float | None = None,
    min_precision: float | None = None,
    min_coverage: float | None = None,
    max_false: int | None = None,
    max_missed: int | None = None,
) -> list[Remark]:
    if all(limit is None for limit in (min_recall, min_precision, min_coverage, max_false, max_missed)):
        return []
    score = score_wakes(result)
    if not score.labelled:
        raise HarnessError(f"{result.dataset.name}: has no labels, so no threshold can be checked.")
    false = dict.fromkeys(score.false.tolist(), "false wake")
    missed = dict.fromkeys(score.missed.tolist(), "missed wake")
    covered = covered_turns(needs_of_turns(result))
    uncovered = {seq: "lacks context" for seq, is_covered in covered.items() if not is_covered}
    coverage = coverage_of(result, covered)
    rates = [
        ("Recall", score.recall.value if score.recall else None, min_recall, missed),
        ("Precision", score.precision.value if score.precision else None, min_precision, false),
        ("Coverage", coverage.value if coverage else None, min_coverage, uncovered),
    ]
    failures = [
        Remark(
            f"{name} is {'unknown' if value is None else f'{value:.3f}'}; it must be {least:g} or more.", at
        )
        for name, value, least, at in rates
        if least is not None and (value is None or value < least)
    ]
    return failures + [
        Remark(f"{name} wakes: {len(at):,}; there may be {most:,} at most.", at)
        for name, most, at in (("False", max_false, false), ("Missed", max_missed, missed))
        if most is not None and len(at) > most
    ]
