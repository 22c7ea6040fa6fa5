"""A seeded chat of any size: 20 groups, 3% pings, every message distinct, and some text outside ASCII."""

import json
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.measuring import yardstick

_WORDS = (  # noqa: SIM905
    "the train leaves at nine who is bringing cake tomorrow I can drive if you want sounds good to me where "
    "did we park it last time maybe later thanks all see you there running late again what about and/or lunch"
).split()
_FOREIGN = ("mañana", "größer", "привет", "明天见", "🎉", "👍")
_GROUPS, _MEMBERS = 20, 12

_OWNER = 99
# How each channel writes the id of a group, and of a person
_IDS = {
    "whatsapp": ("1203630000000000{:02}@g.us", "+1555556{:04}"),
    "telegram": ("-10010000000{:02}", "500000{:04}"),
    "discord": ("2000000000000000{:02}", "30000000000000{:04}"),
    "slack": ("C02000000{:02}", "U030000{:04}"),
    "imessage": ("1{:02}", "+1555556{:04}"),
}
CHANNELS = tuple(_IDS)


def config_for(channel: str) -> dict[str, Any]:
    return {
        "channels": {channel: {"groupPolicy": "open", "allowFrom": [_IDS[channel][1].format(_OWNER)]}},
        "messages": {"groupChat": {"mentionPatterns": [r"\bnova\b", "^hey bot"]}},
    }


CONFIG = config_for("whatsapp")


class Chat(NamedTuple):
    path: Path
    j: float  # seconds


class Chats:
    """Writes each chat when a job first asks for it. `large` and `small` are numbers of messages."""

    def __init__(self, folder: Path, large: int) -> None:
        self.folder, self.large, self.small = folder, large, large // 10
        self._written: dict[Path, Chat] = {}

    def get(self, size: int, channel: str = "whatsapp", *, fully_labelled: bool = False) -> Chat:
        path = self.folder / f"{channel}-{size}{'-labelled' * fully_labelled}.jsonl"
        if path not in self._written:
            write_chat(path, size, channel, fully_labelled=fully_labelled)
            self._written[path] = Chat(path, yardstick(path))
        return self._written[path]


def write_chat(path: Path, size: int, channel: str = "whatsapp", *, fully_labelled: bool = False) -> None:
    """Every message has `addressed`. In a fully labelled chat, every one has `should_reply` too."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    with path.open("w", encoding="utf-8") as file:
        print(encode({"dataset": _header(channel)}), file=file)
        for line in _messages(size, channel):
            print(encode(line | {"should_reply": line["addressed"]} if fully_labelled else line), file=file)


def _header(channel: str) -> dict[str, Any]:
    if channel == "whatsapp":
        return {"version": 1, "bot": {"number": "+15555550123", "name": "Nova"}}
    group_id, person_id = _IDS[channel]
    group = {"guild": "100000000000000001"} if channel == "discord" else {}
    return {
        "channel": channel,
        "bot": {"id": person_id.format(9999), "username": "nova_bot", "name": "Nova"},
        "groups": {group_id.format(number): group for number in range(_GROUPS)},
    }


def _messages(size: int, channel: str) -> Iterator[dict[str, Any]]:
    draw, time = random.Random(size), datetime(2022, 1, 1, tzinfo=UTC)
    group_id, person_id = _IDS[channel]
    latest: dict[int, list[str]] = {group: [] for group in range(_GROUPS)}
    for seq in range(size):
        group, member, is_ping = draw.randrange(_GROUPS), draw.randrange(_MEMBERS), draw.random() < 0.03
        words = [*draw.choices(_WORDS, k=draw.randint(3, 14)), f"#{seq}"]
        if draw.random() < 0.1:
            words.append(draw.choice(_FOREIGN))
        if is_ping:
            words.insert(0, "Nova,")
        time += timedelta(seconds=draw.randrange(120))
        line = {
            "id": f"m{seq}",
            "time": time.isoformat(),
            "chat": group_id.format(group),
            "sender": person_id.format(100 * group + member),
            "name": f"Member {member}",
            "text": " ".join(words),
            "addressed": is_ping != (draw.random() < 0.003),
        }
        if is_ping:
            line |= {"reply": f"Answer {seq}", "needs": latest[group][-draw.randint(1, 30) :][:1]}
        latest[group].append(f"m{seq}")
        yield line
