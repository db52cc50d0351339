import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robustviz.moments import Rows, column_medians, eigenpairs, whitener


@given(st.integers(0, 1000), st.integers(1, 6), st.sampled_from([0, 1e8]))
def test_downdated_moments_equal_fresh_ones(seed, d, offset):
    rng = np.random.default_rng(seed)
    data = rng.normal(size=(60, d))
    rows = Rows(data + offset)
    for _ in range(4):
        expected = np.atleast_2d(np.cov(data.T, aweights=rows.weights, ddof=0))
        np.testing.assert_allclose(rows.covariance, expected, atol=1e-6)
        np.testing.assert_allclose(rows.covariance_times(np.eye(d)), expected, atol=1e-6)
        np.testing.assert_allclose(rows.mean - offset, rows.weights @ data / rows.total, atol=1e-6)
        rows.reweigh(rows.weights * rng.choice([0, 0.5, 1], 60, p=[0.1, 0.2, 0.7]))


def test_removing_an_enormous_row_leaves_no_rounding_error():
    data = np.random.default_rng(0).normal(size=(100, 3))
    data[0, 1] = 1e12
    rows = Rows(data)
    assert rows.covariance[1, 1] > 1e20
    rows.reweigh(np.r_[0.0, np.ones(99)])
    np.testing.assert_allclose(rows.covariance, np.cov(data[1:].T, ddof=0))


@pytest.mark.parametrize("n", [1, 6, 7])
def test_column_medians(n):
    data = np.random.default_rng(n).normal(size=(n, 4))
    np.testing.assert_allclose(column_medians(data), np.median(data, axis=0))


def test_eigenpairs_come_largest_first_with_a_fixed_sign():
    values, vectors = eigenpairs(np.array([[2.0, -1], [-1, 5]]))
    np.testing.assert_allclose(values, 3.5 + np.array([1, -1]) * np.sqrt(3.25))
    assert vectors[1, 0] > 0
    assert vectors[0, 1] > 0


def test_whitening_survives_wild_units_and_drops_a_copied_column():
    data = np.random.default_rng(0).normal(size=(200, 3)) * [1e-9, 1, 1e9]
    data = np.column_stack([data, data[:, 1], np.ones(200)])
    white = data @ whitener(np.cov(data.T))
    np.testing.assert_allclose(np.cov(white.T), np.eye(3), atol=1e-8)
