"""robustviz reproduce"""

from concurrent.futures import BrokenExecutor
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

REFUSED, INTERRUPTED = 2, 130
FULL_REPEATS, QUICK_REPEATS = 5, 2


class Recipe(StrEnum):
    fast = "fast"
    published = "published"


def reproduce(
    table: Annotated[
        str | None,
        Argument(help="location, networks, elliptical, tails, joint, or 1 to 5. All if left out."),
    ] = None,
    quick: Annotated[
        bool, Option("--quick", help="Use 1/25 of the rows and 1/10 of the columns.")
    ] = False,
    repeats: Annotated[
        int | None,
        Option(min=1, max=1000, help=f"Seeds a cell: {FULL_REPEATS}, or {QUICK_REPEATS} if quick."),
    ] = None,
    recipe: Annotated[
        Recipe, Option(help="How the GANs train. published runs only their columns, slowly.")
    ] = Recipe.fast,
    row: Annotated[
        list[int] | None, Option(min=1, help="Only this row, from 1. Repeat it for several.")
    ] = None,
    estimator: Annotated[
        list[str] | None, Option(help="Only this estimator's columns. Repeat it for several.")
    ] = None,
    out: Annotated[
        Path, Option(help="The CSV that holds every fit, and from which a run resumes.")
    ] = Path("reproduced.csv"),
    fresh: Annotated[bool, Option("--fresh", help="Redo the fits that the CSV holds.")] = False,
    jobs: Annotated[int, Option(min=1, max=1024, help="Processes on this computer.")] = 1,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")
    ] = None,
) -> None:
    """Recompute the five tables of Zhu's talk, and print ours beside the published figures.

    Each fit is saved as it ends. After Ctrl-C the same command carries on.
    """
    from robustviz.cli import reproducing
    from robustviz.cli.cluster import ClusterError
    from robustviz.cli.output import OutputError
    from robustviz.studies.compare.results import ResultsError

    try:
        plan = reproducing.Plan(
            table,
            quick,
            repeats or (QUICK_REPEATS if quick else FULL_REPEATS),
            recipe.value,
            tuple(row or ()),
            tuple(estimator or ()),
        )
        outcomes = reproducing.run(plan, out, fresh, jobs, scheduler)
    except (reproducing.PlanError, ResultsError, OutputError, ClusterError) as refusal:
        typer.echo(str(refusal), err=True)
        raise typer.Exit(REFUSED) from None
    except (KeyboardInterrupt, BrokenExecutor) as stop:
        why = "Stopped" if isinstance(stop, KeyboardInterrupt) else "A process died"
        again = "The same command, without --fresh," if fresh else "The same command"
        typer.echo(f"{why}. The fits that ended are in {out}. {again} carries on.", err=True)
        raise typer.Exit(INTERRUPTED) from None
    reproducing.print_tables(plan, outcomes)
