"""A text file as UTF-8, read a piece at a time so that a long one is never held whole."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO

import pyarrow as pa

from robustviz.tables import limits
from robustviz.tables.records import Record, TableError
from robustviz.tables.wording import quoted

# Unrestricted, the detector takes a Western table that is mostly digits for something exotic.
USUAL_ENCODINGS = ["utf_16", "cp1252"]
PIECE_BYTES = 1_000_000


@dataclass(frozen=True)
class Text:
    """A stretch of a UTF-8 file. Any number of threads may read it at once."""

    file: pa.NativeFile
    start: int
    end: int

    def __len__(self) -> int:
        return self.end - self.start

    def __getitem__(self, part: slice) -> "Text":
        places = range(self.start, self.end)[part]
        return Text(self.file, places.start, max(places.start, places.stop))

    def __bytes__(self) -> bytes:
        return self.file.read_at(len(self), self.start)

    def open(self) -> IO[bytes]:
        return io.BufferedReader(self.file.get_stream(self.start, len(self)))

    def lines(self) -> Iterator[str]:
        # Only a sample's last character can be cut in half.
        return io.TextIOWrapper(self.open(), encoding="utf-8", errors="ignore", newline="")


def as_utf8(file: pa.NativeFile, encoding: str | None) -> tuple[Text, str]:
    """The file's text without its byte-order mark, and the encoding that it came in."""
    text = Text(file, 0, file.size())
    if encoding is None and _is_utf8(text):
        encoding = "utf_8"
        while bytes(text[:3]) == codecs.BOM_UTF8:
            text, encoding = text[3:], "utf_8_sig"
        return text, encoding
    raw = bytes(text)
    try:
        encoding = encoding or _find_encoding(raw)
        recoded = raw.decode(encoding).lstrip("\ufeff").encode()
    except UnicodeError:
        raise TableError(f"The file is not text in the encoding {quoted(encoding)}.") from None
    except LookupError:
        raise TableError(f"There is no text encoding called {quoted(encoding)}.") from None
    return Text(pa.BufferReader(recoded), 0, len(recoded)), encoding


def records(
    lines: Iterable[str], separator: str, line: int = 1, check_quotes: bool = True
) -> Iterator[Record]:
    """The rows in these lines, the first of which has the number `line`."""
    pending: list[str] = []

    def source() -> Iterator[str]:
        for typed in lines:
            if typed.count(separator) > 10 * limits.MAX_COLUMNS:
                limits.check_shape(1, typed.count(separator) + 1)
            pending.append(typed)
            yield typed.replace("\t", " ").strip() + "\n" if separator == " " else typed

    try:
        for cells in csv.reader(source(), delimiter=separator, skipinitialspace=True):
            if check_quotes and (len(pending) > 1 or pending[0].count('"') % 2):
                _check_quotes(pending, separator, line)
            yield Record(line, cells)
            line += len(pending)
            pending.clear()
    except csv.Error:
        raise limits.cell_too_long(line) from None


def _check_quotes(lines: list[str], separator: str, line: int) -> None:
    """A stray quote swallows the rows below it, so a cell that spans lines must close properly."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise TableError(
            f"Line {line} opens a quote that is not closed. Close it or remove it; "
            "if that is the last line, the file may have been cut off."
        ) from None


def _is_utf8(text: Text) -> bool:
    """Text is never valid UTF-8 by chance, however unlike a language it looks."""
    try:
        for _ in codecs.iterdecode(iter(partial(text.open().read, PIECE_BYTES), b""), "utf-8"):
            pass
    except UnicodeError:
        return False
    return True


def _find_encoding(raw: bytes) -> str:
    import charset_normalizer  # slow to import, and most files never need it

    match = charset_normalizer.from_bytes(
        raw,
        cp_isolation=USUAL_ENCODINGS,
        threshold=10.0,  # a table is not prose: no share of symbols rules an encoding out
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise TableError(
            "The file is not text in UTF-8, UTF-16 or Windows-1252. "
            "If it is a table, set its encoding."
        )
    return match.encoding
