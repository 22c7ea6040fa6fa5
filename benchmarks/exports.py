"""Time loading a large WhatsApp export, side by side with chat-miner."""

import importlib
import logging
import os
import random
import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import islice
from pathlib import Path

import harness
from benchmarks.jobs import seconds

LINES = 200_000
ROUNDS = 3
TARGET_RATIO = 3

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


def load_with_chat_miner(path: Path) -> object:
    parser = importlib.import_module("chatminer.chatparsers").WhatsAppParser(str(path))
    parser.parse_file()
    return parser


def main() -> bool:
    """Returns whether the target held."""
    os.environ["TQDM_DISABLE"] = "1"
    sys.path.append(str(_CHAT_MINER))
    importlib.import_module("chatminer.chatparsers")
    logging.getLogger("chatminer").setLevel(logging.ERROR)
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for phone in _STAMPS:
            path = Path(folder, f"{phone}.txt")
            path.write_text("".join(islice(export_lines(phone), LINES)), encoding="utf-8")
            ours = seconds(partial(harness.load_dataset, path), ROUNDS)
            theirs = seconds(partial(load_with_chat_miner, path), ROUNDS)
            ratios.append(theirs / ours)
            print(f"{phone}, {LINES:,} lines\n  harness     {ours:6.2f} s\n  chat-miner  {theirs:6.2f} s")
            print(f"  ratio       {ratios[-1]:6.1f}    (target: {TARGET_RATIO} or more)")
    return min(ratios) >= TARGET_RATIO


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
