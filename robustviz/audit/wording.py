"""Numbers and lists as a person would write them."""

import math
from collections.abc import Sequence


def exact(value: float) -> str:
    """A cell's value, without the noise of binary fractions."""
    return f"{value:.12g}" if abs(value) < 1 else f"{value:.{max(8, len(f'{value:.0f}'[:15]))}g}"


def rounded(value: float, width: float) -> str:
    """A value with the digits that matter where values differ by `width`."""
    if not (math.isfinite(width) and width > 1e-12 * abs(value) and math.isfinite(value)):
        return f"{value:.6g}"
    decimals = 1 - math.floor(math.log10(width))
    value = round(value, decimals) + 0.0
    return f"{value:.{max(decimals, 0)}f}" if -9 < decimals < 7 else f"{value:.8g}"


def span(low: float, high: float) -> str:
    """A range, as in 158–176."""
    if high - low <= 1e-3 * max(abs(low), abs(high)) and f"{low:.4g}" == f"{high:.4g}":
        return f"about {(low + high) / 2:.4g}" if abs(low) < 1e4 else f"about {low:.0f}"
    first, last = rounded(low, high - low), rounded(high, high - low)
    return f"{first} to {last}" if "-" in first + last else f"{first}–{last}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Sequence[str]) -> str:
    """a, b and c"""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
