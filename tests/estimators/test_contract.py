"""What every name in the catalogue promises, with no argument that it does not need."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

from robustviz import list_estimators, make_estimator
from robustviz.estimators.catalogue import CATALOGUE

PUBLIC_NAMES = """mean coordinate-median geometric-median tukey-median dimension-halving filter
filter-bounded filter-gaussian filter-que filter-moments filter-sparse js-gan tv-gan kl-gan
js-gan-elliptical sample-covariance filter-covariance filter-covariance-gaussian covariance-depth
dimension-halving-scatter tyler kendall mve mcd gan-scatter gan-scatter-elliptical filter-list"""

N, D, EPS = 600, 3, 0.1
CLEAN = np.random.default_rng(7).standard_normal((N, D))
DIRTY = CLEAN + np.where(np.arange(N)[:, None] % 10 == 0, [60.0, -40.0, 50.0], 0)
DIRTY.setflags(write=False)

every_name = pytest.mark.parametrize("name", CATALOGUE)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def make(name, quick=False):
    """`quick` shortens a GAN's training, for the checks that do not look at its accuracy."""
    estimator = make_estimator(name, random_state=0)
    if "eps" in CATALOGUE[name].needs:
        estimator.set_params(eps=EPS)
    return (
        estimator.set_params(steps=2) if quick and "steps" in estimator.get_params() else estimator
    )


@cache
def fitted(name):
    return make(name).fit(DIRTY)


def assert_right(estimator, name, units=1.0, origin=0.0):
    """A robust estimator is near the good rows, and any other is near all the rows."""
    entry, location = CATALOGUE[name], (estimator.location_ - origin) / units
    if not entry.robust:
        assert location == pytest.approx(DIRTY.mean(axis=0), rel=0.05)
        return
    assert np.linalg.norm(location) < 0.6
    if entry.estimates not in ("location", "list"):
        scatter = estimator.covariance_ / units / np.reshape(units, (-1, 1))
        assert np.linalg.norm(scatter - np.eye(D), 2) < 1.5


def test_the_catalogue_has_every_public_name():
    assert set(PUBLIC_NAMES.split()) <= set(list_estimators())
    with pytest.raises(ValueError, match=r"no estimator 'meen'.*mean"):
        make_estimator("meen")


@every_name
def test_scikit_learns_checks(name):
    check_estimator(make(name, quick=True), on_skip=None)


@every_name
def test_far_outliers_move_only_the_mean_and_its_like(name):
    estimator, entry = fitted(name), CATALOGUE[name]
    assert_right(estimator, name)
    assert estimator.location_.shape == (D,)
    assert hasattr(estimator, "covariance_") == (entry.estimates not in ("location", "list"))
    if hasattr(estimator, "support_"):
        assert estimator.support_.dtype == bool
        assert not estimator.support_[::10].any()
        assert estimator.support_.mean() > 0.7


@every_name
@pytest.mark.parametrize("units", [1e-90, np.array([1e-6, 1.0, 1e12])], ids=["tiny", "mixed"])
def test_any_units_and_any_origin(name, units):
    if name == "geometric-median":
        units = np.max(units)  # it is defined by distances, so its columns share one unit
    origin = 1e6 * units
    assert_right(make(name).fit(DIRTY * units + origin), name, units, origin)


@every_name
def test_equal_seeds_give_equal_results_and_the_input_is_left_alone(name):
    frame = pd.DataFrame(DIRTY[:100].copy(), columns=list("abc"))
    array = frame.to_numpy(copy=True)
    first, second = (make(name, quick=True).fit(data) for data in (array, frame))
    for result in ("location_", "covariance_", "support_"):
        np.testing.assert_array_equal(getattr(first, result, 0), getattr(second, result, 0))
    np.testing.assert_array_equal(array, DIRTY[:100])
    np.testing.assert_array_equal(frame, DIRTY[:100])


@every_name
def test_bad_input_gets_its_cause(name):
    for cell, cause in ((np.nan, "NaN"), (np.inf, "infinity")):
        with pytest.raises(ValueError, match=cause):
            make(name).fit(np.vstack([CLEAN, [0, cell, 0]]))
    with pytest.raises(ValueError, match=r"1 sample.*minimum of 2"):
        make(name).fit(CLEAN[:1])


@every_name
def test_awkward_tables_get_a_finite_answer_or_a_reason(name):
    few = CLEAN[:40]
    tables = {
        "all alike": np.full((20, 3), 5.0),
        "constant column": np.column_stack([few, np.full(40, 5.0)]),
        "redundant column": np.column_stack([few, few.sum(axis=1)]),
        "binary": (few > 0.5).astype(float),
        "one column": few[:, :1],
        "two rows": few[:2],
        "wide": few.T,
    }
    for kind, data in tables.items():
        if reason := CATALOGUE[name].declines(*data.shape):
            with pytest.raises(ValueError, match=reason):
                make(name).fit(data)
            continue
        estimator, slack = make(name, quick=True).fit(data), np.ptp(data, axis=0) + 1e-6
        assert np.all(np.abs(estimator.location_ - data.mean(axis=0)) <= slack), kind
        if hasattr(estimator, "covariance_"):
            assert np.linalg.eigvalsh(estimator.covariance_)[0] > -1e-9, kind


@pytest.mark.parametrize("name", [name for name, entry in CATALOGUE.items() if entry.robust])
def test_a_cell_of_1e300_is_only_an_outlier(name):
    data = np.vstack([CLEAN[:200], [0, 1e300, 0]])
    assert np.linalg.norm(make(name, quick=True).fit(data).location_) < 0.6


def test_a_covariance_that_overflows_is_refused():
    with np.errstate(all="ignore"), pytest.raises(ValueError, match="squares overflow"):
        make("sample-covariance").fit(np.vstack([CLEAN, [0, 1e300, 0]]))


@every_name
def test_a_size_that_it_cannot_do_is_declined_at_once(name):
    """Each table would need a matrix of 3 GB, if the estimator formed one."""
    wide = np.random.default_rng(0).standard_normal((4, 20_000))
    if reason := CATALOGUE[name].declines(*wide.shape):
        with pytest.raises(ValueError, match=f"{reason}: got n_samples=4, n_features=20000"):
            make(name).fit(wide)
    else:
        assert make(name).fit(wide).location_.shape == (20_000,)


@pytest.mark.parametrize(
    "name", [name for name, entry in CATALOGUE.items() if "eps" in entry.needs]
)
@pytest.mark.parametrize("eps", [None, 0, 0.5, "0.1"])
def test_a_missing_or_impossible_share_is_named(name, eps):
    with pytest.raises(ValueError, match="eps, the share of bad rows"):
        make_estimator(name, eps=eps).fit(CLEAN)
