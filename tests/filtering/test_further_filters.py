"""The QUE, moments, sparse, list and published covariance filters, against their guarantees."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import expm
from sklearn.metrics import roc_auc_score

from robustviz import Scenario, make_estimator
from robustviz.filtering.fourth_moments import widest_form
from robustviz.filtering.que import que_scores
from robustviz.metrics import location_error, scatter_error

ATTACKS = [
    *({"outliers": "point", "distance": distance} for distance in (2.0, 3.0, 5.0, 15.0)),
    {"outliers": "clusters", "clusters": 8, "distance": 8.0, "spread": 0.1},
    {"model": "strong", "attack": "hidden"},
]


def fit(name, sample, **parameters):
    return make_estimator(name, **parameters).fit(sample.data)


def worst_bias(name, scenario, result="location_"):
    """Over the attacks, the farthest that the estimate lies from the clean rows' own."""
    biases = []
    for attack in ATTACKS:
        sample = replace(scenario, **attack).sample()
        oracle = sample.clean.mean(axis=0) if result == "location_" else np.cov(sample.clean.T)
        estimate = getattr(fit(name, sample, eps=scenario.eps), result)
        biases.append(np.linalg.norm(estimate - oracle))
    return max(biases)


SIZES = pytest.mark.parametrize(("eps", "d"), [(0.03, 8), (0.15, 8), (0.15, 64)])


@SIZES
def test_the_que_filter_keeps_the_gaussian_rate_in_any_dimension(eps, d):
    bias = worst_bias("filter-que", Scenario(n=6000, d=d, eps=eps, offset=9.0))
    assert bias < 2 * eps * np.sqrt(np.log(1 / eps))


@SIZES
def test_the_moments_filter_keeps_its_rate_under_heavy_tails(eps, d):
    scenario = Scenario(n=6000, d=d, eps=eps, law="t", dof=5.0, offset=9.0)
    assert worst_bias("filter-moments", scenario) < 1.5 * np.sqrt(5 / 3) * eps ** (1 - 1 / 4)


@pytest.mark.parametrize(("eps", "d"), [(0.03, 4), (0.15, 4), (0.15, 12)])
def test_the_published_covariance_filter_keeps_its_rate(eps, d):
    scenario = Scenario(n=6000, d=d, eps=eps, offset=9.0)
    bias = worst_bias("filter-covariance-gaussian", scenario, "covariance_")
    # A share ε at √(2 ln(1/ε)), where the Gaussian tail still holds as much, adds this variance.
    assert bias < 2 * eps * np.log(1 / eps)


def test_the_widest_form_is_the_top_eigenvector_of_the_matrix_never_built():
    white = np.random.default_rng(0).exponential(size=(2000, 3)) - 1
    white = (white - white.mean(axis=0)) @ np.linalg.inv(
        np.linalg.cholesky(np.cov(white.T, ddof=0))
    ).T
    squares = (white[:, :, None] * white[:, None, :] - np.eye(3)).reshape(-1, 9)
    features = np.hstack([squares / np.sqrt(2), white])
    top = np.linalg.eigvalsh(features.T @ features / len(white))[-1]
    assert widest_form(white)[0][0] == pytest.approx(top, rel=1e-4)


def test_que_scores_follow_their_formula():
    rows = Scenario(n=300, d=6).sample().data
    centred, covariance = rows - rows.mean(axis=0), np.cov(rows.T, ddof=0)
    weights = expm(4 * covariance / np.linalg.norm(covariance, 2))
    expected = np.vecdot(centred @ weights, centred) / np.trace(weights)
    np.testing.assert_allclose(que_scores(rows), expected)


def test_que_scores_beat_both_their_limits_on_several_directions():
    sample = Scenario(n=4000, d=100, model="strong", attack="directions", clusters=5).sample()
    distance, que, top = (
        roc_auc_score(sample.is_outlier, que_scores(sample.data, alpha)) for alpha in (0, 8, 1e4)
    )
    assert que > max(distance, top) + 0.02


