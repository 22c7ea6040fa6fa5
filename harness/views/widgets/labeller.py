"""Label a sample of a chat, one click at a time."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import ipywidgets

from harness.analysis.labelling import Labelling
from harness.chats.dataset import Dataset
from harness.chats.labels import Label
from harness.chats.loading import DatasetSource
from harness.config import ConfigSource
from harness.files import StrPath
from harness.views.blocks import Paragraph
from harness.views.widgets.bubbles import bubble
from harness.views.widgets.panel import Display, Panel, button, row

_CONTEXT_LINES = 5
_QUESTIONS = {"addressed": "Was it meant for the bot?", "should_reply": "Would a good bot answer?"}


class Labeller(Panel):
    """Shows a message in its context. Each click is saved at once, beside the chat or at `path`.

    Mark any earlier lines that an answer needs, then answer the two questions, which brings the next
    message. `load_dataset` picks up labels that are beside their chat; `dataset` is the chat with them on.
    """

    def __init__(
        self,
        dataset: DatasetSource,
        config: ConfigSource | None = None,
        profile: str | None = None,
        *,
        path: StrPath | None = None,
        seed: int = 0,
    ) -> None:
        super().__init__()
        self._labelling = Labelling(dataset, config, path, profile, seed)
        self.path = self._labelling.path
        self.current: int | None = None  # the `seq` of the message shown
        self._label = Label("")
        self._skipped: set[int] = set()
        self._undo_steps: list[tuple[int, Label | None]] = []  # None undoes a skip
        self._context_lines = _CONTEXT_LINES
        self._progress, self._message, self._context = Display(), Display(), ipywidgets.VBox()
        self._rows: list[Any] = []
        self._context_ids: list[str] = []

        self.answers = {
            (field, answer): self._button(text, self._answer, field, answer)
            for field in _QUESTIONS
            for answer, text in ((True, "Yes"), (False, "No"))
        }
        self.undo, self.skip = self._button("Undo", self._undo), self._button("Skip", self._skip)
        self._earlier = self._button("Show earlier lines", self._widen)
        self._message.layout.margin = "0 0 0 5.7em"  # in line with the context, past its buttons
        questions = [
            row(
                ipywidgets.Label(text, layout={"width": "15em"}),
                self.answers[field, True],
                self.answers[field, False],
            )
            for field, text in _QUESTIONS.items()
        ]
        self._open(
            [row(self.undo, self.skip, self._earlier, self._progress)],
            [*questions, self._context, self._message],
        )

    @property
    def dataset(self) -> Dataset:
        return self._labelling.labelled_dataset()

    def _button(self, label: str, action: Callable[..., None], *arguments: Any) -> Any:
        return button(label, lambda: self._refresh(lambda: action(*arguments)))

    def _answer(self, field: str, answer: Any) -> None:
        if self.current is not None:
            self._labelling.save(replace(self._label, **{field: answer}))
            self._undo_steps.append((self.current, self._label))

    def _toggle_need(self, place: int) -> None:
        needs, toggled = self._label.needs or (), self._context_ids[place]
        kept = tuple(need for need in needs if need != toggled)
        self._answer("needs", kept if toggled in needs else (*kept, toggled))

    def _skip(self) -> None:
        if self.current is not None:
            self._skipped.add(self.current)
            self._undo_steps.append((self.current, None))

    def _undo(self) -> None:
        if self._undo_steps:
            seq, earlier = self._undo_steps[-1]
            if earlier:
                self._labelling.save(earlier)
            self._skipped.discard(seq)
            self._undo_steps.pop()

    def _widen(self) -> None:
        self._context_lines += 15

    def _draw(self) -> None:
        labelling, labels = self._labelling, self._labelling.labels()
        done = {seq for seq, label in labels.items() if None not in (label.addressed, label.should_reply)}
        seq = next((seq for seq in labelling.order if seq not in done and seq not in self._skipped), None)
        if seq != self.current:
            self.current, self._context_lines = seq, _CONTEXT_LINES
        progress = f"{len(done):,} labelled, saved in {self.path.name}. About 200 are enough."
        if not labelling.loads_with_chat:
            progress += " To use them, give that file to load_dataset as labels=."
        self._progress.show([Paragraph(progress)])
        self.undo.disabled = not self._undo_steps
        for control in (*self.answers.values(), self.skip, self._earlier):
            control.disabled = seq is None
        if seq is None:
            self._context.children = []
            self._message.show([Paragraph("No message is left to label.")])
            return
        self._label = labels.get(seq) or labelling.blank(seq)
        for (field, answer), control in self.answers.items():
            control.button_style = "primary" if getattr(self._label, field) is answer else ""
        self._draw_context(seq)
        self._message.show([replace(bubble(labelling.dataset.records[seq]), is_current=True)])

    def _draw_context(self, seq: int) -> None:
        shown = self._labelling.dataset.before(seq, self._context_lines)
        self._context_ids = [message.id for message in shown]
        # Rows are reused, since Jupyter keeps every widget that was ever made.
        for place in range(len(self._rows), len(shown)):
            line, needed = Display(layout={"flex": "1"}), self._button("Needed", self._toggle_need, place)
            self._rows.append(ipywidgets.HBox([needed, line], layout={"align_items": "center"}))
        for message, box in zip(shown, self._rows, strict=False):
            needed, line = box.children
            line.show([bubble(message)])
            needed.button_style = "primary" if message.id in (self._label.needs or ()) else ""
        self._context.children = self._rows[: len(shown)]
