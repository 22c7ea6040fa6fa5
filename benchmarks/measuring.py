"""What every benchmark needs: a clock, the yardstick J, a process of its own, and a line to print."""

import json
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import harness

Figures = dict[str, float]


class Line(NamedTuple):
    what: str
    figure: float
    most: float | None = None
    least: float | None = None

    @property
    def holds(self) -> bool:
        return (self.most is None or self.figure <= self.most) and self.figure >= (self.least or 0)

    def __str__(self) -> str:
        bounds = {"at most": self.most, "at least": self.least}
        target = "".join(f"  {words} {bound:g}" for words, bound in bounds.items() if bound is not None)
        return f"{self.what:<60}{self.figure:8.2f}{target}{'' if self.holds else '  MISSED'}"


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = perf_counter()
        kept = work()  # so that freeing it isn't timed
        times.append(perf_counter() - start)
        del kept
    return min(times)


def yardstick(lines: Path) -> float:
    """J: the time for `json.loads` on each line."""

    def parse() -> None:
        with lines.open(encoding="utf-8") as file:
            for line in file:
                json.loads(line)

    return seconds(parse, 2)


def in_own_process(measure: Callable[..., Figures], *arguments: Any) -> Figures:
    """The figures of `measure`, and as `gigabytes` the peak memory of a process that did nothing else."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_with_peak_memory, measure, *arguments).result()


def best_of_two(measure: Callable[..., Figures], *arguments: Any) -> Figures:
    """As J is taken, but each time in a new process, so that nothing is cached."""
    first, second = (in_own_process(measure, *arguments) for _ in range(2))
    return {name: min(figure, second[name]) for name, figure in first.items()}


def _with_peak_memory(measure: Callable[..., Figures], *arguments: Any) -> Figures:
    for name in harness.__all__:
        getattr(harness, name)  # importing isn't part of any job
    figures = measure(*arguments)
    unit = 1 if sys.platform == "darwin" else 1024
    return figures | {"gigabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9}
