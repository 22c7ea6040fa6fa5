"""The change to make to `openclaw.json`, shown alike in every widget."""

from collections.abc import Iterator
from typing import Unpack

from harness.runs.replayer import Changes, Replayer
from harness.views.blocks import Block, Heading, Listing, Paragraph
from harness.views.widgets.panel import Display


class Paste(Display):
    snippet = ""

    def offer(self, replayer: Replayer, *notes: Block, **changes: Unpack[Changes]) -> None:
        self.snippet = replayer.snippet(**changes)
        if replayer.has_config and not any(map(_is_a_change, changes.items())):
            self.show([Paragraph("This is your config as it is, so there is nothing to paste.", "aside")])
        else:
            self.show([Heading("Config to paste", 3), *notes, *self._listings()])

    def _listings(self) -> Iterator[Block]:
        yield Listing(self.snippet)


def _is_a_change(item: tuple[str, object]) -> bool:
    name, value = item
    return name != "agent" and value is not None and value is not False
