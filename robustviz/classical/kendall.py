"""A scatter matrix from Kendall's τ and the columns' MADs."""

import numpy as np

from robustviz.classical.elliptical import nearest_semidefinite, squared_radius_quantile
from robustviz.classical.medians import typical_size
from robustviz.moments import blocks, column_medians
from robustviz.records import Matrix, Vector

# Up to 2,000 rows this is every pair, and τ is exact.
MIN_PAIRS = 2_000_000
# Pairing each row with k others adds about 1.75/k to the variance of τ; the time grows as k.
MIN_PARTNERS = 40


def kendall_tau(data: Matrix, rng: np.random.RandomState) -> Matrix:
    """Kendall's τ-b for all pairs of columns, as one product of the signs of row differences.

    The rows stand in a shuffled circle, and each is compared with the next few. When those reach
    half way round, that is every pair; before, it is a balanced incomplete U-statistic.
    """
    n, d = data.shape
    partners = min(max(MIN_PARTNERS, MIN_PAIRS // n), n // 2)
    circle = data[np.resize(rng.permutation(n), n + partners)]
    agreement = np.zeros((d, d))
    for block in blocks(n, d, least=4 * d):
        for gap in range(1, partners + 1):
            count = gap if 2 * gap == n else n  # opposite rows would otherwise meet twice
            first, second = circle[:count][block], circle[gap : gap + count][block]
            signs = np.subtract(first > second, first < second, dtype=np.int8).astype(np.float32)
            agreement += signs.T @ signs
    untied = np.sqrt(np.maximum(np.diag(agreement), 1))
    return agreement / np.outer(untied, untied)


def kendall_scatter(data: Matrix, dof: float, rng: np.random.RandomState) -> tuple[Vector, Matrix]:
    """The coordinate median, and the scatter s_j s_k sin(π τ_jk / 2) of an elliptical law."""
    centre = column_medians(data)
    scales = typical_size(data - centre) / np.sqrt(squared_radius_quantile(0.5, 1, dof))
    correlation = nearest_semidefinite(np.sin(np.pi / 2 * kendall_tau(data, rng)))
    return centre, correlation * np.outer(scales, scales)
