"""Principal components that a minority of bad rows cannot turn."""

from numbers import Integral, Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from robustviz.estimators.base import Seed
from robustviz.filtering.apart import filter_apart
from robustviz.filtering.principal import principal_axes
from robustviz.records import Mask, Matrix, Trace, Vector


class RobustPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """PCA of the rows that remain when a filter has removed those that stand apart.

    It needs no ε, and takes more columns than rows. `max_removed` is the largest share of the rows
    that may be bad: a group beyond it is structure, and stays. The result does not depend on
    `random_state`.

    After `fit`: `components_` (n_components, d), `explained_variance_`,
    `explained_variance_ratio_`, `mean_` (also `location_`), `support_` (rows kept) and `trace_`.
    """

    components_: Matrix
    mean_: Vector
    support_: Mask
    trace_: Trace

    def __init__(
        self, n_components: int = 2, max_removed: float = 0.3, random_state: Seed = None
    ) -> None:
        self.n_components, self.max_removed = n_components, max_removed
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Estimate from the rows of X, an (n, d) array or DataFrame. `y` is ignored."""
        data = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        if not (isinstance(self.max_removed, Real) and 0 <= self.max_removed <= 0.5):
            raise ValueError(f"max_removed must be from 0 to 0.5: got {self.max_removed!r}")
        self._check_components(*data.shape)
        self.trace_ = filter_apart(data, self.n_components, self.max_removed)
        self.support_ = self.trace_.kept
        kept = data[self.support_]
        self._check_components(*kept.shape)
        self.explained_variance_, axes = principal_axes(kept, self.n_components)
        total = kept.var(axis=0).sum() * len(kept) / max(len(kept) - 1, 1)
        self.explained_variance_ratio_ = self.explained_variance_ / (total or 1)
        self.components_ = axes.T
        self.mean_ = self.location_ = kept.mean(axis=0)
        return self

    def transform(self, X: ArrayLike) -> Matrix:
        """The coordinates of the rows of X on the components."""
        check_is_fitted(self)
        data = validate_data(self, X, dtype=np.float64, reset=False)
        return (data - self.mean_) @ self.components_.T

    def inverse_transform(self, X: ArrayLike) -> Matrix:
        """The rows that have these coordinates, and lie in the span of the components."""
        check_is_fitted(self)
        return check_array(X) @ self.components_ + self.mean_

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _check_components(self, n: int, d: int) -> None:
        if not (isinstance(self.n_components, Integral) and 1 <= self.n_components <= min(n, d)):
            raise ValueError(
                f"n_components must be a whole number from 1 to min(n_samples={n}, "
                f"n_features={d}): got {self.n_components!r}"
            )
