"""Read the chat as a chat, each message with what the gateway did and why."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import ipywidgets
import numpy as np

from harness.analysis.activation import offline_responder
from harness.analysis.history import current_limit
from harness.analysis.patterns import editable_patterns, mistakes, working_patterns
from harness.chats.loading import DatasetSource
from harness.config import ConfigSource
from harness.pipeline.record import OUTCOME_OF, OUTCOMES
from harness.runs.explain import why_at
from harness.runs.replayer import Replayer
from harness.runs.result import Result
from harness.runs.scores import score_wakes
from harness.views.blocks import Block, Bubble, Paragraph
from harness.views.widgets.bubbles import bubble
from harness.views.widgets.lab import Lab
from harness.views.widgets.panel import WIDE_LABEL, Display, Pager, row

_PAGE_SIZE = 15


class Transcript(Lab):
    """`only` narrows it to mistakes or to one outcome, and `search` to a text or an id."""

    def __init__(
        self, dataset: DatasetSource, config: ConfigSource | None = None, profile: str | None = None
    ) -> None:
        super().__init__(dataset, config, profile)
        self._played = lru_cache(3)(_play)
        self._pager, self._lines = Pager(_PAGE_SIZE, self._refresh), Display()
        self.only = ipywidgets.Dropdown(
            options=["all", "mistakes", *OUTCOMES], description="Show", style=WIDE_LABEL
        )
        self.only.layout.width = "11em"
        self.search = ipywidgets.Text(placeholder="Find text, or go to an id", continuous_update=False)
        self.search.observe(lambda _: self._refresh(self._go_to_id), "value")
        self._watch(self.only, resetting=self._pager)
        self._open([row(self.profile, self.only, self.search)], [self._pager, self._lines, self._paste])

    def _sought_seq(self) -> int | None:
        found = np.flatnonzero(self._dataset.column("id") == self.search.value.strip())
        return int(found[0]) if len(found) else None

    def _go_to_id(self) -> None:
        seq = self._sought_seq()
        if seq is not None:
            self.only.value = "all"
        self._pager.page = (seq or 0) // _PAGE_SIZE

    def _draw(self) -> None:
        replayer = self._replayer()
        result, wrong = self._played(replayer)
        only, sought, text = self.only.value, self._sought_seq(), self.search.value.strip().casefold()
        keep = result.has_outcome(*OUTCOMES) if only in ("all", "mistakes") else result.has_outcome(only)
        seqs = list(wrong) if only == "mistakes" else np.flatnonzero(keep).tolist()
        if text and sought is None:
            seqs = [seq for seq in seqs if text in result.dataset.records[seq].text.casefold()]
        lines = [
            line
            for seq in self._pager.take(seqs)
            for line in _lines(result, seq, wrong.get(seq), seq == sought)
        ]
        self._lines.show(lines or [Paragraph("No message fits.", "aside")])
        patterns = editable_patterns(replayer)
        self._offer(mention_patterns=patterns, history_limit=current_limit(replayer))


def _play(replayer: Replayer) -> tuple[Result, dict[int, str]]:
    result = replayer.play(offline_responder(replayer))
    return result, dict(mistakes(result, score_wakes(result)))


def _lines(result: Result, seq: int, mistake: str | None, is_sought: bool) -> Iterator[Block]:
    message, reason = result.dataset.records[seq], result.record.reasons[seq]
    line = replace(bubble(message, working_patterns(result)), is_current=is_sought)
    if message.by_agent:
        yield line
        return
    why = "No ping." if reason == "not_mentioned" else why_at(result, seq).because
    if turn := result.turn_at.get(seq):
        why += f" Context: {len(turn.history):,}."
        if turn.notice:
            why += " The group got a notice that no answer came."
    if mistake:
        why += " ⚠ It was not for the bot." if mistake == "false" else f" ⚠ It was for the bot: {mistake}."
    yield replace(line, outcome=OUTCOME_OF[reason], why=why)
    if turn and turn.reply is not None and not result.record.agent_lines:
        yield Bubble(result.dataset.header.bot.name or "Agent", turn.reply, result.responder, by_agent=True)
