"""Time loading a large WhatsApp export, side by side with chat-miner.

python benchmarks/exports.py
"""

import gc
import importlib
import logging
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

from harness.chats.whatsapp import read_export

LINES = 200_000
ROUNDS = 3
TARGET_RATIO = 3

_NAMES = ["Alex", "Sam", "Robin Lee", "María José", "+1 (202) 555-0142", "하늘"]
_WORDS = ["the", "hall", "is", "free", "at", "six", "bring", "chairs", "Nova", "mañana", "ok", "who", "👍"]
_STAMPS = {"Android": "%d/%m/%Y, %H:%M - ", "iOS": "[%m/%d/%y, %I:%M:%S\u202f%p] "}
_MEDIA = {"Android": "<Media omitted>", "iOS": "\u200eimage omitted"}
_INSTALL = (
    "chat-miner is not installed. It is no dependency, so keep it in a folder of its own:\n"
    "    pip install --target /tmp/chat-miner chat-miner\n"
    "    PYTHONPATH=/tmp/chat-miner python benchmarks/exports.py"
)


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


def load_with_harness(path: Path) -> int:
    gc.disable()  # as `load_dataset` does
    try:
        return len(read_export(path).records)
    finally:
        gc.enable()


def load_with_chat_miner(path: Path) -> int:
    parser = importlib.import_module("chatminer.chatparsers").WhatsAppParser(str(path))
    parser.parse_file()
    return len(parser.parsed_messages._parsed_messages)


def best_time(load: Callable[[Path], int], path: Path) -> tuple[float, int]:
    """The seconds that the quickest round took, and the number of messages."""
    seconds = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        count = load(path)
        seconds.append(time.perf_counter() - start)
    return min(seconds), count


def has_chat_miner() -> bool:
    os.environ["TQDM_DISABLE"] = "1"
    try:
        importlib.import_module("chatminer.chatparsers")
    except ImportError:
        return False
    logging.getLogger("chatminer").setLevel(logging.ERROR)
    return True


def main() -> bool:
    """Whether the target held, as far as it could be measured."""
    compare = has_chat_miner()
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for phone in _STAMPS:
            path = Path(folder, f"{phone}.txt")
            path.write_text("".join(islice(export_lines(phone), LINES)), encoding="utf-8")
            ours, count = best_time(load_with_harness, path)
            print(f"{phone}, {LINES:,} lines\n  harness     {ours:6.2f} s  {count:,} messages")
            if compare:
                theirs, count = best_time(load_with_chat_miner, path)
                ratios.append(theirs / ours)
                print(f"  chat-miner  {theirs:6.2f} s  {count:,} messages")
                print(f"  ratio       {ratios[-1]:6.1f}    (target: {TARGET_RATIO} or more)")
    if not compare:
        print(_INSTALL)
    return all(ratio >= TARGET_RATIO for ratio in ratios)


if __name__ == "__main__":
    sys.exit(not main())
