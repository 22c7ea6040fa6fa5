"""Print each ratio beside its target, and exit 1 if one is missed."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import exports, parallel
from benchmarks.chats import write_chat
from benchmarks.jobs import seconds

Line = tuple[str, float, float | None]  # what, its figure, and the most that it may be


def measure(job: str, chat: Path) -> dict[str, float]:
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.jobs", job, chat], stdout=subprocess.PIPE, check=True
    )
    return json.loads(done.stdout)


def at_scale(small: Path, large: Path) -> Iterator[Line]:
    loading = measure("load", large)
    yield "J at 1,000,000 messages, seconds", loading["J"], None
    yield "load_dataset, in J", loading["seconds"] / loading["J"], 4
    for job, most_time, most_memory in (("mention", 6, 1.5), ("always", 12, 2.5), ("report", None, None)):
        few, many = measure(job, small), measure(job, large)
        yield f"{job}: time, in J", many["seconds"] / many["J"], most_time
        yield f"{job}: peak memory, GB", many["gigabytes"], most_memory
        yield f"{job}: time for ten times the messages", many["seconds"] / few["seconds"], 12
        yield f"{job}: memory for ten times the messages", many["gigabytes"] / few["gigabytes"], 12
    yield "report at 100,000 messages, MB", few["megabytes"], 5


def while_tuning(chat: Path) -> Iterator[Line]:
    figures = measure("tuning", chat)
    yield "slowest pattern edit in the widget, in J", figures["edit"] / figures["J"], 4
    yield "going back to an earlier pattern, in J", figures["back"] / figures["J"], 0.2
    yield "compare_patterns with 20 candidates, in replays", figures["compare"] / figures["replay"], 10
    yield "sweep_history with 20 limits, in replays", figures["sweep"] / figures["replay"], 5


def start_up() -> Iterator[Line]:
    def time_of(*command: str | Path) -> float:
        return seconds(lambda: subprocess.run(command, capture_output=True, check=True), 7)

    ours = time_of(Path(sys.executable).with_name("harness"), "--help")
    yield "harness --help, in imports of pandas", ours / time_of(sys.executable, "-c", "import pandas"), 0.5


def main() -> int:
    held = []
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.jsonl"), Path(folder, "large.jsonl")
        write_chat(small, 100_000)
        write_chat(large, 1_000_000)
        for lines in (start_up(), while_tuning(small), at_scale(small, large)):
            for what, figure, most in lines:
                held.append(most is None or figure <= most)
                target = "" if most is None else f"at most {most:g}" + ("" if held[-1] else "  MISSED")
                print(f"{what:<52}{figure:8.2f}  {target}", flush=True)
    held += [parallel.main(), exports.main()]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
