"""Time loading large exports, side by side with chat-miner."""

import importlib
import json
import logging
import os
import random
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import islice
from pathlib import Path

import harness
from benchmarks.chats import Chats
from benchmarks.measuring import Line, seconds

MESSAGES = 200_000

_NAMES = ["Alex", "Sam", "Robin Lee", "María José", "+1 (202) 555-0142", "하늘"]
_WORDS = ["the", "hall", "is", "free", "at", "six", "bring", "chairs", "Nova", "mañana", "ok", "who", "👍"]
_STAMPS = {"Android": "%d/%m/%Y, %H:%M - ", "iOS": "[%m/%d/%y, %I:%M:%S\u202f%p] "}
_MEDIA = {"Android": "<Media omitted>", "iOS": "\u200eimage omitted"}
_CHAT_MINER = Path(__file__).parent.parent / ".tools/chat-miner"  # no dependency; `make bench` puts it here


def export_lines(phone: str, seed: int = 0) -> Iterator[str]:
    """An endless chat: 6% media, 3% taps, and 8% of messages with a second line."""
    chance = random.Random(seed)
    now = datetime(2021, 1, 1)
    while True:
        now += timedelta(seconds=chance.randrange(900))
        text = " ".join(chance.choices(_WORDS, k=chance.randint(1, 14)))
        body = chance.choices([text, _MEDIA[phone], f"@\u2068Nova\u2069 {text}"], weights=[91, 6, 3])[0]
        yield f"{now.strftime(_STAMPS[phone])}{chance.choice(_NAMES)}: {body}\n"
        if chance.random() < 0.08:
            yield f"{text}\n"


def telegram_export(size: int, seed: int = 0) -> dict[str, object]:
    """A supergroup as Telegram Desktop writes it: 6% photos, 10% formatted texts and 20% replies."""
    chance, now, entries = random.Random(seed), datetime(2023, 1, 1, tzinfo=UTC), []
    for number in range(1, size + 1):
        now += timedelta(seconds=chance.randrange(900))
        who, text = chance.randrange(len(_NAMES)), " ".join(chance.choices(_WORDS, k=chance.randint(1, 14)))
        entry = {
            "id": number,
            "type": "message",
            "date": f"{now:%Y-%m-%dT%H:%M:%S}",
            "date_unixtime": f"{now.timestamp():.0f}",
            "from": _NAMES[who],
            "from_id": f"user500000010{who}",
            "text": text,
            "text_entities": [{"type": "plain", "text": text}],
        }
        if chance.random() < 0.1:
            mention = {"type": "mention", "text": "@nova_bot"}
            entry |= {"text": [mention, text], "text_entities": [mention, *entry["text_entities"]]}
        if chance.random() < 0.2:
            entry["reply_to_message_id"] = max(1, number - chance.randint(1, 20))
        if chance.random() < 0.06:
            entry |= {"photo": "(File not included.)", "width": 800, "height": 600}
        entries.append(entry)
    return {"name": "Hall", "type": "private_supergroup", "id": 1000000007, "messages": entries}


def against_chat_miner(chats: Chats) -> Iterator[Line]:
    size = min(MESSAGES, 2 * chats.small)
    for phone in _STAMPS:
        path = chats.folder / f"{phone}.txt"
        path.write_text("".join(islice(export_lines(phone), size)), encoding="utf-8")
        ratio = _times_faster(path, "WhatsAppParser", rounds=1)
        yield Line(f"{phone} export of {size:,} lines, times faster than chat-miner", ratio, least=3)
    path = chats.folder / "result.json"
    path.write_text(json.dumps(telegram_export(size), ensure_ascii=False, indent=1), encoding="utf-8")
    ratio = _times_faster(path, "TelegramJsonParser", rounds=3)
    yield Line(f"Telegram export of {size:,}, times faster than chat-miner", ratio, least=1)


def _times_faster(path: Path, parser_name: str, rounds: int) -> float:
    os.environ["TQDM_DISABLE"] = "1"
    sys.path.append(str(_CHAT_MINER))
    parsers = importlib.import_module("chatminer.chatparsers")
    logging.getLogger("chatminer").setLevel(logging.ERROR)

    def with_chat_miner() -> object:
        parser = getattr(parsers, parser_name)(str(path))
        parser.parse_file()
        return parser

    return seconds(with_chat_miner, rounds) / seconds(partial(harness.load_dataset, path), rounds)
