"""Copy what an audit reads out of a recorded state folder, for the tests: `trim_state.py STATE TARGET`.

Credentials, the workspace, other tables, the gateway's own prompts and the recording's paths are left behind.
"""

import json
import re
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import zstandard

TABLES = (
    *("schema_meta", "session_nodes", "session_windows", "conversations", "session_conversations"),
    *("transcript_events", "session_transcript_archives", "session_transcript_cold_archives"),
)
PROMPTS = ("skillsSnapshot", "systemPromptReport", "summary", "compactionCheckpoints")
HOME = re.compile(r"/tmp/tmp\.\w+")
# The audit knows these by their first words.
WORDING = re.compile(
    r"(A new session was started via /new|\[media attached: [^\]]*\])(?s:.*?)(?=\n\S+ info \(|\Z)"
)


def trimmed(value: object, key: str = "") -> object:
    if isinstance(value, dict):
        return {name: trimmed(item, name) for name, item in value.items() if name not in PROMPTS}
    if isinstance(value, list):
        return [trimmed(item) for item in value]
    if key == "cwd":
        return "/home/user/.openclaw/workspace"
    return WORDING.sub(r"\1", HOME.sub("/home/user", value)) if isinstance(value, str) else value


def trimmed_json(text: str | None) -> str | None:
    return text and json.dumps(trimmed(json.loads(text)), ensure_ascii=False, separators=(",", ":"))


def trimmed_frame(frame: bytes | None) -> bytes | None:
    return frame and zstandard.compress(trimmed_json(zstandard.decompress(frame).decode()).encode())


def copy_database(source: Path, target: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, closing(sqlite3.connect(target)) as database:
        for part in source.parent.glob(f"{source.name}*"):
            shutil.copyfile(part, Path(scratch, part.name))
        database.create_function("trimmed_json", 1, trimmed_json)
        database.create_function("trimmed_frame", 1, trimmed_frame)
        database.execute("PRAGMA page_size = 1024")
        database.execute("ATTACH ? AS recorded", [str(Path(scratch, source.name))])
        present = {name for (name,) in database.execute("SELECT name FROM recorded.sqlite_master")}
        for table in filter(present.__contains__, TABLES):
            database.execute(f"CREATE TABLE main.{table} AS SELECT * FROM recorded.{table}")
        database.execute("UPDATE main.session_nodes SET entry_json = trimmed_json(entry_json)")
        database.execute("UPDATE main.transcript_events SET event_json = trimmed_json(event_json)")
        if "event_zstd" in {
            column[1] for column in database.execute("PRAGMA main.table_info(transcript_events)")
        }:
            database.execute("UPDATE main.transcript_events SET event_zstd = trimmed_frame(event_zstd)")
        database.commit()
        database.execute("VACUUM main")


def main(state: Path, target: Path) -> None:
    for source in (
        state / "openclaw.json",
        *state.glob("agents/*/sessions/*.json*"),
        *state.glob("agents/*/agent/*.sqlite"),
    ):
        if ".trajectory" in source.name:
            continue
        copy = target / source.relative_to(state)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if source.suffix == ".sqlite":
            copy_database(source, copy)
        else:
            text = source.read_text("utf-8")
            records = [text] if source.suffix == ".json" else text.rstrip("\n").split("\n")
            copy.write_text("".join(f"{trimmed_json(record)}\n" for record in records), "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
