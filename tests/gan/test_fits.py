"""What the estimators find, at sizes that take a fraction of a second."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robustviz.contamination import Scenario
from robustviz.contamination.laws import autoregressive
from robustviz.estimators.gans import GAN, ScatterGAN
from robustviz.metrics import location_error, scatter_error
from robustviz.studies.compare.oracle import maximum_likelihood

SHIFTED = Scenario(d=20, n=4000, offset=30.0).sample()
ORACLE = location_error(SHIFTED.clean.mean(axis=0), SHIFTED.location)


def fit(data, kind=GAN, **parameters):
    return kind(random_state=0, **parameters).fit(data)


@pytest.mark.parametrize("rule", ["js", "tv", "quadratic", "boosting", (2.0, 1.0)])
def test_every_proper_rule_comes_close_to_the_oracle(rule):
    gan = fit(SHIFTED.data, scoring_rule=rule)
    assert gan.trace_.shape == "spherical"
    assert location_error(gan.trace_.start.location, SHIFTED.location) > 8 * ORACLE
    assert location_error(gan.location_, SHIFTED.location) < 1.35 * ORACLE


@pytest.mark.parametrize("distance", [5.0, 1e6])
def test_kl_lands_on_the_sample_mean(distance):
    data = Scenario(d=5, n=1000, distance=distance).sample().data
    gap = fit(data, scoring_rule="kl").location_ - data.mean(axis=0)
    assert np.linalg.norm(gap) < 0.01 * distance


def test_kl_lands_on_the_sample_covariance():
    data = Scenario(d=3, distance=6.0).sample().data
    covariance = np.cov(data.T)
    found = fit(data, ScatterGAN, scoring_rule="kl").covariance_
    assert scatter_error(found, covariance) < 0.05 * np.linalg.norm(covariance, 2)


@pytest.mark.parametrize(("correlation", "shape"), [(0, "diagonal"), (1, "full")])
def test_units_and_correlations_do_not_matter(correlation, shape):
    root = np.linalg.cholesky(autoregressive(20)).T if correlation else np.eye(20)
    mixing = root * np.geomspace(1e-6, 1e6, 20)
    gan = fit(SHIFTED.data @ mixing)
    assert gan.trace_.shape == shape
    assert location_error(gan.location_ @ np.linalg.inv(mixing), SHIFTED.location) < 1.35 * ORACLE


@pytest.mark.parametrize(
    ("changes", "shape"),
    [
        ({"distance": 50.0}, "spherical"),
        ({"eps": 0.4, "distance": 6.0}, "spherical"),
        ({"law": "cauchy", "outliers": "cauchy", "distance": 10.0}, "spherical"),
        ({"scatter": "spiked"}, "full"),
        ({"scatter": "ar", "eps": 0.0}, "full"),
    ],
)
def test_outliers_are_not_mistaken_for_a_shape(changes, shape):
    assert fit(Scenario(d=20, n=4000, **changes).sample().data, steps=1).trace_.shape == shape


@settings(max_examples=5)
@given(st.integers(0, 1000), st.sampled_from([8.0, 100.0, 1e12]), st.sampled_from([0.0, 1.0, 5.0]))
def test_distant_outliers_cost_little(seed, distance, spread):
    sample = Scenario(d=4, n=500, seed=seed, distance=distance, spread=spread).sample()
    assert location_error(fit(sample.data).location_, sample.clean.mean(axis=0)) < 0.15


@pytest.mark.parametrize("radius", ["known", "learned"])
@pytest.mark.parametrize("law", ["gaussian", "t"])
def test_scatter_comes_close_to_the_oracle(law, radius):
    scenario = Scenario(d=10, n=5000, law=law, scatter="ar", distance=20.0, offset=5.0)
    sample = scenario.sample()
    gan = fit(sample.data, ScatterGAN, dof=sample.dof, radius=radius)
    oracle = scatter_error(maximum_likelihood(sample.clean, sample.dof).scatter, sample.scatter)
    assert scatter_error(gan.covariance_, sample.scatter) < 1.6 * oracle
    assert location_error(gan.location_, sample.location) < 0.1


@pytest.mark.parametrize(
    "cluster",
    [
        {"model": "strong", "attack": "hidden", "scatter": "random"},
        {"outliers": "point", "distance": 3.0},
        {"model": "strong", "attack": "hidden", "d": 5},
        {"outliers": "point", "distance": 6.0, "eps": 0.3},
    ],
)
def test_a_tight_cluster_does_not_capture_the_start(cluster):
    sample = Scenario(**{"d": 20, "offset": 10.0, "seed": 7} | cluster).sample()
    start = fit(sample.data, ScatterGAN, steps=1).trace_.start
    assert location_error(start.location, sample.location) < 0.9  # a captured one is 1.8 or more


def test_a_known_centre_stays_put():
    assert not fit(SHIFTED.data[:200], ScatterGAN, assume_centered=True).location_.any()


def test_the_published_recipe_finds_the_centre_with_any_layers():
    gan = fit(SHIFTED.data, recipe="published", sigma=1.0, hidden=(30, 10), steps=500)
    assert location_error(gan.location_, SHIFTED.location) < 0.25


@pytest.mark.parametrize("radius", ["known", "learned"])
def test_the_published_recipe_improves_on_its_starting_scatter(radius):
    sample = Scenario(d=3, scatter="ar", distance=10.0).sample()
    parameters = {"recipe": "published", "hidden": (30, 10), "radius": radius}
    gan = fit(sample.data, ScatterGAN, steps=200 if radius == "known" else 400, **parameters)
    start = scatter_error(gan.trace_.start.scatter, sample.scatter)
    assert scatter_error(gan.covariance_, sample.scatter) < start / 2


def test_constant_and_redundant_columns_are_carried_along():
    sample = Scenario(d=3, distance=8.0).sample()
    data = np.column_stack([sample.data, np.full(2000, 7.0), sample.data.sum(axis=1)])
    for kind in (GAN, ScatterGAN):
        location = fit(data, kind).location_
        assert np.linalg.norm(location[:3]) < 0.15
        np.testing.assert_allclose(location[3:], [7, location[:3].sum()], atol=1e-6)


def test_one_repeated_row_is_its_own_answer():
    gan = fit(np.tile([1.0, 2.0], (9, 1)), ScatterGAN)
    assert gan.location_.tolist() == [1, 2]
    assert not gan.covariance_.any()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [GAN, ScatterGAN])
def test_cells_near_the_largest_float_are_only_outliers(kind):
    data = Scenario(d=3, n=400, eps=0.0, scatter="ar").sample().data * 1e-3
    data[:20] = [1e308, -1e308, 1e308]
    assert np.linalg.norm(fit(data, kind).location_) < 0.3e-3


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"recipe": "slow"}, "recipe must be"),
        ({"discriminator": "fast", "recipe": "published"}, "needs recipe"),
        ({"hidden": (0,)}, "hidden takes"),
        ({"hidden": 20}, "hidden takes"),
        ({"steps": 2.5}, "steps takes"),
        ({"dof": 0}, "dof must be"),
        ({"sigma": -1}, "sigma must be"),
        ({"device": "abacus"}, "not available"),
    ],
)
def test_a_bad_parameter_is_named(parameters, cause):
    with pytest.raises(ValueError, match=cause):
        fit(SHIFTED.data, **parameters)
