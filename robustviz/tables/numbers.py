"""Reading a column of text as numbers, when it leaves no doubt."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from robustviz.tables import spelling
from robustviz.tables.spelling import digits_pattern, other_mark

EXACT_INTEGERS = 2.0**53
_NO_TEXT = pa.scalar(None, pa.string())


@dataclass(frozen=True, eq=False)
class Spelled:
    """A column taken apart. Each array has an entry for every cell."""

    digits: pa.ChunkedArray
    """Null where the cell is no number, or has another unit than the column."""
    negative: np.ndarray
    infinite: np.ndarray
    unit: str
    fits: dict[str, np.ndarray]
    """Per decimal mark, the cells that are well formed under it."""

    def votes(self, decimal: str) -> int:
        """How many cells make sense under this decimal mark alone."""
        return int((self.fits[decimal] & ~self.fits[other_mark(decimal)]).sum())

    def two_readings(self) -> np.ndarray:
        """The cells, such as 1,234, whose value depends on the decimal mark."""
        return self.fits["."] & self.fits[","] & matches(self.digits, "[.,]")

    def values(self, decimal: str) -> np.ndarray:
        """The numbers, with NaN for a cell that is not one."""
        digits = pc.if_else(self.fits[decimal], self.digits, _NO_TEXT)
        marks = f"[{other_mark(decimal)}{spelling.GROUPING}]"
        digits = pc.replace_substring(pc.replace_substring_regex(digits, marks, ""), ",", ".")
        values = np.where(self.infinite, np.inf, digits.cast(pa.float64()).to_numpy())
        return np.where(self.negative, -values, values)


def matches(texts: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).fill_null(False).to_numpy()


def without_gaps(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells trimmed, with a null for each way of writing that a value is missing."""
    texts = pc.utf8_trim_whitespace(texts)
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        full_width = matches(texts, "^[０-９．，＋－％]+$")
        texts = pc.if_else(full_width, pc.utf8_normalize(texts, "NFKC"), texts)
    missing = pc.is_in(pc.ascii_lower(texts), pa.array(spelling.MISSING))
    return pc.if_else(missing, _NO_TEXT, texts)


def plain_numbers(texts: pa.ChunkedArray, decimal: str) -> np.ndarray | None:
    """The quick way, for cells with nothing but a sign, digits and the decimal mark."""
    floats = _cast(texts, decimal)
    return None if floats is None else writable(floats)


def plain_integers(texts: pa.ChunkedArray) -> np.ndarray | None:
    """Quicker still, for whole numbers with no gap and no padding, which a float holds exactly."""
    if texts.null_count or not texts[0].as_py().lstrip("-").isdigit():
        return None
    try:
        chunks = [chunk.cast(pa.int64()) for chunk in texts.chunks]
    except pa.ArrowInvalid:
        return None
    values = np.concatenate(chunks)
    is_padded = pc.any(pc.and_(pc.starts_with(texts, "0"), pc.not_equal(texts, "0"))).as_py()
    return None if is_padded or max(-int(values.min()), values.max()) >= EXACT_INTEGERS else values


def as_floats(texts: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray:
    """Plain numbers as floats, with null for a blank and NaN for another gap; else the texts."""
    if pa.types.is_floating(texts.type):
        return texts
    if (floats := _cast(texts, decimal)) is not None:
        return floats
    if (floats := _cast(without_gaps(texts), decimal)) is None:
        return texts
    return pc.if_else(matches(texts, r"\S"), floats.fill_null(np.nan), floats)


def writable(numbers: pa.ChunkedArray) -> np.ndarray:
    """Arrow may lend its own memory, which a frame's owner could not change."""
    return np.require(numbers.cast(pa.float64()).to_numpy(), requirements="W")


def _cast(texts: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray | None:
    if decimal == ",":
        if pc.any(pc.match_substring(texts, ".")).as_py():
            return None
        texts = pc.replace_substring(texts, ",", ".")
    try:
        # Chunk by chunk, because a cast goes on to the end after its first failure.
        return pa.chunked_array([chunk.cast(pa.float64()) for chunk in texts.chunks], pa.float64())
    except pa.ArrowInvalid:
        return None


def take_apart(texts: pa.ChunkedArray) -> Spelled:
    """Split trimmed cells into sign, digits and unit."""
    parts = pc.extract_regex(texts, spelling.DRESSED_NUMBER)

    def joined(*fields: str) -> pa.ChunkedArray:
        return pc.binary_join_element_wise(*(pc.struct_field(parts, f) for f in fields), "")

    signs = joined("before", "inside", "behind", "after")
    units = pc.utf8_trim_whitespace(joined("prefix", "suffix"))
    unit, has_unit = _column_unit(units)
    usable = has_unit & matches(signs, rf"^(?:[-+{spelling.MINUS_SIGNS}]?|\(\))$")
    digits = pc.if_else(usable, pc.struct_field(parts, "digits"), _NO_TEXT)
    infinite = matches(texts, spelling.INFINITY)
    minus = f"^[-({spelling.MINUS_SIGNS}]"
    return Spelled(
        digits=digits,
        negative=matches(signs, minus) | (infinite & matches(texts, minus)),
        infinite=infinite,
        unit=unit,
        fits={mark: matches(digits, digits_pattern(mark)) for mark in ".,"},
    )


def _column_unit(units: pa.ChunkedArray) -> tuple[str, np.ndarray]:
    """The column's unit, and the cells that are in it.

    A bare 12 among dollars is $12. A bare 0.12 among percentages, or €12 among dollars, is
    anybody's guess, and stays text for the scan to report.
    """
    counts = pc.value_counts(units.drop_null()).to_pylist()
    ranked = [count["values"] for count in sorted(counts, key=lambda count: -count["counts"])]
    accepted = ranked[:1] or [""]
    currencies = [unit for unit in ranked if re.fullmatch(spelling.CURRENCY, unit)]
    if currencies and accepted[0] in ("", currencies[0]):
        accepted = [currencies[0], ""]
    return accepted[0], pc.is_in(units, pa.array(accepted)).to_numpy()
