"""Clean learning problems: the paper's synthetic ones, two real ones, and a visitor's own."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.svm import LinearSVC

from robustviz.records import Matrix, Vector

DATA = {
    "regression": "Synthetic regression",
    "classes": "Synthetic classes",
    "diabetes": "Diabetes (real; regression)",
    "cancer": "Breast cancer (real; classes)",
}
REGRESSORS = {"ridge": "Ridge", "lasso": "Lasso"}
CLASSIFIERS = {"svm": "Linear SVM", "logistic": "Logistic regression"}
TEST_SHARE, SYNTHETIC_TEST_ROWS = 0.3, 2000
NOISE = 0.1  # the paper's, on a signal of variance 1
# The penalty beside the mean loss, for standardised columns; the paper's for its synthetic SVM.
PENALTY = 0.01


@dataclass(frozen=True, eq=False)
class Task:
    """Training and test rows. Classes are −1 and +1, and a model is (intercept, coefficients)."""

    features: Matrix
    target: Vector
    test_features: Matrix
    test_target: Vector
    classifies: bool

    def error(self, weights: Vector) -> float:
        """The share of test rows that are misclassified, or their mean squared error."""
        values = weights[0] + self.test_features @ weights[1:]
        if self.classifies:
            return float(np.mean(np.where(values > 0, 1, -1) != self.test_target))
        return float(np.mean((values - self.test_target) ** 2))

    def learner(self, name: str) -> Any:
        inverse_penalty = 1 / (PENALTY * len(self.target))
        return {
            "ridge": Ridge(alpha=1.0),
            "lasso": Lasso(alpha=PENALTY, max_iter=5000),
            "svm": LinearSVC(C=inverse_penalty, random_state=0),
            "logistic": LogisticRegression(C=inverse_penalty, max_iter=1000),
        }[name]


def synthetic_task(classifies: bool, n: int, d: int, seed: int) -> Task:
    """Gaussian rows, and a linear signal of variance 1 plus noise."""
    rng = np.random.default_rng(seed)
    features, truth = rng.standard_normal((n + SYNTHETIC_TEST_ROWS, d)), rng.standard_normal(d)
    values = rng.normal(features @ truth / np.linalg.norm(truth), NOISE)
    target = np.sign(values) if classifies else values
    return Task(features[:n], target[:n], features[n:], target[n:], classifies)


def split_task(features: Matrix, target: Vector, classifies: bool, seed: int) -> Task:
    """A random split, with columns and a regression's target standardised on the training rows."""
    order = np.random.default_rng(seed).permutation(len(target))
    if classifies:
        order = order[np.argsort(target[order], kind="stable")]
    # Evenly spaced in that order, so that each class gives its share.
    is_test = np.diff(np.floor(TEST_SHARE * np.arange(len(order) + 1))) > 0
    training, test = np.sort(order[~is_test]), np.sort(order[is_test])

    def standardised(values: Matrix) -> Matrix:
        spread = values[training].std(axis=0)
        varies = np.ptp(values[training], axis=0) > 0
        return (values - values[training].mean(axis=0)) / np.where(varies, spread, np.inf)

    features, target = standardised(features), target if classifies else standardised(target)
    return Task(features[training], target[training], features[test], target[test], classifies)


def bundled_task(name: str, d: int, seed: int) -> Task:
    """`d` is the dimension of synthetic data, which get the paper's ten rows a column or more."""
    if name == "diabetes":
        features, progression = load_diabetes(return_X_y=True)
        return split_task(features, progression, False, seed)
    if name == "cancer":
        features, benign = load_breast_cancer(return_X_y=True)
        return split_task(features, 2.0 * benign - 1, True, seed)
    return synthetic_task(name == "classes", max(10 * d, 1000), d, seed)
