from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robustviz import Scenario, make_estimator
from robustviz.contamination.scenario import CHOICES
from robustviz.metrics import location_error, scatter_error
from robustviz.records import Stop
from robustviz.studies.progress import judge

ROW_1 = Scenario(n=50_000, d=100, offset=20)
LOCATION_TABLE = [
    ROW_1,
    replace(ROW_1, n=5000),
    replace(ROW_1, d=200, distance=0.5 * 200**0.5),
    replace(ROW_1, eps=0.05),
    replace(ROW_1, distance=50),
    replace(ROW_1, outliers="covariance"),
    replace(ROW_1, outliers="cauchy-cells"),
]
POINT_MASSES = [
    replace(ROW_1, outliers="point", distance=distance, n=n, d=d)
    for distance in (2, 3, 10)
    for n, d in ((20_000, 50), (2000, 50), (5000, 5))
]


def fit(name, sample, **parameters):
    return make_estimator(name, random_state=0, **parameters).fit(sample.data)


def error_over_oracle(name, scenario, seeds=(11, 12, 13)):
    errors = np.zeros(2)
    for seed in seeds:
        sample = replace(scenario, seed=seed).sample()
        estimates = fit(name, sample).location_, sample.data[~sample.is_outlier].mean(axis=0)
        errors += [location_error(estimate, sample.location) for estimate in estimates]
    return errors[0] / errors[1]


@pytest.mark.parametrize("scenario", LOCATION_TABLE + POINT_MASSES)
def test_the_tuned_filter_matches_the_clean_rows_mean(scenario):
    assert error_over_oracle("filter", scenario) <= 1.1


@pytest.mark.parametrize("scatter", ["ar", "spiked", "random"])
@pytest.mark.parametrize("eps", [0, 0.2])
def test_the_tuned_filter_whitens_rows_that_are_not_spherical(scatter, eps):
    scenario = Scenario(scatter=scatter, eps=eps, n=4000, d=20, distance=10, offset=5)
    assert error_over_oracle("filter", scenario) <= 1.15


def test_the_tuned_filter_sees_outliers_in_a_column_with_a_tiny_unit():
    data = np.random.default_rng(0).normal(size=(3000, 5))
    data[:450, 0] += 6
    units = np.array([1e-6, 1, 1, 1, 1e6])
    estimate = make_estimator("filter").fit(data * units).location_ / units
    np.testing.assert_allclose(estimate, data[450:].mean(axis=0), atol=0.03)


def test_the_tuned_filter_needs_no_matrix_for_many_columns():
    scenario = Scenario(n=3000, d=1200, distance=8, offset=100)
    assert error_over_oracle("filter", scenario, seeds=[1]) <= 1.05


@pytest.mark.parametrize("name", ["filter", "filter-covariance"])
@pytest.mark.parametrize(("n", "d"), [(50, 2), (200, 20), (2000, 1), (2000, 30)])
def test_clean_rows_are_left_alone(name, n, d):
    samples = (Scenario(eps=0, n=n, d=d, seed=seed).sample() for seed in range(10))
    assert np.mean([fit(name, sample).support_.mean() for sample in samples]) > 0.99


@pytest.mark.parametrize("name", ["filter", "filter-covariance"])
def test_a_cell_of_1e308_is_only_an_outlier(name):
    data = np.random.default_rng(0).normal(size=(500, 4))
    data[3, 1], data[4, 2] = 1e308, -1e308
    estimator = make_estimator(name).fit(data)
    assert np.flatnonzero(~estimator.support_).tolist() == [3, 4]
    assert np.linalg.norm(estimator.location_) < 0.2


@pytest.mark.parametrize("sigma", [1, None])
def test_the_gaussian_filter_gives_the_published_error(sigma):
    samples = [replace(ROW_1, seed=seed).sample() for seed in range(3)]
    errors = [
        location_error(fit("filter-gaussian", each, eps=0.2, sigma=sigma).location_, each.location)
        for each in samples
    ]
    assert np.mean(errors) == pytest.approx(0.147, abs=0.015)


def test_the_slides_rule_never_fires_on_the_first_row():
    sample = ROW_1.sample()
    estimator = fit("filter-bounded", sample)
    assert estimator.support_.all()
    assert estimator.trace_.steps[0].probe.spectrum[0] == pytest.approx(5, rel=0.1)
    np.testing.assert_allclose(estimator.location_, sample.data.mean(axis=0))


