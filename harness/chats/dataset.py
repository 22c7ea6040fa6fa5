"""`Dataset`: a chat, whatever file it came from."""

from collections.abc import Sequence

from harness.messages import Header, Message


class Dataset:
    def __init__(
        self, records: Sequence[Message], header: Header | None = None, *, warnings: Sequence[str] = ()
    ) -> None:
        self.records = records
        self.header = header or Header()
        self.warnings = tuple(warnings)
