"""The law of the radius ξ, and the calibration that splits the scale between ξ and A."""

import math

import numpy as np
from scipy import special
from scipy.optimize import brentq

from robustviz.records import Vector

MAD_PER_SD = float(special.ndtri(0.75))


def even_levels(count: int) -> Vector:
    return (np.arange(count) + 0.5) / count


def log_radii(levels: Vector, d: int, dof: float) -> Vector:
    """Quantiles of log‖X‖ for a standard Student (or, at infinite `dof`, Gaussian) X."""
    squares = (
        special.chdtri(d, 1 - levels) if math.isinf(dof) else d * special.fdtri(d, dof, levels)
    )
    return np.log(squares) / 2


def nearest_dof(seen: Vector, d: int) -> float:
    """The Student law whose inner log radii, which outliers disturb least, spread as `seen` do."""
    inner, dofs = np.array([0.05, 0.35]), np.geomspace(0.5, 1_000, 50)
    spreads = np.array([np.ptp(log_radii(inner, d, dof)) for dof in dofs])
    return float(dofs[np.abs(spreads - np.ptp(np.quantile(seen, inner))).argmin()])


def mad_per_scale(dof: float) -> float:
    """The median of |X₁| under the standard law."""
    return MAD_PER_SD if math.isinf(dof) else float(special.stdtrit(dof, 0.75))


def published_calibration(coordinate: Vector, dof: float) -> float:
    """The a with E H(a·g·U₁) = E H(X₁), for H(x) = min(|x|, 1) and X of the standard law.

    `coordinate` holds draws of g·U₁. The scatter to report is then AᵀA / a².
    """
    below_one = even_levels(200)
    beyond = special.ndtr(-below_one) if math.isinf(dof) else special.stdtr(dof, -below_one)
    target = 2 * beyond.mean()  # E min(|X|, 1) = ∫₀¹ P(|X| > x) dx

    def excess(log_factor: float) -> float:
        return float(np.minimum(np.abs(coordinate) * math.exp(log_factor), 1).mean() - target)

    return math.exp(brentq(excess, -100, 100))
