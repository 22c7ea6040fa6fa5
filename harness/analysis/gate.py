"""Pass or fail for a user's own CI: a run against thresholds, or against a saved run."""

from dataclasses import dataclass

from harness.analysis.diff import changes
from harness.analysis.history import history_row
from harness.errors import HarnessError
from harness.runs.coverage import covered_turns, needs_of_turns
from harness.runs.result import Result
from harness.runs.scores import score_wakes


@dataclass(frozen=True, slots=True)
class Failure:
    headline: str
    messages: dict[int, str]  # what is wrong with each, by `seq`


def against_baseline(baseline: Result, result: Result) -> list[Failure]:
    table = changes(baseline, result)
    if score_wakes(result).labelled:
        worse = table.dropna(subset="worse")
        headline, notes = "got worse than in the baseline", worse["worse"]
    else:
        worse = table
        headline = "went differently from the baseline (with no labels, any change fails)"
        notes = worse["changed"] + " changed"
    notes = notes + "; " + worse["outcome_before"] + " before, " + worse["outcome_after"] + " now"
    messages = dict(zip(worse["seq"], notes, strict=True))
    return [Failure(f"{len(messages):,} of the messages {headline}.", messages)] if messages else []


def against_thresholds(
    result: Result,
    *,
    min_recall: float | None = None,
    min_precision: float | None = None,
    min_coverage: float | None = None,
    max_false: int | None = None,
    max_missed: int | None = None,
) -> list[Failure]:
    if all(limit is None for limit in (min_recall, min_precision, min_coverage, max_false, max_missed)):
        return []
    score = score_wakes(result)
    if not score.labelled:
        raise HarnessError(f"{result.dataset.name}: has no labels, so no threshold can be checked.")
    false = dict.fromkeys(score.false.tolist(), "false wake")
    missed = dict.fromkeys(score.missed.tolist(), "missed wake")
    covered = covered_turns(needs_of_turns(result))
    uncovered = {seq: "lacks context" for seq, is_covered in covered.items() if not is_covered}
    rates = [
        ("Recall", score.recall.value if score.recall else None, min_recall, missed),
        ("Precision", score.precision.value if score.precision else None, min_precision, false),
        ("Coverage", history_row(result)["coverage"] if covered else None, min_coverage, uncovered),
    ]
    failures = [
        Failure(
            f"{name} is {'unknown' if value is None else f'{value:.3f}'}; it must be {least:g} or more.", at
        )
        for name, value, least, at in rates
        if least is not None and (value is None or value < least)
    ]
    return failures + [
        Failure(f"{name} wakes: {len(at):,}; there may be {most:,} at most.", at)
        for name, most, at in (("False", max_false, false), ("Missed", max_missed, missed))
        if most is not None and len(at) > most
    ]
