"""Equivariance, consistency, breakdown and the rates of the classical estimators."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ortho_group

from robustviz import Scenario, make_estimator
from robustviz.metrics import location_error, scatter_error, shape_error

SCATTERS = ["covariance-depth", "dimension-halving-scatter", "tyler", "kendall", "mve", "mcd"]
ROWS = Scenario(n=200, d=3, eps=0.1, distance=10.0, seed=3).sample().data


def fit(name, data, **parameters):
    return make_estimator(name, random_state=0, **parameters).fit(data)


def error(name, scenario):
    sample = scenario.sample()
    return location_error(fit(name, sample.data).location_, sample.location)


def far_diagonal(d, eps=0.2):
    """n grows with d, so that the clean rows' error is 0.1 throughout."""
    return Scenario(n=100 * d, d=d, eps=eps, distance=2 * d**0.5, direction="diagonal")


@pytest.mark.parametrize("name", ["coordinate-median", "geometric-median"])
def test_the_medians_lose_the_root_of_the_dimension(name):
    assert error(name, far_diagonal(128)) / error(name, far_diagonal(8)) == pytest.approx(
        4, rel=0.25
    )


def test_dimension_halving_loses_only_the_root_of_a_logarithm():
    errors = [error("dimension-halving", far_diagonal(d)) for d in (8, 128)]
    assert errors[1] / errors[0] < np.sqrt(np.log(128) / np.log(8))


@pytest.mark.parametrize(
    "name", ["coordinate-median", "geometric-median", "tukey-median", "dimension-halving"]
)
def test_the_error_is_linear_in_the_share(name):
    little, much = (error(name, replace(far_diagonal(8, eps), n=30_000)) for eps in (0.04, 0.16))
    assert 3 < much / little < 6


@pytest.mark.parametrize(
    ("name", "mix"),
    [
        ("coordinate-median", np.diag([-2, 0.1, 7])),
        ("kendall", np.diag([-2, 0.1, 7])),
        ("covariance-depth", np.diag([2, 0.1, 7])),
        ("geometric-median", 3 * ortho_group.rvs(3, random_state=0)),
        ("tukey-median", np.array([[2, 1], [-3, 5]])),
        *((name, np.array([[2, 1, 0], [-3, 5, 1], [1, 1, 9]])) for name in ("tyler", "mcd", "mve")),
    ],
)
def test_equivariance(name, mix):
    """Each under the largest group that its theory, or our search, promises."""
    rows = ROWS[:, : len(mix)]
    plain, mixed = fit(name, rows), fit(name, rows @ mix + 5)
    back = np.linalg.inv(mix)
    # Two searches for the tightest half may end on halves that differ by a few rows.
    slack = 0.05 if name in ("mcd", "mve") else 1e-4
    np.testing.assert_allclose((mixed.location_ - 5) @ back, plain.location_, atol=slack)
    if name in SCATTERS:
        np.testing.assert_allclose(back.T @ mixed.covariance_ @ back, plain.covariance_, atol=slack)


@pytest.mark.parametrize("name", SCATTERS)
@pytest.mark.parametrize("dof", [None, 3])
def test_each_scatter_is_consistent_for_its_reference_law(name, dof):
    law = {"law": "t", "dof": dof} if dof else {}
    sample = Scenario(n=20_000, d=3, eps=0, scatter="ar", offset=4.0, **law).sample()
    estimator = fit(name, sample.data, dof=dof)
    assert scatter_error(estimator.covariance_, sample.scatter) < 0.12
    assert location_error(estimator.location_, sample.location) < 0.05


@pytest.mark.parametrize("name", ["coordinate-median", "geometric-median", "mve", "mcd"])
def test_breakdown_is_near_a_half(name):
    bad = Scenario(n=400, d=3, eps=0.45, distance=1e6)
    assert error(name, bad) < 3
    assert error(name, replace(bad, eps=0.55)) > 1e5


def test_tyler_breaks_down_beyond_one_in_d():
    def stretch(eps):
        rows = Scenario(n=2000, d=10, eps=eps, outliers="point", distance=1e3).sample().data
        return np.linalg.cond(fit("tyler", rows).covariance_)

    assert stretch(0.04) < 5 < 1000 < stretch(0.2)


def test_tyler_ignores_the_length_of_each_row():
    rows = np.vstack([ROWS, -ROWS])
    stretched = rows * np.tile(np.random.default_rng(0).lognormal(0, 2, 200), 2)[:, None]
    shapes = [fit("tyler", each).covariance_ for each in (stretched, rows)]
    assert shape_error(*shapes) < 1e-4


def test_kendalls_error_grows_with_the_dimension():
    def missed(d):
        sample = replace(far_diagonal(d), n=2000, distance=5 * d**0.5).sample()
        return scatter_error(fit("kendall", sample.data).covariance_, sample.scatter)

    assert missed(40) / missed(10) == pytest.approx(4, rel=0.25)


@pytest.mark.parametrize("d", [10, 40], ids=["all products", "top axes"])
def test_dimension_halving_for_scatter_keeps_its_rate(d):
    sample = replace(far_diagonal(d), scatter="ar", distance=5 * d**0.5).sample()
    estimate = fit("dimension-halving-scatter", sample.data).covariance_
    relative = scatter_error(estimate, sample.scatter) / np.linalg.norm(sample.scatter, 2)
    assert relative < np.sqrt(0.2 * np.log(d)) / 2


def test_the_mve_works_where_no_random_start_is_clean():
    sample = replace(far_diagonal(100), scatter="ar", distance=50.0).sample()
    oracle = scatter_error(np.cov(sample.clean.T), sample.scatter)
    assert scatter_error(fit("mve", sample.data).covariance_, sample.scatter) < 1.2 * oracle


def test_an_impossible_dof_is_named():
    with pytest.raises(ValueError, match="dof must be positive"):
        fit("tyler", ROWS, dof=0)
