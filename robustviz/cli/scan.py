"""robustviz scan"""

import atexit
import gc
import os
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

REFUSED = 2


def scan(
    file: Annotated[
        Path,
        Argument(
            help="A CSV, TSV, Excel or Parquet file, a folder of Parquet files, "
            "or - for standard input.",
            readable=False,
        ),
    ],
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    out: Annotated[
        Path | None, Option(help="Write the table with verdict, score and reason, as CSV.")
    ] = None,
    cleaned: Annotated[
        Path | None, Option(help="Write the table without its outliers, as CSV. Groups stay.")
    ] = None,
    report: Annotated[Path | None, Option(help="Write a self-contained HTML report.")] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="<str>", help="Scan only this column. Repeat it for several."),
    ] = None,
    by: Annotated[str | None, Option(help="Judge each row within this category column.")] = None,
    sensitivity: Annotated[float, Option(help="Above 1 flags more rows, below 1 fewer.")] = 1.0,
    separator: Annotated[
        str | None, Option(help="comma, semicolon, tab, bar, space, or the character itself.")
    ] = None,
    decimal: Annotated[str | None, Option(help="The decimal mark: point or comma.")] = None,
    header_line: Annotated[
        int | None, Option(help="The line with the column names; 0 if there is none.")
    ] = None,
    encoding: Annotated[str | None, Option(help="The text encoding, such as cp1251.")] = None,
    sheet: Annotated[str | None, Option(help="The name of a workbook's sheet.")] = None,
    scheduler: Annotated[
        str | None,
        Option(
            metavar="ADDRESS",
            help="Scan Parquet files on this Dask cluster. By default a folder gets a local one.",
        ),
    ] = None,
) -> None:
    """Find the wrong rows of a table, and say why.

    Whatever is not given is worked out from the file. The exit status is 0 after a scan,
    whatever it found, and 2 if the input is refused. For a folder, --out and --cleaned write
    folders of Parquet files.
    """
    # The scan has its own threads. BLAS's, which start when NumPy loads, would only hinder them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from robustviz.cli import findings, scanning
    from robustviz.cli.cluster import ClusterError
    from robustviz.cli.output import OutputError
    from robustviz.tables import ReadOptions, TableError
    from robustviz.tables.records import DECIMAL_MARKS, SEPARATORS

    atexit.register(gc.freeze)  # Python's last search for garbage takes a tenth of a second
    try:
        options = ReadOptions(
            separator and (SEPARATORS | {r"\t": "\t"}).get(separator, separator),
            decimal and DECIMAL_MARKS.get(decimal, decimal),
            header_line,
            encoding,
            sheet,
        )
        outputs = scanning.Outputs(out, cleaned, report)
        request = file, options, column, by, sensitivity, outputs, as_json
        if scheduler is None and not os.path.isdir(file.expanduser()):  # noqa: PTH112 (never raises)
            printout = scanning.run(*request)
        else:
            from robustviz.cli import scan_folder

            printout = scan_folder.run(*request, scheduler)
    except (TableError, OutputError, ClusterError) as refusal:
        findings.say(str(refusal), err=True)
        raise typer.Exit(REFUSED) from None
    except MemoryError:
        findings.say("The table does not fit in this computer's memory.", err=True)
        raise typer.Exit(REFUSED) from None
    printout.show()
