"""The report's names for two caveats, until it reads the whole list."""

from harness.runs.caveats import caveats
from harness.runs.result import Result


def all_dropped(result: Result) -> str | None:
    return next((each.text for each in caveats(result) if each.kind == "dropped"), None)


def nameless_agents(result: Result) -> list[str]:
    return [each.text for each in caveats(result) if each.kind == "nameless"]
