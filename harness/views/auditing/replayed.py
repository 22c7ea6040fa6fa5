"""The findings that need a replay: hindsight, the check of the harness, and the fitted forecast."""

from collections.abc import Iterator
from functools import cache

import pandas as pd

from harness.runs.caveats import caveats
from harness.views.auditing.findings import Findings, share
from harness.wording import counted, listed

_CAUSES = {
    "not_mentioned": (
        "woke the gateway with no ping that the harness can see. The store keeps "
        "native mentions and quotes only "
        "in part, or the patterns or the mode were different then"
    ),
    "other_session": "went to another agent or session than the config gives now",
    "woke": "woke nothing, and would now",
    "dropped": "would now be dropped",
}
_OTHER_CAUSE = "would end in another way"


class Replayed:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._audit = findings.audit
        self.hindsight = cache(self._hindsight)

    def _hindsight(self, chat: str) -> pd.DataFrame | None:
        """None unless the store holds the group's chatter, as it does in always mode."""
        mode = self._audit.replays.mode(chat)
        if mode is None:
            return None
        table = self._audit.hindsight(chat, self._findings.patterns)
        if mode == "mention" and table["turns_saved"].iloc[0] <= table["turns_kept"].iloc[0]:
            return None
        if not self._findings.shows_text:
            table.index = pd.Index([table.index[0], *(f"candidate {n}" for n in range(1, len(table)))])
        return table

    def of_group(self, chat: str) -> Iterator[str]:
        mode, table = self._audit.replays.mode(chat), self.hindsight(chat)
        if table is None:
            opening = "It is in mention mode, so" if mode else "If it is in mention mode,"
            yield (
                f"{opening} the store lacks the messages that woke nothing, and can't show a missed ping. "
                "To find those, export the chat and give it to harness report."
            )
            return
        if mode == "mention":
            yield (
                "It is in mention mode now, but most of these turns show no ping, so "
                "it may have been in always mode."
            )
        for place, (name, row) in enumerate(table.to_dict("index").items()):
            saved = counted(row["turns_saved"], "turn")
            if row["share_saved"] > 0:
                money = self._findings.money(row["cost_saved"])
                saved += f" and {money} ({share(row['share_saved'])} of the cost)"
            yield (
                f"{'With' if place else 'In hindsight, with'} {name}, mention mode would have kept "
                f"{counted(row['replies_kept'], 'reply', 'replies')}, lost "
                f"{row['replies_lost']:,}, and saved {saved}."
            )

    def check(self) -> Iterator[str]:
        prediction, shows_text = self._audit.prediction, self._findings.shows_text
        for why, chats in pd.Series(prediction.unplayed, dtype=object).value_counts().items():
            yield f"{counted(chats, 'group')} couldn't be replayed.{f' {why}' if shows_text else ''}"
        if not prediction.turns:
            return
        yield (
            f"Replaying the stored messages with profile {self._audit.profile}, the harness predicts "
            f"{prediction.predicted:,} of {prediction.turns:,} turns that a message "
            "began. It uses the config as it "
            "is now, which may have changed since."
        )
        for cause, count in causes(prediction.differences).value_counts().items():
            yield f"{counted(count, 'message')} {cause}."
        found = (each for result in self._audit.replays.results() for each in caveats(result))
        yield from dict.fromkeys(
            each.text if shows_text else each.without_text
            for each in found
            if each.kind in ("release", "config", "pattern")
        )
        handles = dict.fromkeys(f"@{handle}" for handle in self._audit.chats.handles.values() if handle)
        if handles and shows_text:
            yield (
                "The store doesn't name the bot. It is taken to be "
                f"{listed(handles)}, going by what it answered."
            )

    def forecast(self) -> list[str]:
        """Python that makes a forecast from this gateway's numbers, or nothing if it counted no tokens."""
        if not self._audit.turns["input_tokens"].any():
            return []
        prices = [f"prices = harness.{self._audit.prices!r}"] if self._audit.prices else []
        return [f"cost_model = harness.{self._audit.cost_model()!r}", *prices]


def causes(differences: pd.DataFrame) -> "pd.Series[str]":
    kinds = differences["reason"].mask(differences["harness"] == "dropped", "dropped")
    return kinds.mask(differences["gateway"] == "stored", "woke").map(
        lambda kind: _CAUSES.get(kind, _OTHER_CAUSE)
    )
