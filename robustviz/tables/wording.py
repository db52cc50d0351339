"""Pieces of the reader's messages."""

from collections.abc import Sequence

import numpy as np

LONGEST_QUOTATION = 40
MOST_LISTED = 5


def quoted(text: object) -> str:
    """A user's text as a message shows it: short, on one line, free of control characters."""
    text = str(text)
    shown = "".join(c if c.isprintable() else " " for c in text[:LONGEST_QUOTATION])
    return f'"{shown}…"' if len(text) > LONGEST_QUOTATION else f'"{shown}"'


def counted(count: int, noun: str) -> str:
    """A count with its noun: 1 row, 1,200 rows."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listed(noun: str, items: Sequence[object] | np.ndarray) -> str:
    """A list cut short: line 4; lines 1, 2, 3, 4, 5 and 20 more."""
    shown = ", ".join(str(item) for item in items[:MOST_LISTED])
    if len(items) > MOST_LISTED:
        shown += f" and {len(items) - MOST_LISTED:,} more"
    return f"{noun} {shown}" if len(items) == 1 else f"{noun}s {shown}"
