"""Where the game starts: a rough robust centre, and a frame in which the rows look round."""

from dataclasses import dataclass

import numpy as np

from robustviz.classical.frame import unit_rows
from robustviz.gan.clusters import FLAT, find_cluster, lopsided
from robustviz.gan.game import Game
from robustviz.gan.history import Estimate
from robustviz.gan.radius import mad_per_scale
from robustviz.moments import column_medians
from robustviz.records import Matrix, Vector

START_ROWS = 10_000  # a rough start gains nothing from more
TEST_ROWS = 4_000
ROWS_PER_COLUMN = 5  # with fewer, a full shape adds more noise than it removes
# The largest ratios, beyond noise, between the spreads of data that counts as round: of the
# extreme directions, and of the quartiles. Missing a shape costs more than fitting one in vain.
EXTREME_CONTRAST = 1.3
TYPICAL_CONTRAST = 1.04
CORE_SHARE = 0.3  # the nearest half would take in outliers that hide in a heavy tail
CORE_REFITS = 2
CLUSTER_ROUNDS = 3
CAPTURED_SPREAD = 1.5  # lower would discard sound refits of small samples
FARTHEST = 1e6  # in starting scales; further rows are drawn in, so that float32 can square them


class NoSpreadError(ValueError):
    """Most rows are one point, so there is no game to play, and that point is the answer."""

    def __init__(self, point: Vector) -> None:
        super().__init__("Every column has the same value in most rows.")
        self.estimate = Estimate(point, np.zeros((len(point), len(point))))


@dataclass(frozen=True)
class Start:
    """Data rows are `origin + y @ axes`. Directions with no spread are left out of y."""

    shape: str
    origin: Vector
    axes: Matrix
    """(k, d)."""
    inverse: Matrix
    """(d, k)."""

    def standardise(self, data: Matrix) -> Matrix:
        with np.errstate(over="ignore", invalid="ignore"):
            rows = (data - self.origin) @ self.inverse
        return np.fmax(np.fmin(rows, FARTHEST, out=rows), -FARTHEST, out=rows)  # NaN is far too

    def restore(self, rows: Matrix) -> Matrix:
        return self.origin + rows @ self.axes


def find_start(data: Matrix, game: Game, rng: np.random.Generator) -> Start:
    n, d = data.shape
    rows = data[rng.choice(n, min(n, START_ROWS), replace=False)]
    origin = np.zeros(d) if game.assume_centered else column_medians(rows)
    if not game.score.robust:
        # In standard deviations the mean is within one unit of the median, whatever the outliers.
        shape = "diagonal" if game.shape == "auto" else game.shape
        spread = _root_mean_square(data - origin)
        return _along_columns(shape, origin, spread)
    if game.sigma is not None and (game.shape in ("auto", "spherical") or game.recipe != "fast"):
        shape = "spherical" if game.shape == "auto" else game.shape
        return _along_columns(shape, origin, np.full(d, game.sigma))

    spread = column_medians(np.abs(rows - origin)) / mad_per_scale(game.dof)
    start = _along_columns(game.shape, origin, spread)
    if game.shape == "auto":
        shape = _simplest_shape(start.standardise(rows[:TEST_ROWS]), spread[spread > 0], n)
        start = _along_columns(shape, origin, spread)
    if start.shape == "full" and game.recipe == "fast" and len(rows) >= ROWS_PER_COLUMN * d:
        return _fit_core(rows, start, game.assume_centered)
    return start


def _root_mean_square(centred: Matrix) -> Vector:
    """Of each column, in units whose squares neither overflow nor vanish."""
    largest = np.abs(centred).max(axis=0)
    centred = centred / np.where(largest > 0, largest, 1)
    return largest * np.linalg.norm(centred, axis=0) / np.sqrt(len(centred))


