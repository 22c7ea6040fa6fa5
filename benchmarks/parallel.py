"""Time chat-days side by side against one by one, with a model server that is slow to answer.

python -m benchmarks.parallel
"""

import sys
import tempfile
import time
from pathlib import Path

import harness
from harness.responders.chat_model import ChatModelResponder
from tests.responders.chats import ALWAYS, days_of_chat
from tests.responders.server import MODEL, ModelServer

DAYS = 8
MESSAGES_A_DAY = 10
ANSWER_SECONDS = 0.1
TARGET_RATIO = 5


def seconds_to_replay(url: str, parallel: int, messages_a_day: int = MESSAGES_A_DAY) -> float:
    chat = days_of_chat(DAYS, messages_a_day)
    with tempfile.TemporaryDirectory() as folder:
        responder = ChatModelResponder(MODEL, url, Path(folder, "answers.sqlite"))
        start = time.perf_counter()
        harness.replay(chat, ALWAYS, responder=responder, sample_days=DAYS, parallel=parallel, progress=False)
        return time.perf_counter() - start


def main() -> bool:
    """Returns whether the target held."""
    with ModelServer(seconds=ANSWER_SECONDS) as server:
        seconds_to_replay(server.url, DAYS, messages_a_day=1)  # imports the SDK
        alone, together = seconds_to_replay(server.url, 1), seconds_to_replay(server.url, DAYS)
    print(f"{DAYS} chat-days of {MESSAGES_A_DAY} messages, {ANSWER_SECONDS * 1000:.0f} ms an answer")
    print(f"  parallel=1  {alone:6.2f} s\n  parallel={DAYS}  {together:6.2f} s")
    print(f"  ratio       {alone / together:6.1f}    (target: {TARGET_RATIO} or more)")
    return alone / together >= TARGET_RATIO


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
