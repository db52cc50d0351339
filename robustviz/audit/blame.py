"""Which cells make an outlier odd, and what the other columns suggest for them."""

from typing import NamedTuple

import numpy as np

from robustviz.audit.gaussian import Gaussian
from robustviz.audit.model import Model
from robustviz.audit.population import Population
from robustviz.records import Mask, Matrix, Vector

MOST_GUILTY = 3
# After the worst cell, another is guilty only beyond this many standard deviations.
FURTHER_GUILT = 4.0
# One more guilty cell must lower the rest of the row's squared distance by this much, and by
# more if the value that is suggested for it is itself far out.
GUILT_COST, ABSURD_COST = 6.0, 25.0
# Ranges reach this many standard deviations from the prediction: 95% of Gaussian rows.
RANGE_WIDTH = 2.0
# A cell is ordinary by itself between these quantiles of its column.
ORDINARY = np.array([0.01, 0.99])
# Cells whose residuals are this close to the worst one's could each be the wrong one.
TIE = 0.9


class Blame(NamedTuple):
    """For some rows, one entry a cell, in standard units."""

    guilt: Matrix
    """0 for an innocent cell; otherwise 1 for the row's worst, 2 for the next, and so on."""
    low: Matrix
    high: Matrix
    """The range that the row's innocent cells suggest for a guilty one."""
    partners: Mask
    """Where every cell is ordinary by itself: the cells that the worst one disagrees with."""
    is_alone: Mask
    """Where the ranges are the columns' own, for lack of rows to predict one from the others."""


def blame(model: Model, home: int, rows: Matrix) -> Blame:
    """Blame the fewest cells. A wrong cell can carry a row over to another population."""
    prints = model.fingerprints(rows)
    best = _blame_within(model.populations[home], rows, prints)
    for other in model.real_populations:
        if other != home:
            there = _blame_within(model.populations[other], rows, prints)
            is_simpler = there.guilt.max(axis=1) < best.guilt.max(axis=1)
            for own, theirs in zip(best, there, strict=True):
                own[is_simpler] = theirs[is_simpler]
    return best


def _blame_within(population: Population, rows: Matrix, fingerprints: Vector | None) -> Blame:
    rows = population.aligned(rows)
    cell_test, row_test = population.cell_test, population.row_test
    outline = population.outline
    lowest, highest = outline.quantiles(ORDINARY)
    is_ordinary = ~((rows < lowest) | (rows > highest))

    residuals = np.abs(cell_test.residuals(rows, fingerprints))
    if cell_test.fit is None:
        guilt = _worst_alone(residuals)
        reach = RANGE_WIDTH * cell_test.spread
        low = np.tile(cell_test.centre - reach, (len(rows), 1))
        high = low + 2 * reach
    else:
        guilt, low, high = _peel(cell_test.fit, rows, residuals, is_ordinary)
        if row_test and not row_test.features.components:
            # A value far too small hides among a skewed column's raw values; its logarithm shows.
            features = row_test.features
            bent = features(rows)
            bent_residuals = np.abs(row_test.fit.residuals(bent).cells)
            at = np.flatnonzero(
                (residuals.max(axis=1) < FURTHER_GUILT)
                & (bent_residuals.max(axis=1) > residuals.max(axis=1))
            )
            cells = np.ix_(at, features.columns)
            found = _peel(row_test.fit, bent[at], bent_residuals[at], is_ordinary[cells])
            guilt[at], residuals[at] = 0, 0
            guilt[cells], residuals[cells] = found[0], bent_residuals[at]
            low[cells], high[cells] = map(features.unskew.undo, found[1:])

    # A range that runs past every value of a column, below zero say, would only puzzle.
    least, most = outline.quantiles(np.array([0.0, 1.0]))
    low = np.where((low < least) & (high > least), least, low)
    high = np.where((high > most) & (low < most), most, high)

    is_combination = (is_ordinary | (guilt == 0)).all(axis=1) & (cell_test.fit is not None)
    rivals = np.where(guilt == 0, residuals, 0)
    partners = (rivals >= TIE * rivals.max(axis=1, keepdims=True)) & (rivals > RANGE_WIDTH)
    partners &= (is_combination & ((guilt > 0).sum(axis=1) == 1))[:, None] & is_ordinary
    offset = 0 if population.offset is None else population.offset
    return Blame(
        guilt, low + offset, high + offset, partners, np.full(len(rows), cell_test.fit is None)
    )


def _worst_alone(residuals: Matrix) -> Matrix:
    places = (-residuals).argsort(axis=1).argsort(axis=1) + 1.0
    return places * ((places == 1) | ((places <= MOST_GUILTY) & (residuals > FURTHER_GUILT)))


def _peel(
    fit: Gaussian, rows: Matrix, residuals: Matrix, is_ordinary: Mask
) -> tuple[Matrix, Matrix, Matrix]:
    """Make the worst cell a gap and judge the rest again, until they agree with each other."""
    guilt, rest, active = np.zeros(rows.shape), rows.copy(), np.arange(len(rows))
    is_candidate = (residuals > 0) | (residuals.max(axis=1, keepdims=True) == 0) & ~np.isnan(rows)
    for turn in range(1, MOST_GUILTY + 1):
        # Between cells that explain the row equally well, blame the one that is odd by itself.
        weight = (residuals + 1e-9) * np.where(is_ordinary[active], TIE, 1) * is_candidate[active]
        active, worst = active[weight.any(axis=1)], weight.argmax(axis=1)[weight.any(axis=1)]
        guilt[active, worst], rest[active, worst] = turn, np.nan
        residuals = np.abs(fit.residuals(rest[active]).cells) * is_candidate[active]
        is_still_odd = residuals.max(axis=1, initial=0) > FURTHER_GUILT
        active, residuals = active[is_still_odd], residuals[is_still_odd]
    _prefer_far_cells(fit, rows, is_candidate, guilt)
    expected, spread = fit.predict(np.where(guilt > 0, np.nan, rows))
    return guilt, expected - RANGE_WIDTH * spread, expected + RANGE_WIDTH * spread


def _prefer_far_cells(fit: Gaussian, rows: Matrix, is_candidate: Mask, guilt: Matrix) -> None:
    """Wrong cells that agree, as three sizes of 0 do, frame the right ones. Try blaming them."""
    spread = np.sqrt(np.square(fit.axes) @ fit.variances)

    def cost(blamed: Mask) -> Vector:
        mended = fit.predict(np.where(blamed, np.nan, rows))[0]
        is_absurd = np.abs(mended - fit.centre) > FURTHER_GUILT * spread
        cells = blamed * np.where(is_absurd, ABSURD_COST, GUILT_COST)
        return fit.squared_distances(mended) + cells.sum(axis=1)

    alone = np.nan_to_num(np.abs(rows - fit.centre) / spread) * is_candidate
    rival = _worst_alone(alone) * (alone > FURTHER_GUILT)
    is_better = (cost(rival > 0) < cost(guilt > 0) - 1e-6) & rival.any(axis=1)
    guilt[is_better] = rival[is_better]
