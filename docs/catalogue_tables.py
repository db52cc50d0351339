"""Rewrites the generated part of estimators.md: python docs/catalogue_tables.py"""

from bisect import bisect
from collections.abc import Iterable, Sequence
from pathlib import Path

from robustviz.estimators.base import Entry
from robustviz.estimators.catalogue import CATALOGUE

PAGE = Path(__file__).with_name("estimators.md")
START, END = "<!-- generated from the catalogue -->", "<!-- end of the generated part -->"
ANY_WIDTH = 1_000_000


def limits(entry: Entry) -> str:
    """The sizes that the estimator accepts, found by asking it."""
    widths = range(1, ANY_WIDTH + 1)
    most = bisect(widths, False, key=lambda d: entry.declines(10 * ANY_WIDTH, d) is not None)
    said = ["n > d"] * bool(entry.declines(5, 5)) + [f"d ≤ {most:,}"] * (most < ANY_WIDTH)
    return ", ".join(said) or "Any"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
    return "\n".join([f"## {title}", "", *lines])


def tables() -> list[str]:
    named = {f"`{name}`": entry for name, entry in CATALOGUE.items()}
    promises = (
        [name, e.estimates, e.assumes, e.guarantee, e.cost, limits(e)] for name, e in named.items()
    )
    sources = ([name, e.label, e.reference, e.departures or "None."] for name, e in named.items())
    return [
        table(
            "What each promises",
            ["Name", "Estimates", "Assumes", "Guarantee", "Cost", "Sizes"],
            promises,
        ),
        table("Sources and departures", ["Name", "Method", "Source", "Departures"], sources),
    ]


def rebuilt(page: str) -> str:
    before, after = page.partition(START)[0], page.partition(END)[2]
    return before + "\n\n".join([START, *tables(), END]) + after


if __name__ == "__main__":
    PAGE.write_text(rebuilt(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
