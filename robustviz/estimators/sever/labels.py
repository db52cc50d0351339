"""Signs that a classifier's labels are false: errors far from the boundary, and a bloc."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from robustviz.estimators.sever.gradients import decisions
from robustviz.estimators.sever.rounds import Problem
from robustviz.filtering.quota import minority
from robustviz.records import Mask, Matrix, Vector

# The log-likelihood that false labels must gain over a calibrated model before any is assumed.
NOISE_EVIDENCE = 5.0
# Errors lie deep if three quarters of them have this share of the usual margin. Honest ones crowd
# at the boundary.
DEEP = 0.6
# A bloc is at least this many misclassified rows, which lie this many standard deviations out
# together, or whose gradients have this cosine with their mean. Lower suspects more honest errors.
BLOC_ROWS, BLOC_DISTANCE, BLOC_COSINE = 5, 4.0, 0.85
# A bloc's core outnumbers the other classes there by this much; if not, the classes honestly mix.
BLOC_MAJORITY = 4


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


def errors_lie_deep(problem: Problem, model: Any) -> bool:
    """Whether every class is mostly right, yet the errors are as far from the boundary as the rest.

    Such labels are false even if, between classes far apart, they change no prediction.
    """
    margins = _margins(problem, model)[:, 0]
    wrong = margins < 0
    if not wrong.any() or (np.bincount(problem.groups, wrong) > minority(problem.groups)).any():
        return False
    return bool(np.quantile(-margins[wrong], 0.25) > DEEP * np.median(margins[~wrong]))


def find_bloc(problem: Problem, model: Any, kept: Mask, wrong: Mask) -> tuple[Mask, Mask]:
    """Removed rows that pull the same way from a place where few kept rows reach.

    Such rows can turn a boundary in many dimensions while lying only just on its wrong side. The
    second mask holds every row of their neighbourhood, whatever its label.
    """
    gradients, groups = problem.gradients(model, kept)[0], problem.groups
    norms = np.sqrt(replace(gradients, slopes=np.ones(len(kept))).squared_norms)
    bloc, neighbourhood = np.zeros((2, len(kept)), bool)
    for group in np.unique(groups[wrong]):
        suspects = wrong & (groups == group)
        pull = gradients.of(suspects).mean
        positions = -gradients.positions(pull)
        # Leave each row's own gradient out of the direction, or every row would be far along it.
        positions[suspects] += (gradients.slopes * norms**2)[suspects] / suspects.sum()
        apart = positions > positions[kept].mean() + BLOC_DISTANCE * positions[kept].std()
        in_step = positions > BLOC_COSINE * norms * np.linalg.norm(pull)
        if (in_step & suspects).sum() > (in_step & kept).sum():
            apart |= in_step
        if np.count_nonzero(apart & suspects) < BLOC_ROWS:
            continue
        alignment = positions / norms
        core = apart & (alignment >= np.median(alignment[apart & suspects]))
        if (core & suspects).sum() >= BLOC_MAJORITY * (core & (groups != group)).sum():
            bloc |= apart & suspects
            neighbourhood |= apart
    return bloc, neighbourhood
