import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ortho_group
from sklearn.datasets import load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import check_estimator

from robustviz import RobustPCA
from robustviz.studies.europe import simulate_people
from robustviz.studies.maps import NOISES, Maps, lattice, noise_rows, plane_angle


def angle(first, second):
    return plane_angle(first.components_.T, second.components_.T)


def spiked(n, d, seed):
    return np.random.default_rng(seed).standard_normal((n, d)) * np.r_[8, 5, np.ones(d - 2)]


@pytest.fixture(scope="module")
def people():
    return simulate_people(seed=7)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks():
    check_estimator(RobustPCA())


@pytest.mark.parametrize("seed", [11, 12, 13])
def test_the_real_map_of_europe_survives_the_papers_noise(shared_data, seed):
    eigenvalues = pd.read_csv(shared_data / "europe/eigenvalues.csv")["eigenvalue"].to_numpy()
    clean = pd.read_csv(shared_data / "europe/popres_pca.csv").iloc[:, 1:].to_numpy() * eigenvalues
    noise = lattice(154, 20, np.random.default_rng(seed)) / 24
    data = np.vstack([clean, noise]) @ ortho_group.rvs(20, random_state=seed)
    truth = PCA(2).fit(data[: len(clean)])
    assert angle(PCA(2).fit(data), truth) == pytest.approx(82, abs=3)
    assert angle(RobustPCA(2).fit(data), truth) < 5


def test_simulated_genes_mirror_geography(people):
    places = Maps(people.components, people.components[:0], people.homes).clean.places
    assert np.diag(np.corrcoef(places.T, people.homes.T), 2).min() > 0.9


@pytest.mark.parametrize("eps", [0.1, 0.25])
@pytest.mark.parametrize("noise", NOISES)
def test_the_filter_restores_the_simulated_map(people, noise, eps):
    maps = Maps(people.components, noise_rows(people.components, eps, noise, seed=7))
    assert maps.is_noise.mean() == pytest.approx(eps, abs=0.001)
    assert maps.plain.angle > 45
    assert maps.filtered.angle < 2


@pytest.mark.parametrize("data", [spiked(500, 10, 0), load_iris().data])
def test_clean_rows_and_real_clusters_give_plain_pca(data):
    robust, plain = RobustPCA(2).fit(data), PCA(2).fit(data)
    assert angle(robust, plain) < 1
    np.testing.assert_allclose(robust.explained_variance_ratio_, plain.explained_variance_ratio_)
    np.testing.assert_allclose(abs(robust.transform(data)), abs(plain.transform(data)), atol=1e-8)


def test_a_real_table_loses_only_a_few_odd_rows():
    wines = scale(load_wine().data)
    robust = RobustPCA(2).fit(wines)
    assert robust.support_.mean() > 0.95
    assert angle(robust, PCA(2).fit(wines)) < 5


@pytest.mark.parametrize("kind", ["lognormal", "student", "counts", "mostly zero"])
def test_long_tails_stay_and_noise_among_them_goes(kind):
    rng, shape = np.random.default_rng(5), (5000, 10)
    data = {
        "lognormal": rng.lognormal(size=shape),
        "student": rng.standard_t(4, shape),
        "counts": rng.negative_binomial(0.5, 0.1, shape),
        "mostly zero": rng.lognormal(size=shape) * (rng.random(shape) < 0.1),
    }[kind] * np.r_[4, 3, np.ones(8)]
    robust, plain = RobustPCA(2).fit(data), PCA(2).fit(data)
    assert robust.support_.mean() > 0.995
    assert len(robust.trace_.steps) <= 6
    assert angle(robust, plain) < 2
    noisy = np.vstack([data, noise_rows(data, 0.1, "batches", seed=5)])
    assert angle(RobustPCA(2).fit(noisy), plain) < 5 < angle(PCA(2).fit(noisy), plain)


def test_more_columns_than_rows():
    data = spiked(150, 400, 1)
    data[:15, 7] += 40
    robust = RobustPCA(2).fit(data)
    assert np.array_equal(np.flatnonzero(~robust.support_), np.arange(15))
    assert angle(robust, PCA(2, svd_solver="full").fit(data[15:])) < 1e-3


@given(st.integers(-60, 60), st.floats(-1e4, 1e4), st.integers(0, 1000))
def test_neither_the_unit_nor_the_origin_nor_the_axes_matter(power, offset, seed):
    data = spiked(200, 5, seed)
    data[:20, 4] += 40
    turn = ortho_group.rvs(5, random_state=seed)
    robust = RobustPCA(2).fit((data @ turn + offset) * 10.0**power)
    assert not robust.support_[:20].any()
    assert plane_angle(turn @ robust.components_.T, np.eye(5)[:, :2]) < 6


def test_an_enormous_cell_spoils_nothing():
    data = spiked(300, 6, 2)
    data[0, 3] = 1e300
    assert angle(RobustPCA(2).fit(data), PCA(2).fit(data[1:])) < 1e-3


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [({"n_components": 7}, "n_components"), ({"max_removed": 0.9}, "max_removed")],
)
def test_a_bad_parameter_is_named(parameters, cause):
    with pytest.raises(ValueError, match=cause):
        RobustPCA(**parameters).fit(spiked(50, 6, 0))