def test_the_que_filter_forms_no_matrix_of_wide_rows():
    sample = Scenario(n=400, d=2500, eps=0.1, distance=25.0).sample()
    tracemalloc.start()
    estimator = fit("filter-que", sample, eps=0.1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 2500**2
    oracle = location_error(sample.clean.mean(axis=0), sample.location)
    assert location_error(estimator.location_, sample.location) < 1.15 * oracle


@pytest.mark.parametrize("shift", [0, 2, 4, 10])
def test_the_sparse_filter_needs_fewer_rows_than_columns(shift):
    (n, d), k, rng = (300, 600), 5, np.random.default_rng(shift)
    truth = np.where(np.arange(d) < k, 2.0, 0)
    rows = truth + rng.standard_normal((n, d))
    rows[:30, 3:8] += shift
    estimate = make_estimator("filter-sparse", eps=0.1, k=k).fit(rows).location_
    assert np.flatnonzero(estimate).tolist() == list(range(k))
    assert location_error(estimate, truth) < 2 * np.sqrt(k / n) < np.sqrt(d / n) / 5


def test_the_sparse_filter_without_k_still_sees_a_dense_attack():
    sample = Scenario(n=3000, d=200, offset=9.0).sample()
    assert fit("filter-sparse", sample, eps=0.2).support_[sample.is_outlier].mean() < 0.05


@pytest.mark.parametrize("sigma", [1.0, None])
@pytest.mark.parametrize("alpha", [0.1, 0.3])
@pytest.mark.parametrize(
    "attack",
    [
        {"outliers": "clusters", "clusters": 6, "distance": 25.0},
        {"outliers": "clusters", "clusters": 2, "distance": 25.0, "spread": 0.05},
        {"outliers": "shift", "distance": 8.0},
        {"outliers": "point", "distance": 30.0},
        {"outliers": "cauchy", "distance": 30.0},
    ],
    ids=["look-alikes", "tight clusters", "a near majority", "point", "cauchy"],
)
def test_a_short_list_holds_the_mean_of_a_good_minority(attack, alpha, sigma):
    sample = Scenario(n=2000, d=10, eps=1 - alpha, offset=9.0, **attack).sample()
    listed = fit("filter-list", sample, alpha=alpha, sigma=sigma).locations_
    assert len(listed) <= 2 / alpha
    assert np.linalg.norm(listed - sample.location, axis=1).min() < 1 / np.sqrt(alpha)


def test_the_list_finds_clusters_that_differ_only_in_a_tiny_column():
    rows = np.random.default_rng(0).standard_normal((1500, 4))
    rows[:, 0] += np.repeat([-20, 0, 20], 500)
    units = np.array([1e-6, 1, 1, 1e3])
    listed = make_estimator("filter-list", alpha=0.3).fit(rows * units).locations_ / units
    np.testing.assert_allclose(np.sort(listed[:, 0]), [-20, 0, 20], atol=0.5)


@pytest.mark.parametrize("name", ["filter-que", "filter-moments", "filter-sparse"])
def test_near_outliers_in_a_tiny_column_are_cut_and_the_trace_replays(name):
    rows = np.random.default_rng(0).standard_normal((3000, 5))
    rows[:300, 0] += 6
    units = np.array([1e-6, 1, 1, 1, 1e6])
    estimator = make_estimator(name, eps=0.1).fit(rows * units)
    assert np.linalg.norm(estimator.location_ / units) < 0.25  # the mean's error is 0.6
    *_, (_, _, _, weights) = estimator.trace_.replay(rows * units)
    np.testing.assert_allclose(np.average(rows * units, 0, weights), estimator.location_)


@pytest.mark.parametrize(
    "scenario",
    [
        Scenario(n=50_000, d=100, distance=50.0, spread=5**0.5, direction="diagonal", seed=21),
        Scenario(
            n=50_000, d=100, distance=40.0, outliers="point", scatter="ar", direction="diagonal"
        ),
        Scenario(n=20_000, d=100, model="strong", attack="hidden", scatter="ar", seed=22),
    ],
    ids=["joint table, row 1", "joint table, row 2", "hidden cluster"],
)
def test_the_tuned_covariance_filter_matches_the_oracle_at_the_published_size(scenario):
    sample = scenario.sample()
    oracle = scatter_error(np.cov(sample.data[~sample.is_outlier].T), sample.scatter)
    assert (
        scatter_error(fit("filter-covariance", sample).covariance_, sample.scatter) < 1.2 * oracle
    )


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [
        ("filter-que", "sharpness", -1),
        ("filter-que", "sigma", 0),
        ("filter-moments", "t", 1),
        ("filter-sparse", "k", 0.5),
        ("filter-list", "alpha", 0),
    ],
)
def test_an_impossible_parameter_is_named(name, parameter, value):
    told = {} if name == "filter-list" else {"eps": 0.1}
    with pytest.raises(ValueError, match=f"^{parameter}\\b"):
        fit(name, Scenario(n=50, d=2).sample(), **told, **{parameter: value})
