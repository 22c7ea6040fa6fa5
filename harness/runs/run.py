"""`Run`: what the gateway did with a chat."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from harness.errors import HarnessError
from harness.files import StrPath, user_path
from harness.memory import collector_paused
from harness.runs import storage, tables
from harness.runs.explain import explanation
from harness.runs.frames import described
from harness.runs.lookup import find_message
from harness.runs.prompts import Prompts
from harness.runs.result import Result
from harness.runs.scoreboard import scoreboard
from harness.runs.summary import summary_text
from harness.wording import Text, kind_of


class Run:
    """Get one from `replay` or `load_run`. The tables join on `seq`, a message's position in the dataset."""

    def __init__(self, result: Result, warnings: Sequence[str]) -> None:
        self._result = result
        self._prompts = Prompts(result)
        self.dataset = result.dataset
        self.config = result.settings.config
        self.profile = result.settings.profile.name
        self.responder = result.responder
        self.warnings = list(warnings)
        with collector_paused():
            self.decisions: pd.DataFrame = tables.decisions(result)
            self.turns: pd.DataFrame = tables.turns(result)
            self.context: pd.DataFrame = tables.context(result)
            self.sessions: pd.DataFrame = tables.sessions(result)

    def summary(self) -> str:
        """The outcomes, scores, cost and warnings, in a few lines."""
        return Text(summary_text(self._result, self.warnings))

    def scores(self, by: "str | pd.Series[Any] | None" = None) -> pd.DataFrame:
        """The figures of `summary` as a table, for the whole chat or for slices of it.

        Args:
            by: `chat`, `day`, `sender` or `mention_route`, or a Series indexed by `seq` that gives each
                message's slice. By default there is one row, `all`.

        Returns:
            A row for each slice. `right`, `false`, `missed`, `precision`, `recall` and `f1` score the wakes;
            `unwanted` and the columns that start with `reply_` score the replies. What is unknown is null.

        Example:
            >>> import harness
            >>> run = harness.replay("family", "family")
            >>> run.scores(by=run.decisions["text"].str.endswith("?")).index.tolist()
            [False, True]
        """
        table = described(scoreboard(self._result, self.decisions, by), self._result)
        table.attrs["warnings"] = list(self.warnings)  # a saved run can't work them all out again
        return table

    def explain(self, id: str | int, *, chat: str | None = None) -> str:
        """Why a message ended as it did, which config key decided, and what to change."""
        return Text(explanation(self._result, find_message(self.dataset, id, chat)))

    def prompt(self, id: str | int, *, chat: str | None = None) -> str:
        """The prompt that the agent was given for a message."""
        return Text(self._prompts.prompt(find_message(self.dataset, id, chat)))

    def note(self, id: str | int, *, chat: str | None = None) -> str | None:
        """The group note in the system prompt of that turn, if it had one."""
        note = self._prompts.note(find_message(self.dataset, id, chat))
        return note and Text(note)

    def log(self) -> Iterator[str]:
        """What a verbose gateway logs: an entry for each turn."""
        return self._prompts.verbose_log()

    def save(self, folder: StrPath) -> None:
        """Write the run, CSV copies of its tables, and the session store."""
        copies = {name: getattr(self, name) for name in ("decisions", "turns", "context", "sessions")}
        storage.save(self._result, self.warnings, copies, user_path(folder))

    def __repr__(self) -> str:
        return str(self.summary())


def load_run(folder: StrPath) -> Run:
    """Open a run that `Run.save` wrote. Nothing is replayed."""
    return Run(*storage.load(user_path(folder)))


def result_of(run: Run) -> Result:
    """For this package's own use: the record behind a run."""
    if not isinstance(run, Run):
        raise HarnessError(f"This takes a Run, from replay or load_run, not {kind_of(run)}.")
    return run._result
