"""Numbers and lists as a person would write them."""

import math
from collections.abc import Sequence


def exact(value: float) -> str:
    """A cell's value, without the noise of binary fractions."""
    return f"{value:.0f}" if 1e8 <= abs(value) < 1e15 else f"{value:.8g}"


def rounded(value: float, width: float) -> str:
    """A value with the digits that matter where values differ by `width`."""
    value, width = float(value), float(width)  # Python's floats overflow without a warning
    if not (math.isfinite(width) and width > 1e-12 * abs(value) and math.isfinite(value)):
        return f"{value:.6g}"
    decimals = 1 - math.floor(math.log10(width))
    value = round(value, decimals) + 0.0
    return f"{value:.{max(decimals, 0)}f}" if -9 < decimals < 7 else f"{value:.8g}"


def span(low: float, high: float, is_whole: bool = False) -> str:
    """A range, as in 158–176; without decimals for a column that has none."""
    low, high = float(low), float(high)
    if high - low <= 1e-3 * max(abs(low), abs(high)) and f"{low:.4g}" == f"{high:.4g}":
        return (
            f"about {low / 2 + high / 2:.4g}" if not 1e4 <= abs(low) < 1e12 else f"about {low:.0f}"
        )
    width = max(high - low, 10 * is_whole)
    first, last = rounded(low, width), rounded(high, width)
    if first == last:
        return f"about {first}"
    return f"{first} to {last}" if "-" in first + last else f"{first}–{last}"


def listing(items: Sequence[str]) -> str:
    """a, b and c"""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
