"""Time, peak memory and tables, for every benchmark."""

import subprocess
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from statistics import median
from time import perf_counter, sleep
from typing import TypeVar

import psutil

Result = TypeVar("Result")
MB = 1e6


def timed(job: Callable[[], Result], repeats: int = 1) -> tuple[Result, float]:
    """The job's result, and the median of its seconds."""
    seconds = []
    for _ in range(repeats):
        began = perf_counter()
        result = job()
        seconds.append(perf_counter() - began)
    return result, median(seconds)


def peak_mb(job: Callable[[], object]) -> float:
    """The most that the job holds at once in Python and NumPy. Tracing slows it: time it apart."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1] / MB
    finally:
        tracemalloc.stop()


def run_process(command: Sequence[str]) -> tuple[float, float]:
    """The seconds and the peak resident MB of a whole process.

    Memory is polled, because a child's `ru_maxrss` starts from its parent's.
    """
    began, peak = perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            sleep(0.005)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return perf_counter() - began, peak / MB


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, a row at a time as each is measured. Floats get three digits."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}"
    return str(value)
