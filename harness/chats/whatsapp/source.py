"""An export's text, from a .txt file or from among the attachments in a .zip."""

import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from harness import files
from harness.chats.plain_text import check_line_lengths, with_plain_line_ends
from harness.chats.whatsapp.stamps import find_stamp_form
from harness.errors import DatasetError, HarnessError
from harness.limits import CHAT_BYTES

_IOS_CHAT = "_chat"
_ENCRYPTED = 0x1  # a zip entry's flag
_SAMPLE_BYTES = 16 * 1024


class Source(NamedTuple):
    text: str
    where: str  # for errors
    titles: tuple[str, ...]  # file names that may hold the chat's name, the likeliest first


def read_source(path: Path) -> Source:
    if path.suffix.lower() == ".zip":
        text, where, titles = _read_zip(path)
    else:
        text, where, titles = files.read_text(path, CHAT_BYTES), str(path), (path.stem,)
        if path.stem == _IOS_CHAT:  # unzipped, so the folder has the zip's name
            titles = (path.absolute().parent.name,)
    text = with_plain_line_ends(text)
    check_line_lengths(text, where)
    return Source(text, where, titles)


def _read_zip(path: Path) -> Source:
    try:
        with zipfile.ZipFile(path) as archive:
            chat = _find_chat(archive, path)
            where = f"{path} ({chat.filename})"
            files.check_size(chat.file_size, CHAT_BYTES, f"{where}, unpacked")
            content = _unpack(archive, chat, chat.file_size + 1)
    except OSError as error:
        raise DatasetError(f"{path}: can't be read ({error.strerror or error}).") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise DatasetError(
            f"{path}: is damaged or not a zip file ({error}). Export the chat again."
        ) from None
    return Source(files.decode(content, where), where, (path.stem, _stem(chat)))


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, size: int) -> bytes:
    advice = "Unzip it yourself and give the .txt file."
    if member.flag_bits & _ENCRYPTED:
        raise DatasetError(f"{archive.filename}: is encrypted with a password. {advice}")
    # zipfile puts no bound on what the other methods unpack to, and phones don't use them.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DatasetError(f"{archive.filename}: uses an unusual compression method. {advice}")
    with archive.open(member) as file:
        return file.read(size)


def _find_chat(archive: zipfile.ZipFile, path: Path) -> zipfile.ZipInfo:
    """Attachments can be text files too, even other chats, so narrow them down one clue at a time."""
    candidates = [
        member
        for member in archive.infolist()
        if member.filename.lower().endswith(".txt") and not _stem(member).startswith("._")  # macOS's litter
    ]
    clues = (
        lambda member: _stem(member) == _IOS_CHAT,
        lambda member: _starts_like_a_chat(archive, member),
        lambda member: _stem(member) == path.stem,
        lambda member: "WhatsApp" in _stem(member),
    )
    for clue in clues:
        if len(candidates) > 1:
            candidates = list(filter(clue, candidates)) or candidates
    if not candidates:
        raise DatasetError(f"{path}: holds no .txt file, so it is not a WhatsApp export.")
    if len(candidates) > 1:
        raise DatasetError(
            f"{path}: holds several files that could be the chat, such as {candidates[0].filename!r} and "
            f"{candidates[1].filename!r}. Unzip it and give the right one."
        )
    return candidates[0]


def _starts_like_a_chat(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    sample = _unpack(archive, member, _SAMPLE_BYTES)
    whole_lines = sample[: sample.rfind(b"\n") + 1] or sample
    try:
        return find_stamp_form(files.decode(whole_lines, member.filename)) is not None
    except HarnessError:
        return False


def _stem(member: zipfile.ZipInfo) -> str:
    return PurePosixPath(member.filename).stem
