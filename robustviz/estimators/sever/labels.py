"""Two signs that a classifier's labels are false: errors far from the boundary, and a bloc."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from robustviz.estimators.sever.gradients import decisions
from robustviz.estimators.sever.rounds import Problem
from robustviz.records import Mask, Matrix, Vector

# The log-likelihood that false labels must gain over a calibrated model before any is assumed.
NOISE_EVIDENCE = 5.0
# A bloc is at least this many misclassified rows, which lie this many standard deviations out
# together, or whose gradients have this cosine with their mean. Lower suspects more honest errors.
BLOC_ROWS, BLOC_DISTANCE, BLOC_COSINE = 5, 4.0, 0.85


def _margins(problem: Problem, model: Any) -> Matrix:
    """Each row's lead over its best rival class, then +1 for its own class and −1 for the rival."""
    values = decisions(model, problem.features)
    classes = np.eye(values.shape[1])
    own = classes[problem.groups]
    contrast = own - classes[np.where(own > 0, -np.inf, values).argmax(axis=1)]
    return np.column_stack([np.vecdot(values, contrast), contrast])


def label_surprise(problem: Problem, model: Any) -> Vector:
    """Positive for the rows whose label is more likely false than unlucky.

    A label has the chance (1 − η) expit(margin) + η/2, with the margins' scale and offsets fitted
    too. Honest errors thin out away from the boundary, and leave η at 0; false labels do not.
    """
    margins = _margins(problem, model)
    margins[:, 0] /= np.median(np.abs(margins[:, 0])) or 1

    def cost(parameters: Vector) -> tuple[float, Vector]:
        noise, honest = parameters[0], expit(margins @ parameters[1:])
        chance = np.maximum((1 - noise) * honest + noise / 2, 1e-100)
        slopes = (1 - noise) * honest * (1 - honest) / chance
        return -np.log(chance).sum(), -np.r_[((0.5 - honest) / chance).sum(), slopes @ margins]

    def fit(most_noise: float) -> Any:
        start = np.r_[most_noise / 10, 3.0, np.zeros(margins.shape[1] - 1)]
        bounds = [(0, most_noise), (0, 50)] + [(-10, 10)] * (margins.shape[1] - 1)
        return minimize(cost, start, jac=True, bounds=bounds, method="L-BFGS-B")

    honest, noisy = fit(0.0), fit(0.9)
    if honest.fun - noisy.fun < NOISE_EVIDENCE:
        return np.zeros(len(margins))
    noise, leads = noisy.x[0], margins @ noisy.x[1:]
    return np.where(margins[:, 0] < 0, noise / 2 - (1 - noise) * expit(leads), 0)


def find_bloc(problem: Problem, model: Any, kept: Mask, wrong: Mask) -> Mask:
    """Removed rows that pull one way: almost in step, or from where the kept rows do not reach.

    Such rows can turn a boundary in many dimensions while lying only just on its wrong side.
    """
    gradients, groups = problem.gradients(model, kept)[0], problem.groups
    places = replace(gradients, slopes=np.ones(len(kept)))
    bloc = np.zeros(len(kept), bool)
    for group in np.unique(groups[wrong]):
        suspects = wrong & (groups == group)
        pulling, squares = gradients.of(suspects), places.of(suspects).squared_norms
        positions = -gradients.positions(pulling.mean)
        # Leave each row's own gradient out of the direction, or every row would be far along it.
        theirs = positions[suspects] + pulling.slopes * squares / suspects.sum()
        beyond = theirs > positions[kept].mean() + BLOC_DISTANCE * positions[kept].std()
        in_step = theirs > BLOC_COSINE * np.sqrt(squares) * np.linalg.norm(pulling.mean)
        if np.count_nonzero(beyond | in_step) >= BLOC_ROWS:
            bloc[suspects] = beyond | in_step
    return bloc
