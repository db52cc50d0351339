"""The rows of a text file, block by block: by Arrow's parser where it can, else by Python's."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from robustviz.tables import limits
from robustviz.tables.grid import Body, gather
from robustviz.tables.layout import Layout
from robustviz.tables.numbers import as_floats
from robustviz.tables.records import TableError
from robustviz.tables.spelling import MISSING
from robustviz.tables.text import Text, records

# Larger blocks mean fewer, longer arrays; smaller ones, less work for Python round one odd line.
BLOCK_BYTES = 4_000_000
# The end of a file is where remarks stand and where it gets cut off, so it is a block of its own.
TAIL_BYTES = 4_000

Columns = list[pa.ChunkedArray]


@dataclass(frozen=True)
class Block:
    text: Text
    """Whole lines."""
    line_ends: int


@dataclass(frozen=True)
class Splitter:
    separator: str
    layout: Layout

    @property
    def block_bytes(self) -> int:
        """Each column of each block costs a call, so a wide table has larger blocks."""
        return BLOCK_BYTES * (1 + self.layout.columns // 1000)

    def split(self, body: Text, decimals: Mapping[int, str]) -> Body:
        """The columns as text, except those of `decimals`, if that mark makes them all numbers."""
        parts, lines = zip(*self._parts(body, decimals), strict=True)
        pieces = list(zip(*parts, strict=True))
        pure = {
            column: mark
            for column, mark in decimals.items()
            if all(pa.types.is_floating(piece.type) for piece in pieces[column])
        }
        if pure != decimals:
            del parts, pieces
            return self.split(body, pure)
        columns = [
            pa.chunked_array([chunk for piece in column for chunk in piece.chunks], column[0].type)
            for column in pieces
        ]
        return columns, np.concatenate(lines)

    def _parts(self, body: Text, decimals: Mapping[int, str]) -> Iterator[Body]:
        def converted(columns: Columns) -> Columns:
            return [
                as_floats(cells, decimals[column]) if column in decimals else cells
                for column, cells in enumerate(columns)
            ]

        blocks, line = list(_blocks(body, self.block_bytes)), self.layout.first_line
        limits.check_shape(sum(block.line_ends for block in blocks), self.layout.columns)
        pool = ThreadPoolExecutor(pa.cpu_count())
        try:
            quick = pool.map(lambda block: converted(self._by_arrow(block, decimals)), blocks)
            for block, columns in zip(blocks, quick, strict=True):
                if columns:
                    yield columns, line + np.arange(block.line_ends)
                    line += block.line_ends
                    continue
                text = block.text
                try:
                    columns, lines = self._by_python(text, line)
                except TableError:  # unless a quoted cell runs on into the next block, it recurs
                    text = body[text.start - body.start :]
                    columns, lines = self._by_python(text, line)
                yield converted(columns), lines
                if text.end == body.end:
                    return
                line += sum(1 for _ in text.lines())
        finally:
            pool.shutdown(cancel_futures=True)

    def _by_python(self, text: Text, line: int) -> Body:
        return gather(records(text.lines(), self.separator, line), self.layout)

    def _by_arrow(self, block: Block, decimals: Mapping[int, str]) -> Columns:
        """Ten times as fast, but gives nothing unless each line is one row of the usual width."""
        separator, layout = self.separator, self.layout
        if separator == " " or not separator.isascii() or layout.width < len(layout.names):
            return []
        if len(block.text) <= TAIL_BYTES or not block.line_ends:
            return []
        raw = bytes(block.text)
        if b'"' in raw and (raw.startswith(b' "') or f'{separator} "'.encode() in raw):
            return []
        table = self._parse(raw, decimals) if decimals else None
        # Only its text tells an empty line from a row of NA.
        if (
            table is None
            or pc.any(pc.and_(pc.equal(table[0], ""), pc.equal(table[-1], ""))).as_py()
        ):
            table = self._parse(raw, {})
        if table is None:
            return []
        last_line = raw[raw.rfind(b"\n", 0, -1) + 1 :]
        if len(table) != block.line_ends or last_line.count(b'"') % 2:
            return []  # a cell spans lines, or its quote is never closed
        width = layout.columns
        if any(pc.any(pc.not_equal(surplus, "")).as_py() for surplus in table.columns[width:]):
            return []
        return table.columns[:width]

    def _parse(self, raw: bytes, decimals: Mapping[int, str]) -> pa.Table | None:
        columns = range(self.layout.width)
        types = {str(j): pa.float64() if j in decimals else pa.string() for j in columns}
        try:
            return arrow_csv.read_csv(
                pa.py_buffer(raw),
                arrow_csv.ReadOptions(
                    column_names=[*types], block_size=len(raw), use_threads=False
                ),
                arrow_csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
                arrow_csv.ConvertOptions(
                    column_types=types,
                    check_utf8=False,
                    null_values=[*MISSING, *map(str.upper, MISSING)],
                    decimal_point=next(iter(decimals.values()), "."),
                ),
            )
        except pa.ArrowInvalid:
            return None


def _blocks(body: Text, block_bytes: int) -> Iterator[Block]:
    stream, start = body.open(), 0
    while left := len(body) - start:
        size = min(block_bytes, left - TAIL_BYTES) if left > TAIL_BYTES else left
        most, rest = stream.read(size), stream.readline()
        if not most:
            raise TableError("The file changed while it was read.")
        line_ends = np.count_nonzero(np.frombuffer(most, np.uint8) == ord("\n")) + rest.count(b"\n")
        end = start + len(most) + len(rest)
        yield Block(body[start:end], int(line_ends))
        start = end
