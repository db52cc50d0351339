"""The strong model: an adversary reads the sample, deletes rows, and writes as many new ones.

Each works on whitened rows (centre 0, scatter I) and returns the positions that it deletes with
the rows that it puts there.
"""

from collections.abc import Callable

import numpy as np

from robustviz.contamination.huber import Aim
from robustviz.contamination.laws import Choice
from robustviz.records import Indices, Matrix, Vector

Replacement = tuple[Indices, Matrix]

# The standard deviation of the hidden cluster, in units of the clean rows'.
TIGHT = 0.1


def _lowest(values: Vector, count: int) -> Indices:
    return np.argsort(values)[:count]


def _any(rows: Matrix, aim: Aim) -> Indices:
    return aim.rng.permutation(len(rows))[: aim.count]


def _moved(rows: Matrix, directions: Matrix | Vector, to: Vector | float) -> Matrix:
    """The rows, each slid along its direction to the position `to`, and otherwise untouched."""
    return rows + (to - np.vecdot(rows, directions))[:, None] * directions


def _delete_tail(rows: Matrix, aim: Aim) -> Replacement:
    """Refill from the survivors' own positions, so that no new row looks out of place."""
    direction = aim.directions[0]
    along = rows @ direction
    victims = _lowest(along, aim.count)
    positions = aim.rng.choice(np.delete(along, victims), aim.count)
    return victims, _moved(rows[victims], direction, positions)


def _hide_cluster(rows: Matrix, aim: Aim) -> Replacement:
    radius = np.median(np.linalg.norm(rows, axis=1))
    centre = radius * np.sqrt(1 - TIGHT**2) * aim.directions[0]
    return _any(rows, aim), centre + TIGHT * aim.noise()


def _match_variance(rows: Matrix, aim: Aim) -> Replacement:
    """Pile the new rows at the position that leaves the variance along the direction as it was."""
    direction = aim.directions[0]
    along = rows @ direction
    victims = _lowest(along, aim.count)
    survivors, share = np.delete(along, victims), aim.count / len(rows)
    # A share s at a gap g from the survivors gives the variance (1 − s) var + s (1 − s) g².
    lacking = max(along.var() - (1 - share) * survivors.var(), 0)
    position = survivors.mean() + np.sqrt(lacking / (share * (1 - share)))
    return victims, _moved(rows[victims], direction, position)


def _shift_medians(rows: Matrix, aim: Aim) -> Replacement:
    """Ordinary rows with every sign made positive: each column's median moves the same way."""
    victims = _lowest(np.sign(rows).sum(axis=1), aim.count)
    return victims, np.abs(rows[victims])


def _spread_out(rows: Matrix, aim: Aim) -> Replacement:
    victims = _any(rows, aim)
    return victims, _moved(rows[victims], aim.dealt_directions(), aim.distance)


ATTACKS: dict[str, Choice[Callable[[Matrix, Aim], Replacement]]] = {
    "tail": Choice(
        "Tail deletion",
        "Deletes one tail and adds ordinary-looking rows. No filter can bring the tail back.",
        _delete_tail,
        ("direction",),
    ),
    "hidden": Choice(
        "Hidden cluster",
        "Measures the sample's ordinary radius, and moves rows into a tight cluster there.",
        _hide_cluster,
        ("direction",),
    ),
    "variance": Choice(
        "Variance-matched",
        "Moves one tail across so that the mean shifts and the variance stays as it was.",
        _match_variance,
        ("direction",),
    ),
    "median": Choice(
        "Against the coordinate median",
        "Makes every cell of the most negative rows positive, so all d medians move at once.",
        _shift_medians,
    ),
    "directions": Choice(
        "Several directions",
        "Splits its rows among directions, so that no one eigenvalue is large.",
        _spread_out,
        ("distance", "clusters", "direction"),
    ),
}
