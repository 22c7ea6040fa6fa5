"""Write `datasets/gateway`, a week of two bundled chats: `python -m scripts.make_audit_sample`.

The harness plays each chat with its recorded replies, and each turn is stored as release 2026.9.6 would.
"""

import json
import random
import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import harness
from benchmarks.stores import Session, write_database
from harness.runs.run import result_of

FOLDER = Path(__file__).parent.parent / "datasets/gateway"
MONDAY = datetime(2026, 9, 14, tzinfo=UTC)
FAMILY, ALLOTMENT = "120363000000000101@g.us", "120363000000000202@g.us"
CONFIG = {
    "meta": {"lastTouchedVersion": "2026.9.6"},
    "agents": {
        "defaults": {"silentReply": {"group": "allow"}},
        "entries": {
            "main": {
                "default": True,
                "identity": {"name": "Nova"},
                "groupChat": {"mentionPatterns": [r"\bnova\b"]},
            },
            "garden": {"identity": {"name": "Sage"}, "groupChat": {"mentionPatterns": [r"\bsage\b"]}},
        },
    },
    "bindings": [
        {"agentId": "garden", "match": {"channel": "whatsapp", "peer": {"kind": "group", "id": ALLOTMENT}}},
    ],
    "commands": {"ownerAllowFrom": ["+447700900011"]},
    "channels": {
        "whatsapp": {
            "allowFrom": ["+447700900011"],
            "groupPolicy": "open",
            "groups": {FAMILY: {"requireMention": False}, ALLOTMENT: {"requireMention": True}},
        }
    },
}
ANNOUNCEMENTS = ["(staying quiet)", "No reply needed.", "That's not meant for me, so I'll stay silent."]
SIZES = harness.CostModel(fixed_chars=61_000, turn_chars=420)


def week_of(name: str, first_day: datetime) -> harness.Dataset:
    chat, shift = harness.load_dataset(name), MONDAY - first_day
    in_group = [message for message in chat.records if message.chat in (FAMILY, ALLOTMENT) and message.time]
    moved = [replace(message, time=message.time + shift) for message in in_group]
    return chat.derive([message for message in moved if MONDAY <= message.time < MONDAY + timedelta(days=7)])


def session_for(chat: harness.Dataset, chance: random.Random) -> Session:
    run = harness.replay(chat, CONFIG, responder=harness.RecordedResponder(), cost_model=SIZES)
    record = result_of(run).record
    first = chat.records[0]
    session = Session(
        record.chats[first.place].session_key, MONDAY, subject=chat.header.groups[first.chat].subject
    )
    for turn in record.turns:
        message, usage = chat.records[turn.seq], turn.usage
        quoted = {"replyToId": message.quote.id or "sent"} if message.quote else {}
        sender = chat.header.lids.get(message.sender, message.sender)
        session.ask(
            record.bodies[turn.seq], sender, message.name, message.time, messageId=message.id, **quoted
        )
        size, output, luck = usage.estimated_input_tokens // usage.model_calls, turn.output, chance.random()
        if luck < 0.015 and not turn.leak:
            session.answer("", 0, stopReason="error", errorMessage="529 Overloaded")
            continue
        if luck > 0.97 and turn.reply is None and usage.model_calls == 1:
            output = chance.choice(ANNOUNCEMENTS)
        cached = usage.estimated_cached_tokens - size * (usage.model_calls - 1)
        for call in range(usage.model_calls):
            cached = size if call else max(cached, 0)
            session.answer(output, size - cached + chance.randrange(40), cached)
    return session


if __name__ == "__main__":
    chance = random.Random(5)
    weeks = [week_of("family", MONDAY), week_of("allotment", datetime(2026, 4, 13, tzinfo=UTC))]
    shutil.rmtree(FOLDER / "agents", ignore_errors=True)
    write_database(FOLDER, [session_for(week, chance) for week in weeks])
    (FOLDER / "openclaw.json").write_text(json.dumps(CONFIG, indent=2) + "\n", "utf-8")
