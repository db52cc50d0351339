from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull
from scipy.special import ndtr, ndtri

from robustviz import Scenario, make_estimator
from robustviz.classical.depth import shares_in_slabs
from robustviz.classical.planar_depth import (
    deepest_region,
    depth_region,
    planar_median,
    shallowest_side,
)
from robustviz.classical.polygons import centroid
from robustviz.classical.tv_learning import DIRECTIONS, TvLearning
from robustviz.studies.depth_cost import side_counts

on_a_grid = st.tuples(st.integers(-3, 3), st.integers(-3, 3))
tied_rows = st.lists(on_a_grid, min_size=1, max_size=14).map(lambda rows: np.array(rows, float))


def depth_by_brute_force(rows, point):
    """Try a half-plane just to each side of every line from the point to a row."""
    offsets = rows - point
    bearings = np.arctan2(offsets[:, 1], offsets[:, 0])
    angles = np.add.outer(bearings, np.add.outer([np.pi / 2, -np.pi / 2], [1e-5, -1e-5])).ravel()
    return (offsets @ [np.cos(angles), np.sin(angles)] >= -1e-8).sum(axis=0).min()


def crossings(rows):
    """The rows, and every point where two lines through rows meet: the corners of all regions."""
    ends = np.column_stack([rows, np.ones(len(rows))])
    lines = [np.cross(*pair) for pair in combinations(ends, 2)]
    met = [np.cross(*pair) for pair in combinations(lines, 2)]
    return [*rows, *(each[:2] / each[2] for each in met if abs(each[2]) > 1e-9)]


@given(tied_rows, on_a_grid)
def test_planar_depth_is_exact_among_ties_and_collinear_rows(rows, point):
    assert shallowest_side(rows, np.array(point))[0] == depth_by_brute_force(rows, point)


@given(tied_rows.map(lambda rows: rows[:7]))
def test_no_point_is_deeper_than_the_planar_median(rows):
    most, region = deepest_region(rows)
    assert most == max(depth_by_brute_force(rows, point) for point in crossings(rows))
    assert depth_by_brute_force(rows, centroid(region)) == most
    assert most >= len(rows) / 3  # the centre point theorem


def test_a_region_holds_exactly_the_points_of_its_depth():
    rows = Scenario(n=60, d=2).sample().data
    points = np.random.default_rng(0).normal(0, 2, (300, 2))
    depths = np.array([depth_by_brute_force(rows, point) for point in points])
    for depth in (1, 5, 15):
        edges = ConvexHull(depth_region(rows, depth)).equations
        inside = (points @ edges[:, :2].T + edges[:, 2] <= 0).all(axis=1)
        np.testing.assert_array_equal(inside, depths >= depth)


def test_counting_every_half_space_gives_the_depth():
    rows = Scenario(n=40, d=2).sample().data
    assert side_counts(rows, np.arange(40)[:, None]).min() == depth_by_brute_force(rows, 0)


@pytest.mark.parametrize("d", [2, 10, 60])
def test_the_tukey_median_keeps_its_bias_bound_whatever_the_dimension(d):
    """Chen, Gao and Ren: the worst bias is Φ⁻¹((1 + ε) / (2 − 2ε))."""
    sample = Scenario(n=3000, d=d, eps=0.1, outliers="point", distance=100.0).sample()
    estimator = make_estimator("tukey-median", random_state=0).fit(sample.data)
    assert estimator.exact_ == (d == 2)
    assert np.linalg.norm(estimator.location_) < ndtri(1.1 / 1.8) + 1.5 * np.sqrt(d / 3000)


@pytest.mark.parametrize(("eps", "broken"), [(0.3, False), (0.36, True)])
def test_the_planar_median_breaks_down_at_a_third(eps, broken):
    rows = Scenario(n=1000, d=2, eps=eps, outliers="point", distance=1e4).sample().data
    assert (np.linalg.norm(planar_median(rows)) > 100) == broken


@pytest.mark.parametrize("outliers", ["shift", "point", "cauchy"])
def test_no_covariance_nearby_is_much_deeper_than_the_deepest(outliers):
    rows = Scenario(n=300, d=2, outliers=outliers, scatter="ar").sample().data
    estimator = make_estimator("covariance-depth", random_state=0).fit(rows)

    def depth(scatter):
        shares = shares_in_slabs(rows - estimator.location_, ndtri(0.75) ** 2 * scatter, DIRECTIONS)
        return np.minimum(shares, 1 - shares).min()

    mixes = np.eye(2) + np.random.default_rng(0).normal(0, 0.1, (200, 2, 2))
    rivals = [depth(mix @ estimator.covariance_ @ mix.T) for mix in mixes]
    assert depth(estimator.covariance_) >= max(rivals) - 0.01


def test_tv_learning_minimises_the_loss_on_the_slide():
    rows, radius = Scenario(n=200, d=2).sample().data, 2.0
    learning = TvLearning(rows)
    estimate = learning.estimate(radius)
    best = learning.best_rival(estimate, radius)

    def excess(rival):
        """The share of rows where the rival is likelier, less the model's chance of that."""
        gap = np.linalg.norm(rival - estimate)
        nearer = (
            np.linalg.norm(rows - rival, axis=1) <= np.linalg.norm(rows - estimate, axis=1) + 1e-9
        )
        return nearer.mean() - ndtr(-gap / 2)

    shifts = np.random.default_rng(0).uniform(-1.4, 1.4, (200, 2))
    assert excess(best.centre) == pytest.approx(best.loss)
    assert max(excess(estimate + shift) for shift in shifts) <= best.loss + 0.005
    others = [learning.best_rival(estimate + shift / 4, radius).loss for shift in shifts[:30]]
    assert min(others) >= best.loss - 1e-4


@pytest.mark.parametrize("seed", range(3))
def test_tv_learning_tends_to_the_tukey_median(seed):
    rows = Scenario(n=500, d=2, seed=seed).sample().data
    learning, (most, region) = TvLearning(rows), deepest_region(rows)
    far, near = learning.estimate(8.0), learning.estimate(0.001)
    assert np.linalg.norm(near - centroid(region)) < 0.02 < np.linalg.norm(far - centroid(region))
    assert learning.best_rival(near, 0.001).loss == pytest.approx(0.5 - most / 500, abs=0.003)
