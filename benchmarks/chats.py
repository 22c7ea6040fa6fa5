"""A seeded chat of any size: 20 groups, 3% pings, every message distinct, and some text outside ASCII."""

import json
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

CONFIG = {
    "channels": {"whatsapp": {"groupPolicy": "open", "allowFrom": ["+15555550000"]}},
    "messages": {"groupChat": {"mentionPatterns": [r"\bnova\b", "^hey bot"]}},
}

_WORDS = (  # noqa: SIM905
    "the train leaves at nine who is bringing cake tomorrow I can drive if you want sounds good to me where "
    "did we park it last time maybe later thanks all see you there running late again what about and/or lunch"
).split()
_FOREIGN = ("mañana", "größer", "привет", "明天见", "🎉", "👍")
_GROUPS, _MEMBERS = 20, 12


def write_chat(path: Path, size: int) -> None:
    draw, time = random.Random(size), datetime(2022, 1, 1, tzinfo=UTC)
    latest: dict[int, list[str]] = {group: [] for group in range(_GROUPS)}
    with path.open("w", encoding="utf-8") as file:
        print(
            json.dumps({"dataset": {"version": 1, "bot": {"number": "+15555550123", "name": "Nova"}}}),
            file=file,
        )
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
                "chat": f"1203630000000000{group:02}@g.us",
                "sender": f"+1555556{group:02}{member:02}",
                "name": f"Member {member}",
                "text": " ".join(words),
                "addressed": is_ping != (draw.random() < 0.003),
            }
            if is_ping:
                line |= {"reply": f"Answer {seq}", "needs": latest[group][-draw.randint(1, 30) :][:1]}
            latest[group].append(line["id"])
            print(json.dumps(line, ensure_ascii=False), file=file)
