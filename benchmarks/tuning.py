"""How long `tune` keeps a person waiting, on a chat with nicknames, slips and many rare words."""

import json
import random
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from time import perf_counter
from typing import Any

import harness
from benchmarks.chats import CONFIG, Chats
from benchmarks.measuring import Figures, Line, in_own_process, yardstick

_CALLS = ("Nova,", "Nova,", "novi", "hey nova", "nvoa", "Jarvis,", "bot,", "!ask")


def questions(chats: Chats) -> Iterator[Line]:
    path = chats.folder / "tuning.jsonl"
    with (
        chats.get(chats.small).path.open(encoding="utf-8") as plain,
        path.open("w", encoding="utf-8") as file,
    ):
        draw = random.Random(0)
        for line in map(json.loads, plain):
            print(json.dumps(_varied(line, draw) if "text" in line else line, ensure_ascii=False), file=file)
    took, j = in_own_process(_tune, path), yardstick(path)
    yield Line("the first question, in J", took["first"] / j, 10)
    yield Line(f"the slowest of {took['questions'] - 1:.0f} later ones, in J", took["later"] / j, 0.2)
    yield Line("the outcome, in J", took["outcome"] / j)


def _varied(line: dict[str, Any], draw: random.Random) -> dict[str, Any]:
    text = line["text"]
    if text.startswith("Nova,"):
        text = text.replace("Nova,", draw.choice(_CALLS))
    elif draw.random() < 0.01:
        text += draw.choice((" nova", " renovation"))
    elif draw.random() < 0.1:  # someone who never writes is spoken to
        text = f"zork{int(draw.paretovariate(0.3)) % 5000}, {text}"
    return line | {"text": text}


def _tune(path: Path) -> Figures:
    dataset = harness.load_dataset(path)
    times = [perf_counter()]

    def judge(question: Any) -> bool | None:
        times.append(perf_counter())
        return dataset.records[question.seq].addressed

    harness.tune(dataset, CONFIG, judge, path=path.with_suffix(".tuning.json"))
    first, *later, outcome = (end - start for start, end in pairwise([*times, perf_counter()]))
    return {"first": first, "later": max(later), "outcome": outcome, "questions": len(times) - 1}
