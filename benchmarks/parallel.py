"""Time chat-days side by side against one by one, with a model server that is slow to answer."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import harness
from benchmarks.chats import Chats
from benchmarks.measuring import Line
from harness.responders.chat_model import ChatModelResponder
from tests.responders.chats import ALWAYS, days_of_chat
from tests.responders.server import MODEL, ModelServer

DAYS = 8
MESSAGES_A_DAY = 10
ANSWER_SECONDS = 0.1


def seconds_to_replay(url: str, parallel: int, messages_a_day: int = MESSAGES_A_DAY) -> float:
    chat = days_of_chat(DAYS, messages_a_day)
    with tempfile.TemporaryDirectory() as folder:
        responder = ChatModelResponder(MODEL, url, Path(folder, "answers.sqlite"))
        start = time.perf_counter()
        harness.replay(chat, ALWAYS, responder=responder, sample_days=DAYS, parallel=parallel, progress=False)
        return time.perf_counter() - start


def days_side_by_side(_: Chats) -> Iterator[Line]:
    with ModelServer(seconds=ANSWER_SECONDS) as server:
        seconds_to_replay(server.url, DAYS, messages_a_day=1)  # imports the SDK
        alone, together = seconds_to_replay(server.url, 1), seconds_to_replay(server.url, DAYS)
    yield Line(f"parallel={DAYS} against parallel=1, times as fast", alone / together, least=5)
