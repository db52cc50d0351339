"""Every estimator by name. Pages, sweeps, the docs and the contract tests all read this."""

from typing import Any

from robustviz.estimators import (
    centres,
    filters,
    gans,
    known_share_filters,
    list_filter,
    scatters,
    tightest_half,
)
from robustviz.estimators.base import Entry, Estimator

# A new file of estimators is named here, and nowhere else.
FAMILIES = (centres, scatters, tightest_half, filters, known_share_filters, list_filter, gans)
CATALOGUE: dict[str, Entry] = {entry.name: entry for family in FAMILIES for entry in family.ENTRIES}


def list_estimators() -> list[str]:
    """The names that `make_estimator` takes."""
    return list(CATALOGUE)


def make_estimator(name: str, **parameters: Any) -> Estimator:
    """A new scikit-learn estimator; the keywords are its parameters."""
    if name not in CATALOGUE:
        raise ValueError(f"There is no estimator {name!r}. The names are {', '.join(CATALOGUE)}.")
    return CATALOGUE[name].make(**parameters)
