"""What all estimators share: the checks on their input, and the form of a catalogue entry."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from robustviz.records import Matrix, Vector

Seed = int | np.random.RandomState | None
Estimand = Literal["location", "covariance", "scatter", "shape", "list"]

# Beyond, one eigendecomposition takes a minute and the matrices a gigabyte.
MAX_MATRIX_COLUMNS = 5000
# A filter that needs ε must be told a positive one, even when no row is bad.
LEAST_TOLD_EPS = 0.001


class Estimator(BaseEstimator):
    """Validates the data, and hands a float matrix, which it must not change, to `_fit`."""

    location_: Vector
    covariance_: Matrix

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Estimate from the rows of X, an (n, d) array or DataFrame. `y` is ignored."""
        data = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        if reason := self.declines(*data.shape):
            n, d = data.shape
            raise ValueError(f"{type(self).__name__} {reason}: got n_samples={n}, n_features={d}")
        self._fit(data)
        results = self.location_, getattr(self, "covariance_", 0)
        if not all(np.isfinite(each).all() for each in results):
            raise ValueError(
                f"{type(self).__name__} found no finite estimate. The largest cell is "
                f"{np.abs(data).max():.3g}; beyond 1e150, squares overflow."
            )
        return self

    def declines(self, n: int, d: int) -> str | None:
        """Why it cannot do n rows of d columns, as in "needs more rows than columns"."""
        return None

    def _fit(self, data: Matrix) -> None:
        raise NotImplementedError


def too_few_rows(n: int, d: int) -> str | None:
    return "needs more rows than columns" if n <= d else None


def too_wide(d: int, limit: int = MAX_MATRIX_COLUMNS, cause: str = "d × d matrices") -> str | None:
    return f"is too slow beyond {limit:,} columns, because of {cause}" if d > limit else None


def checked_eps(eps: float | None) -> float:
    if not isinstance(eps, Real) or not 0 < eps < 0.5:
        raise ValueError(f"eps, the share of bad rows, must be above 0 and below 0.5: got {eps!r}")
    return float(eps)


def checked_sigma(sigma: float | None) -> float | None:
    if sigma is not None and not (isinstance(sigma, Real) and 0 < sigma < np.inf):
        raise ValueError(f"sigma must be a positive number, or None to estimate it: got {sigma!r}")
    return sigma


@dataclass(frozen=True)
class Entry:
    """A named estimator, with what the pages, the sweeps and the docs need to know of it."""

    name: str
    label: str
    estimator: type[Estimator]
    estimates: Estimand
    """Every estimator but a list has `location_`; beyond "location" it has `covariance_` too."""
    assumes: str
    guarantee: str
    cost: str
    reference: str
    departures: str = ""
    """How ours differs from the reference."""
    needs: tuple[str, ...] = ()
    """The parameters that it must be told, such as "eps"."""
    robust: bool = True
    replays: bool = False
    """Whether `trace_` is a filter's `Trace`, and `max_steps` a parameter."""
    preset: Mapping[str, Any] = field(default_factory=dict)

    def make(self, **parameters: Any) -> Estimator:
        return self.estimator(**{**self.preset, **parameters})

    def told(self, eps: float) -> dict[str, float]:
        """The shares that it must be told, when a share `eps` of the rows is bad."""
        shares = {"eps": max(eps, LEAST_TOLD_EPS), "alpha": 1 - eps}
        return {name: float(shares[name]) for name in self.needs if name in shares}

    def declines(self, n: int, d: int) -> str | None:
        return self.make().declines(n, d)
