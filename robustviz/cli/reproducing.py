"""The work of `robustviz reproduce`: choose the cells, run what is missing, and print."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from joblib import parallel_config
from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from threadpoolctl import threadpool_limits

from robustviz.cli.cluster import connected
from robustviz.cli.output import OutputError, write_whole
from robustviz.studies.compare.published import TABLES, Cell, cells_of, trials_of
from robustviz.studies.compare.results import Origin, outcomes_of, read_results, to_csv
from robustviz.studies.compare.summary import repeated, summarise
from robustviz.studies.compare.trials import Outcome, Outcomes, Trial, label_of, run_trials

UNWRAPPED = 200  # columns, where the output is not a terminal


class PlanError(ValueError):
    """The options choose nothing to run. The message names the cause, on one line."""


@dataclass(frozen=True)
class Plan:
    table: str | None
    quick: bool
    repeats: int
    recipe: str
    rows: tuple[int, ...]
    estimators: tuple[str, ...]

    @cached_property
    def cells(self) -> list[Cell]:
        names = {str(number): name for number, name in enumerate(TABLES, start=1)}
        tables = list(TABLES) if self.table is None else [names.get(self.table, self.table)]
        _check("table", tables, TABLES)
        cells = [cell for table in tables for cell in cells_of(table, self.recipe)]
        _check("row", self.rows, (cell.row for cell in cells))
        cells = [cell for cell in cells if not self.rows or cell.row in self.rows]
        _check("estimator", self.estimators, (cell.trial.estimator for cell in cells))
        cells = [c for c in cells if not self.estimators or c.trial.estimator in self.estimators]
        return [cell.quick() for cell in cells] if self.quick else cells

    @property
    def command(self) -> str:
        words = ["robustviz reproduce", self.table, self.quick and "--quick"]
        words += [f"--repeats {self.repeats}", self.recipe != "fast" and f"--recipe {self.recipe}"]
        words += [f"--row {row}" for row in self.rows]
        words += [f"--estimator {name}" for name in self.estimators]
        return " ".join(str(word) for word in words if word)


def run(plan: Plan, out: Path, fresh: bool, jobs: int, scheduler: str | None) -> Outcomes:
    trials, origin = trials_of(plan.cells, plan.repeats), Origin.here(plan.command)
    if out.exists() and not out.is_file():
        raise OutputError(f"{out} is not an ordinary file.")
    # Only fits that this very code made count as done. A failure may have been the machine's.
    results = {
        trial: (outcome, made)
        for trial, (outcome, made) in read_results(out).items()
        if made.code == origin.code and not fresh and not outcome.failed
    }
    missing = [trial for trial in trials if trial not in results]
    if resumed := len(trials) - len(missing):
        print(f"{resumed} of {len(trials)} fits are in {out} already.", file=sys.stderr)
    if not missing:
        return outcomes_of(results)
    if scheduler is not None:
        origin = Origin(origin.command, "Dask cluster", origin.code)
    place = parallel_config(n_jobs=jobs) if scheduler is None else connected(scheduler)
    with place, threadpool_limits(1):
        _save(out, {})  # a file that cannot be written is refused before the work, not after it
        with closing(run_trials(missing)) as ended:
            for trial, outcome in _with_progress(ended, resumed, len(trials)):
                results[trial] = outcome, origin
                _save(out, {trial: results[trial]})
    return outcomes_of(results)


def print_tables(plan: Plan, outcomes: Outcomes) -> None:
    console = Console(width=None if sys.stdout.isatty() else UNWRAPPED, markup=False)
    for name in dict.fromkeys(cell.table for cell in plan.cells):
        table = Table(
            "Row", "Estimator", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True
        )
        for heading in ("Published (sd)", "Ours (sd)", "CPU s"):
            table.add_column(heading, justify="right", no_wrap=True)
        table.add_column("" if plan.quick else "Verdict")
        row = 0
        for cell in (cell for cell in plan.cells if cell.table == name):
            if cell.row != row:
                table.add_section()
            label, row = "" if cell.row == row else f"{cell.row}. {cell.row_label}", cell.row
            table.add_row(label, cell.column, *_figures(cell, plan, outcomes))
        console.print(f"{TABLES[name]['title']}. {TABLES[name]['about']}", table)
    console.print(
        f"Ours: the mean over seeds 0 to {plan.repeats - 1}, with the GANs on the "
        f"{plan.recipe} recipe. Published: the mean of 10 repeats. "
        + (
            "This quick run has 1/25 of the rows and 1/10 of the columns, so its errors are not "
            "comparable with the published ones."
            if plan.quick
            else "Ours is lower or higher if the two are over two standard errors apart."
        )
    )


def _figures(cell: Cell, plan: Plan, outcomes: Outcomes) -> tuple[str, str, str, str]:
    ours = summarise(repeated(cell.trial, plan.repeats), outcomes, cell.measure)
    published = cell.published.text if cell.published else ""
    if not ours.errors:
        return published, "", "", ours.notes[0]
    remark = "" if plan.quick else cell.verdict(ours)
    if ours.notes:
        remark += f" ({len(ours.notes)} of {plan.repeats} {ours.notes[0]})"
    return published, ours.text, f"{ours.seconds:.2f}", remark


def _check(kind: str, chosen: Iterable[object], known: Iterable[object]) -> None:
    known = list(dict.fromkeys(known))
    for each in chosen:
        if each not in known:
            raise PlanError(
                f"There is no {kind} {each!r} here. Choose from {', '.join(map(str, known))}."
            )


def _save(out: Path, new: dict[Trial, tuple[Outcome, Origin]]) -> None:
    """Read again, so that what another run has added meanwhile stays."""
    write_whole({out: [to_csv(read_results(out) | new).encode()]})


def _with_progress(
    ended: Iterable[tuple[Trial, Outcome]], done: int, total: int
) -> Iterator[tuple[Trial, Outcome]]:
    """A bar on a terminal, and otherwise a line a fit."""
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Fitting", total=total, completed=done)
        for count, (trial, outcome) in enumerate(ended, start=done + 1):
            yield trial, outcome
            bar.advance(task)
            if not console.is_terminal:
                result = outcome.note or f"{outcome.seconds:.2f} s"
                print(f"{count}/{total} {label_of(trial.estimator)}: {result}", file=sys.stderr)