def _along_columns(shape: str, origin: Vector, spread: Vector) -> Start:
    varies = spread > 0
    if not varies.any():
        raise NoSpreadError(origin)
    units = spread[varies]
    if shape == "spherical":
        units = np.full_like(units, np.median(units))
    columns = np.eye(len(origin))[varies]
    return Start(shape, origin, columns * units[:, None], columns.T / units)


def _simplest_shape(standardised: Matrix, spread: Vector, n: int) -> str:
    """The simplest shape under which the rows spread about equally in every direction."""
    d = len(spread)
    if d <= 1:
        return "spherical"
    if n < ROWS_PER_COLUMN * d:
        return "spherical" if _alike(spread, n) else "diagonal"
    if _looks_round(standardised * (spread / spread.max())):
        return "spherical"
    return "diagonal" if _looks_round(standardised) else "full"


def _looks_round(rows: Matrix) -> bool:
    """One half proposes the directions and the other measures them, so noise is not a shape."""
    rows = rows[~lopsided(rows @ _principal_axes(rows)[:, -1])]
    proposing, measuring = rows[::2], rows[1::2]
    along = measuring @ _principal_axes(proposing)
    return _alike(column_medians(np.abs(along - column_medians(along))), len(measuring))


def _principal_axes(rows: Matrix) -> Matrix:
    """As columns, the widest last. Only the rows' directions count, so far rows weigh no more."""
    signs = unit_rows(rows - column_medians(rows))
    return np.linalg.eigh(signs.T @ signs).eigenvectors


def _alike(mads: Vector, n: int) -> bool:
    least, low, high, most = np.quantile(mads, [0, 0.25, 0.75, 1])
    noise = 1.5 / np.sqrt(n)  # the standard error of a log MAD, for tails up to Cauchy's
    return bool(
        most <= EXTREME_CONTRAST * np.exp(5 * noise) * least
        and high <= TYPICAL_CONTRAST * np.exp(2 * noise) * low
    )


def _fit_core(rows: Matrix, by_column: Start, centred: bool) -> Start:
    """Refit on the nearest rows. A cluster among them would be whitened into the bulk, and the
    game would then cover it; so lopsided tails are set aside first."""
    for _ in range(CLUSTER_ROUNDS):
        start = by_column
        for _ in range(CORE_REFITS):
            start = _refit_nearest(rows, start, by_column, centred)
        cluster = find_cluster(start.standardise(rows))
        if not cluster.any():
            break
        rows = rows[~cluster]
    # The right frame evens the radii out. One that a tight cluster has captured spreads them.
    captured = _radial_spread(rows, start) > CAPTURED_SPREAD * _radial_spread(rows, by_column)
    return by_column if captured else start


def _radial_spread(rows: Matrix, start: Start) -> float:
    """Of the log radii, from the innermost rows to the middle."""
    inner, middle = np.quantile(np.linalg.norm(start.standardise(rows), axis=1), [0.05, 0.5])
    return float(np.log((middle + FLAT) / (inner + FLAT)))


def _refit_nearest(rows: Matrix, start: Start, by_column: Start, centred: bool) -> Start:
    distances = np.linalg.norm(start.standardise(rows), axis=1)
    count = max(round(CORE_SHARE * len(rows)), 3 * len(by_column.axes))
    core = rows[np.argsort(distances)[:count]]
    origin = start.origin if centred else core.mean(axis=0)
    deviations = (core - origin) @ by_column.inverse
    variances, directions = np.linalg.eigh(deviations.T @ deviations / len(core))
    kept = variances > FLAT * max(variances[-1], 1.0)
    if not kept.any():
        return start
    scales, directions = np.sqrt(variances[kept]), directions[:, kept]
    axes, inverse = (directions * scales).T, directions / scales
    if kept.all():  # the symmetric root does not hang on the signs of the eigenvectors
        axes, inverse = directions @ axes, inverse @ directions.T
    return Start("full", origin, axes @ by_column.axes, by_column.inverse @ inverse)
