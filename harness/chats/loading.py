"""`load_dataset`: choosing the reader, then applying the user's options."""

import os
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from harness import bundled
from harness.chats import irc, jsonl, options, table
from harness.chats.assembly import assemble
from harness.chats.dataset import Dataset
from harness.chats.dates import DateOrder
from harness.chats.delimited import SPREADSHEET_SUFFIXES
from harness.chats.labels import beside, read_labels, with_labels
from harness.chats.whatsapp import read_export
from harness.errors import DatasetError
from harness.files import StrPath
from harness.memory import collector_paused
from harness.progress import with_progress
from harness.wording import kind_of

DatasetSource = Dataset | pd.DataFrame | StrPath


def load_dataset(
    source: DatasetSource,
    *,
    seat: str | None = None,
    bot_name: str | None = None,
    bot_number: str | None = None,
    group: str | None = None,
    numbers: Mapping[str, str] | None = None,
    since: options.Moment | None = None,
    until: options.Moment | None = None,
    date_order: DateOrder | None = None,
    labels: StrPath | None = None,
    channel: str | None = None,
) -> Dataset:
    """Read a chat: JSON Lines, a WhatsApp export, CSV, a folder of IRC logs, a bundled name or a DataFrame.

    `bot_name` marks the agent's own lines, `group` is the chat's WhatsApp id, and `numbers` maps the names of
    saved contacts to their numbers. `date_order` settles dates such as 04/03/2025. `seat` is for IRC logs.
    `labels` is a labels file or CSV; without it, the labels file beside the chat is used if there is one.
    """
    with collector_paused():
        dataset = _read(source, seat, date_order, channel and jsonl.channel_named(channel))
        if labels is None and dataset is not source and dataset.path and beside(dataset.path).is_file():
            labels = beside(dataset.path)
        if labels is not None:
            labels_path = bundled.locate(labels, (".csv",))
            dataset = with_labels(dataset, read_labels(labels_path), labels_path)
        if since or until:
            dataset = options.between(dataset, since, until)
        if numbers:
            dataset = options.with_numbers(dataset, numbers)
        if bot_name or bot_number:
            dataset = options.with_bot(dataset, bot_name, bot_number)
        if group:
            dataset = options.with_group(dataset, group)
    return dataset


def _read(
    source: DatasetSource, seat: str | None, date_order: DateOrder | None, channel: str | None
) -> Dataset:
    if isinstance(source, Dataset):
        return source
    if isinstance(source, pd.DataFrame):
        return table.read_frame(source, date_order=date_order, channel=channel)
    if not isinstance(source, str | os.PathLike):
        raise DatasetError(f"A chat must be a path, a bundled name or a DataFrame, not {kind_of(source)}.")
    path = bundled.locate(source, bundled.CHAT_SUFFIXES)
    if not path.exists():
        names = ", ".join(bundled.samples(bundled.CHAT_SUFFIXES))
        raise DatasetError(f"{path}: there is no such file. The bundled chats are {names}.")
    if path.is_dir() or path.name.endswith(irc.LOG_SUFFIX):
        dataset = irc.read_logs(path, seat)
    elif seat:
        raise DatasetError(f"{path}: seat is only for IRC logs. For other chats, name the bot with bot_name.")
    else:
        dataset = _read_file(path, date_order, channel)
    dataset.path = path
    return dataset


def _read_file(path: Path, date_order: DateOrder | None, channel: str | None) -> Dataset:
    suffix = path.suffix.lower()
    if suffix in jsonl.SUFFIXES:
        reader = jsonl.Reader(path)
        dataset = assemble(with_progress(reader, "Reading"), reader.header, str(path))
        dataset.warnings += tuple(reader.misspelt.values())
        return dataset
    if suffix in (".txt", ".zip"):
        return read_export(path, date_order=date_order)
    if suffix in SPREADSHEET_SUFFIXES:
        return table.read_csv(path, date_order=date_order, channel=channel)
    raise DatasetError(
        f"{path}: is not a kind of file that can be read. Give .jsonl, .txt, .zip, .csv or .tsv."
    )
