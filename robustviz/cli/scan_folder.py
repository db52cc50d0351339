"""The work of `robustviz scan` on a folder of Parquet files, which a Dask cluster does."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from robustviz.audit import scan
from robustviz.cli import findings
from robustviz.cli.cluster import connected, local_cluster
from robustviz.cli.folder_output import check_folders, drafted, write_part
from robustviz.cli.output import OutputError
from robustviz.cli.scanning import Outputs, progress
from robustviz.reports.analysis import MOST_LABELS, columns_note, labelled
from robustviz.tables import ReadOptions, TableError
from robustviz.tables.folder import Folder, open_folder

if TYPE_CHECKING:
    from dask.dataframe import DataFrame

    from robustviz.audit.partitioned import PartitionedAudit

# The JSON object is built in one process, so it lists no more flagged rows than this.
MOST_LISTED = 1_000_000


def run(
    source: Path,
    options: ReadOptions,
    columns: list[str] | None,
    by: str | None,
    sensitivity: float,
    outputs: Outputs,
    as_json: bool,
    scheduler: str | None,
) -> findings.Printout:
    if options != ReadOptions():
        raise TableError("Parquet files need no reading option, such as --separator or --sheet.")
    if outputs.report:
        raise OutputError("--report draws a table that is in memory. On a cluster, use --out.")
    folder = open_folder(source := source.expanduser())
    paths = [outputs.marked, outputs.cleaned]
    check_folders(source, [file.path for file in folder.files], list(filter(None, paths)))

    with ExitStack() as stack:  # the workers stop before a failed draft is removed
        marked, cleaned = (path and stack.enter_context(drafted(path)) for path in paths)
        stack.enter_context(progress("Scanning"))
        stack.enter_context(
            local_cluster(len(folder.pieces)) if scheduler is None else connected(scheduler)
        )
        audit = scan(_as_dask_frame(folder), columns, by, sensitivity)
        for draft, rows in ((marked, audit.to_frame), (cleaned, audit.without_outliers)):
            if draft:
                _write(rows(), draft, with_index=bool(folder.read.index))
        notes = [*folder.notes, columns_note(audit), *audit.notes]
        if as_json:
            return _as_json(folder, audit, notes)
        return findings.as_text(audit, notes, *_worst(folder, audit))


def _as_dask_frame(folder: Folder) -> "DataFrame":
    import dask
    import dask.dataframe as dd

    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_map(folder.read, folder.pieces, meta=folder.read(()), enforce_metadata=False)


def _write(frame: "DataFrame", draft: Path, with_index: bool) -> None:
    from dask.delayed import delayed

    from robustviz.audit.partitioned.partitions import compute

    parts = enumerate(frame.to_delayed())
    compute(delayed(write_part)(part, draft, number, with_index) for number, part in parts)


def _worst(folder: Folder, audit: "PartitionedAudit") -> tuple[list[str], list[str]]:
    worst = audit.worst
    names = [f"{file} row {row}" for file, row in folder.places(worst.index.to_numpy())]
    labels = worst[audit.label_columns[:MOST_LABELS]].astype("str").fillna("")
    return labelled(names, labels), worst.iloc[:, -1].tolist()


def _as_json(folder: Folder, audit: "PartitionedAudit", notes: list[str]) -> findings.Printout:
    if audit.outlier_count + sum(audit.group_sizes) > MOST_LISTED:
        notes = [*notes, f"Over {MOST_LISTED:,} rows are flagged: only --out lists them."]
        return findings.as_json(audit, notes, False, outlier_files=None, outlier_lines=None)
    places = folder.places(audit.outliers)
    files, lines = [file for file, _ in places], [row for _, row in places]
    return findings.as_json(audit, notes, outlier_files=files, outlier_lines=lines)
