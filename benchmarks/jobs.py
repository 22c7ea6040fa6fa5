"""The measurements. Each runs in a process of its own, so that its peak memory is its own."""

import json
import resource
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import harness
from benchmarks.chats import CONFIG

CANDIDATES = [
    *(rf"\b{name}\b" for name in ("nova", "novi", "nvoa", "bot", "assistant")),
    *("nova", "@?nova", "^nova", "^@?nova", "nova,", "nova$", "n[o0]va", "nov[ai]", r"\bnov\w+"),
    *(r"\b(nova|novi)\b", "^(hey |)nova", r"nova.*\?", "^!", r"(^|\s)nova", r"^\w{4},"),
]
LIMITS = [0, 1, 2, 3, 5, 8, 10, 15, 20, 25, 30, 40, 50, 60, 75, 100, 125, 150, 175, 200]


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = perf_counter()
        kept = work()  # so that freeing it isn't timed
        times.append(perf_counter() - start)
        del kept
    return min(times)


def yardstick(chat: Path) -> float:
    """J: the time for `json.loads` on each line."""

    def parse() -> None:
        with chat.open(encoding="utf-8") as file:
            for line in file:
                json.loads(line)

    return seconds(parse, 2)


def load(chat: Path) -> dict[str, float]:
    return {"seconds": seconds(lambda: harness.load_dataset(chat))}


def mention(chat: Path) -> dict[str, float]:
    dataset = harness.load_dataset(chat)
    return {"seconds": seconds(lambda: harness.replay(dataset, CONFIG))}


def always(chat: Path) -> dict[str, float]:
    dataset, config = harness.load_dataset(chat), harness.load_config(CONFIG).replace(activation="always")
    return {
        "seconds": seconds(lambda: harness.replay(dataset, config, responder=harness.RecordedResponder()))
    }


def report(chat: Path) -> dict[str, float]:
    dataset, page = harness.load_dataset(chat), chat.with_suffix(".html")
    return {
        "seconds": seconds(lambda: harness.write_report(dataset, CONFIG, page)),
        "megabytes": page.stat().st_size / 1e6,
    }


def tuning(chat: Path) -> dict[str, float]:
    dataset = harness.load_dataset(chat)
    lab = harness.widgets.PatternLab(dataset, CONFIG)

    def type_in(pattern: str) -> float:
        return seconds(lambda: setattr(lab.patterns, "value", pattern))

    return {
        "edit": max(map(type_in, CANDIDATES[:8])),
        "back": type_in(CANDIDATES[0]),
        "replay": seconds(lambda: harness.replay(dataset, CONFIG), 3),
        "compare": seconds(lambda: harness.compare_patterns(dataset, CONFIG, CANDIDATES), 2),
        "sweep": seconds(lambda: harness.sweep_history(dataset, CONFIG, LIMITS), 2),
    }


if __name__ == "__main__":
    job, path = globals()[sys.argv[1]], Path(sys.argv[2])
    for name in harness.__all__:
        getattr(harness, name)  # importing isn't part of any job
    figures = {"J": yardstick(path), **job(path)}
    unit = 1 if sys.platform == "darwin" else 1024
    print(
        json.dumps(figures | {"gigabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9})
    )
