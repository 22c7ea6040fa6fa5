"""Labels kept apart from their chat: the labels file, its CSV form, and putting them on a dataset."""

from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import pandas as pd
from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from harness import limits
from harness.chats import cells
from harness.chats.dataset import Dataset
from harness.chats.delimited import SPREADSHEET_SUFFIXES, read_rows, write_csv
from harness.errors import DatasetError
from harness.files import read_text, write_text
from harness.messages import Message
from harness.pipeline.content import body_of
from harness.wording import counted

VERSION = 1
_LINES_BEFORE = 3

Key = tuple[str | None, str]  # chat and id


@dataclass(frozen=True, slots=True)
class Label:
    id: str
    chat: str | None = None  # left out for a dataset with one chat, whose id may be supplied later
    addressed: bool | None = None
    should_reply: bool | None = None
    needs: tuple[str, ...] | None = None
    stratum: str | None = None  # the part of the chat that it was sampled from
    label_weight: float | None = None  # for a label that wasn't sampled by stratum

    @property
    def key(self) -> Key:
        return self.chat, self.id

    @property
    def is_blank(self) -> bool:
        return self.addressed is None and self.should_reply is None and self.needs is None

    def over(self, earlier: "Label") -> "Label":
        """What this label leaves empty is unknown, so it erases nothing."""
        return replace(earlier, **{name: value for name, value in asdict(self).items() if value is not None})


@dataclass(slots=True)
class LabelSet:
    labels_version: int
    labels: list[Label] = field(default_factory=list)
    strata: dict[str, int] = field(default_factory=dict)  # how many messages each holds
    patterns: list[str] | None = None  # those that the strata were drawn with, which must not change

    def put(self, *labels: Label) -> None:
        """Add labels in place of any for the same messages. A blank one only removes."""
        merged = {label.key: label for label in (*self.labels, *labels)}
        self.labels = [label for label in merged.values() if not label.is_blank]

    def answered(self) -> Counter[str | None]:
        return Counter(label.stratum for label in self.labels if label.addressed is not None)


_LABEL_SET = TypeAdapter(LabelSet)
_CSV_PARSERS: dict[str, cells.Parser] = {
    "id": cells.parse_id,
    "chat": cells.parse_address,
    "addressed": cells.parse_label,
    "should_reply": cells.parse_label,
    "needs": cells.parse_ids,
    "stratum": cells.parse_id,
    "stratum_size": cells.parse_weight,
    "label_weight": cells.parse_weight,
}


def beside(chat: Path) -> Path:
    return chat.resolve().with_name(f"{chat.resolve().name}.labels.json")


def keys_of(dataset: Dataset) -> list[Key]:
    has_several = dataset.column("chat").nunique() > 1
    return [(message.chat if has_several else None, message.id) for message in dataset.records]


def read_labels(path: Path) -> LabelSet:
    if path.suffix.lower() in SPREADSHEET_SUFFIXES:
        return _read_csv(path)
    try:
        found = from_json(read_text(path, limits.CHAT_BYTES))
        version = found.get("labels_version") if isinstance(found, dict) else None
        if version not in (VERSION, None):
            raise DatasetError(f"{path}: is labels format version {version}; this release reads {VERSION}.")
        return _LABEL_SET.validate_python(found)
    except ValueError as error:
        problem = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise DatasetError(f"{path}: is not a labels file ({problem}). Mend it, or move it away.") from None


def write_labels(labels: LabelSet, path: Path) -> None:
    write_text(path, _LABEL_SET.dump_json(labels, indent=1, exclude_defaults=True).decode() + "\n")


def write_sheet(dataset: Dataset, labels: dict[int, Label], strata: dict[str, int], path: Path) -> None:
    """A CSV to fill in: the labels by `seq`, each beside its message and those before it."""
    rows = []
    for seq, label in sorted(labels.items()):
        message, before = dataset.records[seq], dataset.before(seq, _LINES_BEFORE)
        rows.append(
            {
                "id": label.id,
                "chat": label.chat,
                "time": message.time and message.time.isoformat(" "),
                "previous": "\n".join(f"[{line.id}] {_said(line)}" for line in before),
                "message": _said(message),
                "addressed": _yes_or_no(label.addressed),
                "should_reply": _yes_or_no(label.should_reply),
                "needs": label.needs,
                "stratum": label.stratum,
                "stratum_size": strata.get(label.stratum or ""),
                "label_weight": label.label_weight,
            }
        )
    write_csv(pd.DataFrame(rows, dtype=object), path)


def with_labels(dataset: Dataset, labels: LabelSet, source: Path) -> Dataset:
    """Add to the dataset's own labels. A sampled one is weighted to stand for its share of its stratum."""
    by_key = {label.key: label for label in labels.labels}
    answered = labels.answered()
    records, unused = list(dataset.records), set(by_key)
    for seq, (chat, message_id) in enumerate(keys_of(dataset)):
        label = by_key.get((chat or records[seq].chat, message_id)) or by_key.get((None, message_id))
        if label is None:
            continue
        unused.discard(label.key)
        message, size = records[seq], labels.strata.get(label.stratum or "")
        weight = size / max(answered[label.stratum], 1) if size else label.label_weight
        records[seq] = replace(
            message,
            addressed=message.addressed if label.addressed is None else label.addressed,
            should_reply=message.should_reply if label.should_reply is None else label.should_reply,
            needs=message.needs if label.needs is None else label.needs,
            label_weight=weight or message.label_weight,
        )
    header = replace(dataset.header, labels_by=dataset.header.labels_by or source.name)
    if labels.strata:
        lacking = (stratum for stratum, size in labels.strata.items() if size and not answered[stratum])
        header = replace(header, unlabelled_strata=tuple(lacking))
    warnings = [f"{source.name} has {counted(len(unused), 'label')} for messages that are not in this chat."]
    return dataset.derive(records, header, warnings if unused else ())


def _read_csv(path: Path) -> LabelSet:
    found, labels = LabelSet(VERSION), []
    lines: dict[Key, int] = {}
    for line, row in read_rows(path, ("id", "addressed"), ("id", "should_reply"), ("id", "needs")):
        values = cells.parse_row(row, _CSV_PARSERS, f"{path}, line {line}")
        if "id" not in values:
            raise DatasetError(f"{path}, line {line}: has no id.")
        if (size := values.pop("stratum_size", None)) and "stratum" in values:
            found.strata[values["stratum"]] = round(size)
        labels.append(label := Label(**values))
        if lines.setdefault(label.key, line) != line:
            raise DatasetError(f"{path}, line {line}: repeats the id on line {lines[label.key]}.")
    found.put(*labels)
    return found


def _said(message: Message) -> str:
    return f"{message.shown_sender}: {body_of(message)}"


def _yes_or_no(label: bool | None) -> str | None:
    return None if label is None else "yes" if label else "no"
