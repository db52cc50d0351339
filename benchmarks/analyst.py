"""The analyst's file, timed through the package, the command line and the page.

    python -m benchmarks.analyst [ROWS]

The floor is a process that only reads the same file with pandas.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from compileall import compile_dir
from pathlib import Path
from time import perf_counter

import numpy as np
import pyarrow as pa
from playwright.sync_api import Page
from pyarrow import csv

from benchmarks.measure import MB, print_table, run_process
from benchmarks.serving import PROJECTOR, ROOT, chromium, served

COLUMNS, REPEATS, PATIENCE_MS = 20, 3, 300_000
# One row in this many has a slipped decimal point.
SLIP_EVERY = 1000
COMMAND = (sys.executable, "-c", "from robustviz.cli import app; app()")
SHOWS = """([selector, text]) =>
    [...document.querySelectorAll(selector)].some((each) => each.textContent.includes(text))"""
IDLE = '[data-test-script-state="notRunning"]'

Row = tuple[object, ...]


def write_table(path: Path, rows: int, decimals: int) -> Path:
    rng = np.random.default_rng(0)
    data = rng.normal(size=(rows, COLUMNS)) @ rng.normal(size=(COLUMNS, COLUMNS)) + 50
    data[::SLIP_EVERY, 3] *= 10
    csv.write_csv(
        pa.table({f"x{j}": cells for j, cells in enumerate(data.round(decimals).T)}), path
    )
    return path


def best_of(command: tuple[str, ...], repeats: int = REPEATS) -> tuple[float, float]:
    seconds, peaks = zip(*(run_process(command) for _ in range(repeats)), strict=True)
    return min(seconds), max(peaks)


def python(code: str, path: Path) -> tuple[str, ...]:
    return sys.executable, "-c", f"import sys; {code}(sys.argv[1])", str(path)


def processes(path: Path, rows: int) -> Iterator[Row]:
    commands = {
        "`pandas.read_csv`": python("import pandas; pandas.read_csv", path),
        "`rv.read_table`": python("import robustviz; robustviz.read_table", path),
        "`rv.scan`": python("import robustviz; robustviz.scan", path),
        "`robustviz scan --json`": (*COMMAND, "scan", str(path), "--json"),
        "`robustviz scan`": (*COMMAND, "scan", str(path)),
    }
    floor, array_mb = 0.0, rows * COLUMNS * 8 / MB
    for name, command in commands.items():
        seconds, peak = best_of(command)
        floor = floor or seconds
        yield name, seconds, seconds / floor, peak, peak / array_mb


def accuracy(path: Path, rows: int) -> str:
    printed = subprocess.run(
        [*COMMAND, "scan", str(path), "--json"], capture_output=True, check=True
    )
    found, slips = set(json.loads(printed.stdout)["outliers"]), set(range(0, rows, SLIP_EVERY))
    return f"{len(found & slips):,} of {len(slips):,} slips found, {len(found - slips)} other rows"


def exports(tenth: Path, whole: Path) -> Iterator[Row]:
    for option, name in (("--out", "a.csv"), ("--cleaned", "b.csv"), ("--report", "c.html")):
        (short, light), (long, heavy) = (
            best_of((*COMMAND, "scan", str(path), option, str(path.with_name(name))), repeats=1)
            for path in (tenth, whole)
        )
        yield f"`{option}`", short, long, long / short, light, heavy, heavy / light


def on_the_page(page: Page, path: Path, rows: int) -> Row:
    def wait_for(selector: str, text: str = "") -> None:
        # Playwright's own waits look as seldom as once a second.
        page.wait_for_function(SHOWS, arg=[selector, text], polling=20)

    def seconds_from(action: Callable[[], None], selector: str, text: str) -> float:
        wait_for(IDLE)
        began = perf_counter()
        action()
        wait_for(selector, text)
        return perf_counter() - began

    wait_for(".x2title")
    wait_for(IDLE)
    with page.expect_response(lambda response: "upload_file" in response.url):
        page.locator("input[type=file]").set_input_files(path)
    uploaded = perf_counter()
    wait_for(".st-key-verdict", f"{rows:,} rows")
    verdict = perf_counter() - uploaded
    wait_for(".x2title", "x3")
    charts = perf_counter() - uploaded

    page.get_by_role("combobox", name="Across").fill("x17")
    column = seconds_from(lambda: page.keyboard.press("Enter"), ".x2title", "x17")
    cells = seconds_from(page.get_by_role("tab", name="Cell map").click, ".ytick", "line")
    command, _ = best_of((*COMMAND, "scan", str(path)), repeats=2)
    return f"{rows:,}", verdict, verdict / command, charts, column, cells


def pages(files: dict[int, Path]) -> Iterator[Row]:
    with served() as server, chromium() as browser:
        for rows, path in files.items():
            with browser.new_context(viewport=PROJECTOR) as context:
                context.set_default_timeout(PATIENCE_MS)
                page = context.new_page()
                page.goto(f"{server.url}/your_data")
                yield on_the_page(page, path, rows)


def main(large: int = 1_000_000) -> None:
    small = 1000
    compile_dir(ROOT / "robustviz", quiet=1)  # as installing does, and has done for pandas
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = {n: write_table(folder / f"{n}.csv", n, 4) for n in (small, large // 10, large)}
        precise = write_table(folder / "precise.csv", large, 14)
        for rows, path in ((small, files[small]), (large, files[large]), (large, precise)):
            print_table(
                f"{rows:,} × {COLUMNS}, {path.stat().st_size / MB:,.1f} MB: {accuracy(path, rows)}",
                ["Whole process", "Seconds", "× pandas", "Peak MB", "× array"],
                processes(path, rows),
            )
        print_table(
            "Help",
            ["Command", "Seconds", "Peak MB"],
            [("`robustviz --help`", *best_of((*COMMAND, "--help")))],
        )
        print_table(
            f"A scan with one export, at {large // 10:,} and {large:,} rows",
            ["Export", "Seconds", "Seconds", "Growth", "Peak MB", "Peak MB", "Growth"],
            exports(files[large // 10], files[large]),
        )
        print_table(
            "Your data: seconds from the end of the upload, then from a click",
            ["Rows", "Verdict", "× command line", "Charts", "Another column", "Cell map"],
            pages({rows: files[rows] for rows in (small, large)}),
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
