"""State folders laid out as the gateway's, for the benchmark, the tests and the bundled sample."""

import json
import sqlite3
import uuid
from collections.abc import Iterable
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import zstandard

Event = dict[str, Any]

PRICES = {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75}
# The columns that the audit reads, as release 2026.9.6 has them
SCHEMA = """
CREATE TABLE IF NOT EXISTS schema_meta (role TEXT PRIMARY KEY, schema_version INTEGER, app_version TEXT);
CREATE TABLE IF NOT EXISTS session_nodes (session_key TEXT PRIMARY KEY, entry_json TEXT);
CREATE TABLE IF NOT EXISTS session_windows (session_id TEXT PRIMARY KEY, session_key TEXT);
CREATE TABLE IF NOT EXISTS transcript_events (
  session_id TEXT, seq INTEGER, event_json TEXT, event_zstd BLOB, PRIMARY KEY (session_id, seq)
);
INSERT OR IGNORE INTO schema_meta VALUES ('agent', 23, '2026.9.6');
"""


class Session:
    """Builds one session's events. Each comes a second after the last, unless it is given a time."""

    def __init__(self, key: str, time: datetime, **entry: Any) -> None:
        self.key, self.time = key, time
        self.id = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{key} {time}"))
        self.entry = {"sessionId": self.id, **entry}
        self.events: list[Event] = []
        self.add({"type": "session", "version": 4})

    def add(self, event: Event, time: datetime | None = None) -> Event:
        self.time = time or self.time + timedelta(seconds=1)
        parent = self.events[-1]["id"] if len(self.events) > 1 else None
        stamp = f"{self.time:%Y-%m-%dT%H:%M:%S}.000Z"
        self.events.append(
            {**event, "id": f"{self.id[:8]}-{len(self.events)}", "parentId": parent, "timestamp": stamp}
        )
        if "message" in event:
            event["message"]["timestamp"] = int(self.time.timestamp() * 1000)
        return self.events[-1]

    def ask(
        self,
        text: str,
        sender: str = "+15555550101",
        name: str | None = "Ana",
        time: datetime | None = None,
        **transport: str,
    ) -> Event:
        about = {
            "senderId": sender,
            "senderName": name,
            "transport": {"messageId": f"{self.id[:4]}m{len(self.events)}", **transport},
        }
        return self.add(
            {"type": "message", "message": {"role": "user", "content": text, "__openclaw": about}}, time
        )

    def answer(self, text: str, fresh: int = 1000, cached: int = 0, **fields: Any) -> Event:
        tokens = {"input": fresh, "output": -(-len(text) // 4), "cacheRead": cached, "cacheWrite": 0}
        cost = {kind: count * PRICES[kind] / 1e6 for kind, count in tokens.items()}
        message = {
            "role": "assistant",
            "content": [{"type": "text", "text": text}] if text else [],
            "api": "openai-completions",
            "provider": "local",
            "model": "simulated",
            "usage": {
                **tokens,
                "totalTokens": sum(tokens.values()),
                "cost": {**cost, "total": sum(cost.values())},
            },
            "stopReason": "stop",
        }
        return self.add({"type": "message", "message": message | fields})

    @property
    def lines(self) -> list[str]:
        return [json.dumps(event, ensure_ascii=False, separators=(",", ":")) for event in self.events]


def write_files(folder: Path, sessions: Iterable[Session]) -> None:
    """As releases up to 2026.7 do. Of sessions with one key, all but the last were reset."""
    indexes: dict[Path, dict[str, Any]] = {}
    for session in sessions:
        place = folder / "agents" / session.key.split(":")[1] / "sessions"
        place.mkdir(parents=True, exist_ok=True)
        (place / f"{session.id}.jsonl").write_text("".join(f"{line}\n" for line in session.lines), "utf-8")
        family = indexes.setdefault(place, {}).get(session.key, {}).get("usageFamilySessionIds", [])
        if family:
            (place / f"{family[-1]}.jsonl").rename(
                place / f"{family[-1]}.jsonl.reset.{session.time:%Y-%m-%dT%H-%M-%S}Z"
            )
        indexes[place][session.key] = session.entry | {"usageFamilySessionIds": [*family, session.id]}
    for place, index in indexes.items():
        (place / "sessions.json").write_text(json.dumps(index), "utf-8")


def write_database(folder: Path, sessions: Iterable[Session]) -> None:
    """As release 2026.9 does, which compresses long events."""
    for session in sessions:
        path = folder / "agents" / session.key.split(":")[1] / "agent/openclaw-agent.sqlite"
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as database:
            database.executescript(f"PRAGMA synchronous = OFF; {SCHEMA}")
            insert(database, session)


def insert(database: sqlite3.Connection, session: Session) -> None:
    rows = (
        (
            session.id,
            seq,
            *((line, None) if len(line) < 1024 else (None, zstandard.compress(line.encode(), 1))),
        )
        for seq, line in enumerate(session.lines)
    )
    with database:
        database.execute("REPLACE INTO session_nodes VALUES (?, ?)", (session.key, json.dumps(session.entry)))
        database.execute("REPLACE INTO session_windows VALUES (?, ?)", (session.id, session.key))
        database.executemany("INSERT OR IGNORE INTO transcript_events VALUES (?, ?, ?, ?)", rows)
