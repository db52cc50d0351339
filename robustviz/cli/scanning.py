"""The work of `robustviz scan`: read, scan, and write the files that were asked for."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from robustviz.audit import scan
from robustviz.audit.summary import WORST_ROWS
from robustviz.cli import findings
from robustviz.cli.output import OutputError, check_outputs, write_whole
from robustviz.reports.analysis import Analysis
from robustviz.reports.downloads import cleaned_csv, marked_csv
from robustviz.tables import ReadOptions, load_table

NOT_CSV = (".xlsx", ".xls", ".parquet", ".json", ".gz", ".zip")


class Outputs(NamedTuple):
    marked: Path | None
    cleaned: Path | None
    report: Path | None


def run(
    file: Path,
    options: ReadOptions,
    columns: list[str] | None,
    by: str | None,
    sensitivity: float,
    outputs: Outputs,
    as_json: bool,
) -> findings.Printout:
    from_pipe = str(file) == "-"
    check_outputs(Path("/dev/stdin") if from_pipe else file.expanduser(), filter(None, outputs))
    for path in filter(None, (outputs.marked, outputs.cleaned)):
        if path.suffix.lower() in NOT_CSV:
            raise OutputError(f"Tables are written as CSV, so {path} should end in .csv or .tsv.")
    with progress("Reading"):
        table = load_table(sys.stdin.buffer if from_pipe else file, options, as_typed=any(outputs))
    pa.default_memory_pool().release_unused()
    with progress("Scanning"):
        audit = scan(table.frame, columns, by, sensitivity)
    analysis = Analysis(table, audit, options, tuple(columns) if columns else None)
    with progress("Writing"):
        write_whole(_contents(analysis, outputs))
    if as_json:
        lines, read_as = table.lines[audit.outliers].tolist(), asdict(table.options)
        return findings.as_json(audit, analysis.notes, outlier_lines=lines, read_as=read_as)
    worst = audit.worst_first[:WORST_ROWS]
    reasons = audit.reasons[worst].tolist() if len(worst) else []
    return findings.as_text(audit, analysis.notes, analysis.row_names(worst), reasons)


def _contents(analysis: Analysis, outputs: Outputs) -> dict[Path, Iterable[bytes]]:
    contents: dict[Path, Iterable[bytes]] = {}
    for path, as_csv in ((outputs.marked, marked_csv), (outputs.cleaned, cleaned_csv)):
        if path:
            contents[path] = as_csv(analysis, "\t" if path.suffix.lower() == ".tsv" else None)
    if outputs.report:
        from robustviz.reports.analyst import html_report  # Plotly is slow to import

        contents[outputs.report] = [html_report(analysis).encode(errors="replace")]
    return contents


def progress(message: str) -> AbstractContextManager[object]:
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.console import Console

    return Console(stderr=True).status(message)
