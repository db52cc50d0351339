"""Output folders of Parquet files: written whole or not at all, and apart from the input."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from robustviz.cli.output import OutputError, beside

# Only a folder that holds nothing but files of this name is taken for an earlier output.
PART_NAME, IS_PART = "robustviz-{:06}.parquet", re.compile(r"robustviz-\d+\.parquet")
NOT_FOLDERS = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".json", ".html")


def check_folders(source: Path, files: Sequence[Path], outputs: Sequence[Path]) -> None:
    """Refuse before the work starts, rather than after it."""
    subfolders = {file.parent for file in files} if source.is_dir() else set()
    inputs = [each.resolve() for each in (source, *subfolders, *files)]
    for path in outputs:
        with _writing(path):
            is_in_the_way = _overlaps(path.resolve(), inputs)
        if is_in_the_way:
            raise OutputError(f"{path} overlaps the input, which is never changed.")
        others = (other.resolve() for other in outputs if other is not path)
        if any(map(path.resolve().is_relative_to, others)):
            raise OutputError(f"{path} overlaps the other output.")
        if path.suffix.lower() in NOT_FOLDERS:
            raise OutputError(f"The output is a folder of Parquet files, so {path} will not do.")
        if not path.resolve().parent.is_dir():
            raise OutputError(f"The folder of {path} does not exist.")
        with _writing(path):
            _check_replaceable(path)


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """An empty folder beside `path`, which takes its place if all goes well."""
    target, draft, earlier = path.resolve(), beside(path), beside(path)
    try:
        with _writing(path):
            draft.mkdir()
            if target.exists():
                shutil.copymode(target, draft)  # a private folder stays private
        yield draft
        with _writing(path):
            _check_replaceable(path)
            try:
                if target.exists():
                    target.rename(earlier)
                draft.rename(target)
            finally:
                if earlier.exists() and not target.exists():
                    earlier.rename(target)
        shutil.rmtree(earlier, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_part(frame: pd.DataFrame, draft: Path, number: int, with_index: bool) -> None:
    """Runs on a worker. If that is lost halfway, another writes the same file afresh."""
    if not draft.is_dir():
        raise OutputError(f"A worker does not see {draft.parent}. Write to a shared folder.")
    # pandas cannot read back its own record of some Arrow types.
    table = pa.Table.from_pandas(frame, preserve_index=with_index).replace_schema_metadata()
    with _writing(draft.parent), (draft / PART_NAME.format(number)).open("wb") as file:
        pq.write_table(table, file, use_dictionary=_not_floats(table))
        file.flush()
        os.fsync(file.fileno())


def _not_floats(table: pa.Table) -> list[str]:
    """A dictionary of measurements takes most of the time to write, and saves nothing."""
    return [field.name for field in table.schema if not pa.types.is_floating(field.type)]


def _check_replaceable(path: Path) -> None:
    if path.exists() and not (
        path.is_dir() and all(IS_PART.fullmatch(f.name) and f.is_file() for f in path.iterdir())
    ):
        raise OutputError(f"{path} exists and is not an earlier output. Name a new folder.")


def _overlaps(path: Path, inputs: list[Path]) -> bool:
    """Told by what the names lead to, since some file systems ignore case."""
    around_inputs = {folder for each in inputs for folder in each.parents}
    is_within = _identities([path, *path.parents]) & _identities(inputs)
    return bool(is_within or _identities([path]) & _identities(around_inputs))


def _identities(paths: Iterable[Path]) -> set[tuple[int, int]]:
    return {(found.st_dev, found.st_ino) for found in map(Path.stat, filter(Path.exists, paths))}


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}.") from error
