"""A visitor's table as a matrix with a label for each row. It never leaves their session."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import streamlit as st

from robustviz.audit.columns import read_numbers, why_not_measurement, why_not_numbers
from robustviz.records import Mask, Matrix, Vector
from robustviz.reports.analysis import reading_line
from robustviz.tables import Table, TableError
from robustviz.tables.writing import csv_chunks
from robustviz.ui.latest import Latest
from robustviz.ui.reading import show_reading
from robustviz.ui.take_away import download
from robustviz.ui.upload import Upload, choose_file, read_or_explain, show_refusal

MIN_ROWS, MAX_CELLS = 20, 10_000_000
# A column that lacks more of its cells than this would cost too many rows, so it starts left out.
MAX_GAPS = 0.2
# A number beyond this counts as a gap, like an infinity: its square could not be summed.
MAX_NUMBER = 1e100
LABEL_NAMES = ("label", "target", "class", "y")


@dataclass(frozen=True)
class OwnTable:
    table: Table
    used: Mask
    """The table's rows that have no gap. The other fields hold only these."""
    features: Matrix
    labels: pd.Series
    """Empty text if no column was chosen."""
    identity: Hashable
    """Changes with the file and with the choice of columns."""
    keep: Latest = field(default_factory=Latest)
    """The upload's, for results that hold these rows."""
    code: str = ""
    """Python lines that read the features into `X`, and any labels into `y`."""

    @property
    def label_texts(self) -> np.ndarray:
        """As objects: in an array of text, every row would be as wide as the longest label."""
        return self.labels.astype(str).to_numpy(object)

    def marked_csv(self, removed: Mask) -> bytes:
        """The table as it was typed, with what became of each row."""
        verdicts = np.full(len(self.used), "not used", object)
        verdicts[self.used] = np.where(removed, "removed", "kept")
        return b"".join(csv_chunks(self.table, added=pd.DataFrame({"verdict": verdicts})))

    def offer_verdicts(self, removed: Callable[[], Mask], help: str) -> None:
        download("Your rows, marked (CSV)", lambda: self.marked_csv(removed()), "marked.csv", help)


def own_table(key: str, role: str, about: str, optional: bool = False) -> OwnTable | None:
    """The uploader and the choice of columns; `role` names the one that labels the rows."""
    with st.sidebar.expander("Use your own table", expanded=bool(st.session_state.get(key))):
        upload = choose_file(key, help=f"{about} It is read in memory, and not stored or sent on.")
        choices = st.container()
    if upload is None:
        return None
    with st.container():
        table = read_or_explain(upload)
        with st.expander("How the file was read", expanded=table is None):
            show_reading(upload)
    if table is None:
        return None
    try:
        numbers = upload.keep("numbers", upload.reading_id, lambda: _numbers(table))
        names = list(table.frame)
        label = choices.selectbox(
            role,
            [*names, None] if optional else names,
            _likely_label(table, numbers, optional),
            format_func=lambda name: "(none)" if name is None else name,
            key=f"label_{key}_{upload.reading_id}",
            help=about,
        )
        left_out = choices.multiselect(
            "Columns to leave out",
            list(numbers),
            [name for name, cells in numbers.items() if _is_unfit(name, cells)],
            key=f"left_out_{key}_{upload.reading_id}",
            help="Text is always left out. IDs and columns with many gaps are, to begin with.",
        )
        columns = {name: cells for name, cells in numbers.items() if name not in (label, *left_out)}
        identity = upload.reading_id, label, *left_out
        own = _complete_rows(table, columns, label, identity, upload)
    except TableError as refusal:
        refuse(refusal)
        return None
    gaps = f"; {(~own.used).sum():,} rows with gaps are not" if not own.used.all() else ""
    choices.caption(f"{own.used.sum():,} rows and {len(columns):,} columns are used{gaps}.")
    return own


def refuse(cause: Exception | str) -> None:
    show_refusal(f"{cause} The example is shown instead.")


def _numbers(table: Table) -> dict[str, Vector]:
    if table.frame.size > MAX_CELLS:
        raise TableError(
            f"The table has {table.frame.size:,} cells, and this page takes {MAX_CELLS:,}. "
            "From Python there is no such limit."
        )
    return {
        str(name): read_numbers(column).cells
        for name, column in table.frame.items()
        if why_not_numbers(column, insist=False) is None
    }


def _is_unfit(name: str, cells: Vector) -> bool:
    gaps = np.isnan(cells)
    return gaps.mean() > MAX_GAPS or why_not_measurement(name, np.sort(cells[~gaps])) is not None


def _likely_label(table: Table, numbers: dict[str, Vector], optional: bool) -> int:
    """The position of a column with a telling name, or else of text that repeats."""
    names, frame = list(table.frame), table.frame
    named = [name for name in names if name.lower() in LABEL_NAMES]
    texts = [name for name in names if name not in numbers]
    repeating = [name for name in texts if 1 < frame[name].nunique() <= len(frame) / 4]
    if likely := named + repeating:
        return names.index(likely[0])
    return len(names) if optional else len(names) - 1


def _complete_rows(
    table: Table, columns: dict[str, Vector], label: str | None, identity: Hashable, upload: Upload
) -> OwnTable:
    if not columns:
        raise TableError("The table has no column of measurements to work on.")
    features = np.column_stack(list(columns.values()))
    used = np.abs(features).max(axis=1) < MAX_NUMBER
    if label is not None:
        used &= table.frame[label].notna().to_numpy()
    if used.sum() < MIN_ROWS:
        raise TableError(f"Only {used.sum()} rows have no gap, and at least {MIN_ROWS} are needed.")
    labels = pd.Series("", table.frame.index) if label is None else table.frame[label]
    code = _code(reading_line(table, upload.given), list(columns), label)
    return OwnTable(table, used, features[used], labels[used], identity, upload.keep, code)


def _code(reading: str, columns: list[str], label: str | None) -> str:
    lines = [
        *("import pandas as pd", "import robustviz as rv", "", reading),
        *[f"frame = frame.dropna(subset=[{label!r}])"] * (label is not None),
        f'X = frame[{columns!r}].apply(pd.to_numeric, errors="coerce")',
        f"used = (X.abs() < {MAX_NUMBER}).all(axis=1)",
        "X = X[used].to_numpy(float)",
        *[f"y = frame[{label!r}][used]"] * (label is not None),
    ]
    return "\n".join(lines)
