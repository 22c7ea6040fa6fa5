"""Copy what an audit reads out of a recording, for the tests: `python scripts/trim_state.py RAW_DIR TARGET`.

Credentials, the workspace, other tables, the gateway's own prose and the recording's paths are left behind.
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
    "transcript_events",
)
UNREAD = (
    *("skillsSnapshot", "systemPromptReport", "summary", "compactionCheckpoints", "cwd"),
    *("logging", "gateway", "models", "token", "botToken", "signingSecret", "cliPath"),  # in the config
)
HOME = re.compile(r"/tmp/tmp\.\w+")
# The audit knows these by their first words.
PROSE = re.compile(
    r"(A new session was started via /new|\[media attached: [^\]]*\])(?s:.*?)(?=\n\S+ info \(|\Z)"
)


def trimmed(value: object) -> object:
    if isinstance(value, list):
        return list(map(trimmed, value))
    if not isinstance(value, dict):
        return PROSE.sub(r"\1", HOME.sub("/home/user", value)) if isinstance(value, str) else value
    if "traceSchema" in value:
        release = value["data"].get("harness", {}).get("version")
        return {
            "type": value["type"],
            "sessionKey": value["sessionKey"],
            "data": {"harness": {"version": release}},
        }
    if value.get("role") == "toolResult":
        value = value | {"content": [], "details": {"status": (value.get("details") or {}).get("status")}}
    return {name: trimmed(item) for name, item in value.items() if name not in UNREAD}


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
        for table, column, trim in (
            ("session_nodes", "entry_json", "trimmed_json"),
            ("transcript_events", "event_json", "trimmed_json"),
            ("transcript_events", "event_zstd", "trimmed_frame"),
        ):
            if column in {row[1] for row in database.execute(f"PRAGMA main.table_info({table})")}:
                database.execute(f"UPDATE main.{table} SET {column} = {trim}({column})")
        database.commit()
        database.execute("VACUUM main")


def main(raw: Path, target: Path) -> None:
    state = raw / "state"
    patterns = (
        "openclaw.json",
        "agents/*/sessions/sessions.json",
        "agents/*/sessions/*.jsonl*",
        "agents/*/agent/*.sqlite",
    )
    for source in (path for pattern in patterns for path in state.glob(pattern)):
        copy = target / source.relative_to(state)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if source.suffix == ".sqlite":
            copy_database(source, copy)
            continue
        text = source.read_text("utf-8")
        records = [text] if source.suffix == ".json" else text.rstrip("\n").split("\n")
        records = records[:2] if ".trajectory." in source.name else records
        copy.write_text("".join(f"{trimmed_json(record)}\n" for record in records), "utf-8")
    shutil.copyfile(raw / "trace.jsonl", target / "trace.jsonl")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
