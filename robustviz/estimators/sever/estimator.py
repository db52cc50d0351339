"""The scikit-learn face of SEVER."""

from copy import deepcopy
from math import ceil
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_classifier
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from robustviz.estimators.base import Seed, checked_eps
from robustviz.estimators.sever.review import Fit, review
from robustviz.estimators.sever.rounds import BUDGET, ROUNDS, Problem, run_rounds
from robustviz.records import Mask, Matrix, Trace, Vector


class Sever(MetaEstimatorMixin, BaseEstimator):
    """Fits a linear model although up to a share `eps` of its training rows are poisoned.

    `estimator` is a Ridge, Lasso, LinearSVC or LogisticRegression, or another linear model with
    one of their losses. Each of `n_rounds` rounds fits it, and removes the rows whose gradients
    lie farthest along their top direction, found within each class. With `review`, the rows that
    the defended model accounts for then come back; without, 2 `eps` of the rows always go, as in
    the paper. `random_state` seeds an estimator that has no seed of its own.

    After `fit`: `estimator_`, its `coef_` and `intercept_`, `support_` (the rows that it was
    fitted to), `trace_` (the rounds) and `round_estimators_` (the model at each step of the trace).
    """

    estimator_: Any
    round_estimators_: list[Any]
    support_: Mask
    trace_: Trace

    def __init__(
        self,
        estimator: Any,
        eps: float = 0.05,
        n_rounds: int = ROUNDS,
        review: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.estimator, self.eps, self.n_rounds = estimator, eps, n_rounds
        self.review, self.random_state = review, random_state

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Fit to the rows of X, an (n, d) array, DataFrame or sparse matrix, and their targets."""
        eps, classifies = checked_eps(self.eps), is_classifier(self.estimator)
        if not (isinstance(self.n_rounds, Integral) and self.n_rounds >= 1):
            raise ValueError(f"n_rounds must be a whole number, at least 1: got {self.n_rounds!r}")
        features, target = validate_data(
            self, X, y, accept_sparse="csr", dtype=np.float64, y_numeric=not classifies
        )
        if classifies:
            check_classification_targets(target)
        learner = clone(self.estimator)
        if learner.get_params().get("random_state", 0) is None:
            learner.set_params(random_state=self.random_state)

        problem = Problem(learner, features, target)
        self.trace_, self.round_estimators_ = run_rounds(problem, eps, self.n_rounds)
        fit = Fit(self.round_estimators_[-1], self.trace_.kept)
        if self.review:
            undefended = Fit(self.round_estimators_[0], np.ones(len(target), bool))
            fit = review(problem, undefended, fit, ceil(BUDGET * eps * len(target)))
        self.estimator_, self.support_ = fit.model, fit.kept
        return self

    def predict(self, X: Any) -> Any:
        features = self._checked(X)
        return self.estimator_.predict(features)

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))
    def decision_function(self, X: Any) -> Vector:
        features = self._checked(X)
        return self.estimator_.decision_function(features)

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any) -> Matrix:
        features = self._checked(X)
        return self.estimator_.predict_proba(features)

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The estimator's own score: R² or accuracy."""
        features = self._checked(X)
        return self.estimator_.score(features, y, sample_weight=sample_weight)

    @property
    def coef_(self) -> Matrix:
        return self.estimator_.coef_

    @property
    def intercept_(self) -> Any:
        return self.estimator_.intercept_

    @property
    def classes_(self) -> Any:
        return self.estimator_.classes_

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), deepcopy(get_tags(self.estimator))
        tags.estimator_type, tags.target_tags.required = inner.estimator_type, True
        tags.classifier_tags, tags.regressor_tags = inner.classifier_tags, inner.regressor_tags
        tags.input_tags.sparse = inner.input_tags.sparse
        if tags.classifier_tags:
            tags.classifier_tags.multi_label = False
        return tags