def test_down_weighting_is_the_slides_loop_written_out():
    sample = Scenario(n=500, d=5, distance=30, outliers="clusters").sample()
    data, weights = sample.data, np.ones(500)
    while True:
        mean = np.average(data, axis=0, weights=weights)
        values, vectors = np.linalg.eigh(np.cov(data.T, aweights=weights, ddof=0))
        if values[-1] <= 9:
            break
        tau = ((data - mean) @ vectors[:, -1]) ** 2
        weights *= 1 - tau / tau[weights > 0].max()
    estimator = fit("filter-bounded", sample, sigma=1, removal="weights")
    assert len(estimator.trace_.steps) > 2
    np.testing.assert_allclose(estimator.location_, mean)


@pytest.mark.parametrize("removal", ["random", "weights"])
@pytest.mark.parametrize("d", [5, 100])
@pytest.mark.parametrize("distance", [7, 12, 1000])
def test_the_slides_rule_keeps_its_root_eps_promise(removal, d, distance):
    sample = Scenario(eps=0.1, d=d, distance=distance, n=4000).sample()
    estimator = fit("filter-bounded", sample, removal=removal)
    assert estimator.certified_
    assert location_error(estimator.location_, sample.location) < 3 * np.sqrt(0.1) + np.sqrt(
        d / 4000
    )


def test_no_certificate_is_bought_with_the_majority():
    estimator = fit("filter-bounded", Scenario(eps=0, d=5).sample(), sigma=0.01)
    assert estimator.trace_.stop is Stop.MAJORITY
    assert estimator.support_.mean() >= 0.5


@pytest.mark.parametrize(
    "scenario",
    [
        Scenario(n=20_000, d=50, distance=5 * 50**0.5, spread=5**0.5),
        Scenario(n=20_000, d=50, distance=4 * 50**0.5, outliers="point", scatter="ar"),
        Scenario(model="strong", attack="hidden", eps=0.1),
        Scenario(n=5000, d=10, outliers="point", distance=1.5, scatter="ar"),
        Scenario(n=5000, d=40, distance=0, spread=0.5),
    ],
    ids=["far", "point", "hidden", "point inside the data", "small cloud inside the data"],
)
def test_the_covariance_filter_matches_the_clean_rows_covariance(scenario):
    sample = scenario.sample()
    oracle = scatter_error(np.cov(sample.data[~sample.is_outlier].T), sample.scatter)
    assert (
        scatter_error(fit("filter-covariance", sample).covariance_, sample.scatter) < 1.2 * oracle
    )


def test_the_covariance_filter_cuts_an_overlap_that_leaves_no_valley():
    sample = Scenario(n=20_000, d=10, eps=0.1, distance=3).sample()
    estimator = fit("filter-covariance", sample)
    plain_error = scatter_error(np.cov(sample.data.T), sample.scatter)
    assert scatter_error(estimator.covariance_, sample.scatter) < plain_error / 3
    assert np.linalg.norm(estimator.location_) < np.linalg.norm(sample.data.mean(axis=0)) / 2


@given(
    st.builds(
        Scenario,
        **{name: st.sampled_from(list(options)) for name, options in CHOICES.items()},
        eps=st.sampled_from([0.01, 0.1, 0.3, 0.49]),
        n=st.sampled_from([20, 300]),
        d=st.sampled_from([1, 2, 15]),
        distance=st.sampled_from([0, 3, 30]),
        seed=st.integers(0, 1000),
    ),
    st.sampled_from(["filter", "filter-bounded", "filter-covariance"]),
)
def test_a_trace_replays_exactly_and_obeys_the_lemma(scenario, name):
    sample = scenario.sample()
    trace = fit(name, sample, max_steps=10).trace_
    for number, (step, _, before, after) in enumerate(trace.replay(sample.data)):
        np.testing.assert_array_equal((before > 0) & (after == 0), trace.removed_at == number)
        np.testing.assert_allclose(
            step.probe.estimate, before @ sample.data / before.sum(), atol=1e-6
        )
        assert step.counts.sum() == pytest.approx(before.sum())
    progress = judge(trace, sample)
    assert (progress.errors <= progress.bounds * (1 + 1e-9)).all()


@pytest.mark.parametrize("max_steps", [-1, 2.5, "3"])
def test_a_limit_on_steps_that_could_never_be_reached_is_refused(max_steps):
    with pytest.raises(ValueError, match=r"^max_steps must be"):
        make_estimator("filter", max_steps=max_steps).fit(np.eye(3))
