import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from robustviz.filtering.bell import find_excess, fit_bell, tail_weight


@given(st.integers(0, 1000), st.sampled_from([0, 2, 5, 1e6]), st.sampled_from([1e-6, 1, 1e6]))
def test_a_point_mass_cannot_drag_the_bell(seed, place, unit):
    good = np.random.default_rng(seed).normal(size=7000)
    bell = fit_bell(np.sort(np.r_[good, np.full(3000, place)]) * unit)
    assert bell.centre / unit == pytest.approx(0, abs=0.1)
    assert bell.scale / unit == pytest.approx(1, abs=0.1)
    assert bell.count == pytest.approx(7000, rel=0.08)


def test_thinning_a_point_mass_leaves_a_normal_sample():
    scores = np.r_[np.random.default_rng(0).normal(size=8000), np.full(2000, 1.5)]
    ordered = np.sort(scores)
    left = scores[find_excess(ordered, fit_bell(ordered)).survival(scores) == 1]
    assert len(left) == pytest.approx(8000, rel=0.01)
    assert stats.kstest(left, "norm").pvalue > 0.01


def test_two_equal_spikes_have_no_majority_to_cut_towards():
    ordered = np.repeat([0.0, 1.0], 500)
    assert find_excess(ordered, fit_bell(ordered)).evidence == 0


@pytest.mark.parametrize("spread", [0, 0.3, 0.8])
def test_tail_weight_recovers_a_lognormal_scale(spread):
    rng = np.random.default_rng(0)
    radii = np.sqrt(rng.chisquare(30, 5000)) * rng.lognormal(0, spread, 5000)
    assert tail_weight(radii, 30) == pytest.approx(spread, rel=0.1)
