from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from robustviz import Scenario
from robustviz.contamination.scenario import CHOICES
from robustviz.studies.hiding import look

scenarios = st.builds(
    Scenario,
    **{name: st.sampled_from(list(options)) for name, options in CHOICES.items()},
    eps=st.floats(0, 0.49),
    n=st.integers(2, 200),
    d=st.integers(1, 12),
    clusters=st.integers(1, 20),
    offset=st.sampled_from([0.0, 10.0]),
    seed=st.integers(0, 2**32 - 1),
)


@given(scenarios)
def test_at_most_eps_of_the_clean_sample_is_changed(scenario):
    sample, untouched = scenario.sample(), replace(scenario, eps=0).sample()
    assert sample.data.shape == (scenario.n, scenario.d)
    assert np.isfinite(sample.data).all()
    assert (
        scenario.eps * scenario.n - 1 < sample.is_outlier.sum() <= scenario.eps * scenario.n + 1e-6
    )
    np.testing.assert_array_equal(
        sample.data[~sample.is_outlier], untouched.data[~sample.is_outlier]
    )
    np.testing.assert_array_equal(sample.data, scenario.sample().data)
    lost = untouched.data[sample.is_outlier & (scenario.model == "strong")]
    np.testing.assert_allclose(np.sort(sample.deleted, axis=0), np.sort(lost, axis=0))


@pytest.mark.parametrize("scatter", CHOICES["scatter"])
@pytest.mark.parametrize(("law", "dof"), [("gaussian", 1e9), ("t", 4), ("cauchy", 1)])
def test_clean_rows_follow_their_law(law, dof, scatter):
    sample = Scenario(eps=0, n=5000, d=4, law=law, scatter=scatter, offset=9).sample()
    centred = sample.data - sample.location
    squares = np.vecdot(centred @ np.linalg.inv(sample.scatter), centred)
    assert stats.kstest(squares / 4, stats.f(4, dof).cdf).pvalue > 0.001
    assert np.linalg.norm(sample.location) == pytest.approx(9)


def test_the_diagonal_shift_is_that_of_the_published_tables():
    sample = Scenario(n=500, d=100, outliers="point", direction="diagonal").sample()
    np.testing.assert_allclose(sample.data[sample.is_outlier], 0.5)


def attacked(attack, **fields):
    return Scenario(model="strong", attack=attack, **{"n": 20_000, "d": 20, **fields}).sample()


def test_tail_deletion_moves_the_mean_as_a_truncated_normal_does():
    expected = stats.truncnorm(stats.norm.ppf(0.2), np.inf).mean()
    assert np.linalg.norm(attacked("tail").data.mean(axis=0)) == pytest.approx(expected, abs=0.03)


def test_the_variance_matched_attack_moves_the_mean_and_not_the_spectrum():
    data = attacked("variance").data
    assert np.linalg.norm(data.mean(axis=0)) > 0.6
    np.testing.assert_allclose(np.linalg.eigvalsh(np.cov(data.T)), 1, atol=0.1)


def test_the_hidden_cluster_sits_at_the_ordinary_radius():
    sample = attacked("hidden")
    radii = np.linalg.norm(sample.data, axis=1)
    low, high = np.quantile(radii[~sample.is_outlier], [0.2, 0.8])
    assert low < radii[sample.is_outlier].min() < radii[sample.is_outlier].max() < high


def test_the_attack_on_the_median_costs_it_root_d():
    small, large = (
        np.linalg.norm(np.median(attacked("median", d=d).data, axis=0)) for d in (10, 160)
    )
    assert large > 3 * small


def test_several_directions_raise_as_many_eigenvalues():
    values = np.linalg.eigvalsh(np.cov(attacked("directions", clusters=5).data.T))
    assert (values > 1.4).sum() == 5


def test_outliers_vanish_from_every_view_but_the_top_eigenvector():
    flat, high = (look(Scenario(d=d).sample()) for d in (2, 500))
    assert min(flat.caught_by_distance, flat.by_columns.caught) > 0.85
    assert max(high.caught_by_distance, high.by_columns.caught) < 0.1
    assert high.by_eigenvectors.caught > 0.95


@pytest.mark.parametrize(
    "fields", [{"eps": 1.5}, {"eps": np.nan}, {"n": 0}, {"n": 1e4}, {"law": "uniform"}]
)
def test_a_bad_field_is_named(fields):
    with pytest.raises(ValueError, match=f"^{next(iter(fields))} must be"):
        Scenario(**fields)


def test_a_seed_gives_the_sample_that_saved_links_expect():
    sample = Scenario(n=10, d=2, scatter="random", offset=1.0, seed=7).sample()
    np.testing.assert_allclose(sample.data.sum(axis=0), [-3.59371722, 15.79041187])
