import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robustviz import Scenario, make_estimator
from robustviz.estimators.catalogue import CATALOGUE
from robustviz.studies.compare.oracle import maximum_likelihood
from robustviz.studies.compare.results import Origin, ResultsError, read_results, to_csv
from robustviz.studies.compare.trials import Outcome, Trial, run_trials

CLEAN_T = Scenario(eps=0, n=20_000, d=3, law="t", dof=6.0, scatter="ar", offset=10.0)


def outcome(scenario, name):
    ((_, result),) = run_trials([Trial.of(scenario, name)])
    return result


def test_an_error_is_the_distance_from_the_truth():
    scenario = Scenario(n=500, d=5, offset=10.0, seed=3)
    sample = scenario.sample()
    assert outcome(scenario, "mean").location == pytest.approx(
        np.linalg.norm(sample.data.mean(axis=0) - sample.location)
    )
    assert outcome(scenario, "mean").operator is None
    clean = sample.data[~sample.is_outlier]
    gap = np.cov(clean.T, bias=True) - np.eye(5)
    assert outcome(scenario, "oracle").operator == pytest.approx(np.linalg.norm(gap, 2))
    assert outcome(scenario, "oracle").whitened == pytest.approx(np.linalg.norm(gap))


@pytest.mark.parametrize("name", ["sample-covariance", "tyler", "kendall", "oracle"])
def test_a_matrix_is_judged_against_what_it_estimates(name):
    """Here the covariance is 1.5 times the scatter, so the wrong truth would cost 0.9."""
    result = outcome(CLEAN_T, name)
    assert result.operator < 0.2
    assert result.whitened < 0.15


def test_a_covariance_that_does_not_exist_has_no_error():
    result = outcome(replace(CLEAN_T, n=500, dof=2.0), "sample-covariance")
    assert result.operator is None
    assert "no covariance" in result.note


def test_the_oracle_solves_the_likelihood_equations_of_a_cauchy_law():
    rows = replace(CLEAN_T, n=2000, dof=1.0).sample().data
    fit = maximum_likelihood(rows, 1.0)
    weights, centred = (1 + 3) / (1 + fit.squared_distances(rows)), rows - fit.centre
    np.testing.assert_allclose(weights @ centred / len(rows), 0, atol=1e-3)
    np.testing.assert_allclose((centred.T * weights) @ centred / len(rows), fit.scatter, atol=2e-3)


def test_one_that_fails_or_declines_does_not_stop_the_rest(monkeypatch):
    def broken(self, data):
        raise RuntimeError("out of luck")

    monkeypatch.setattr(type(make_estimator("geometric-median")), "_fit", broken)
    names = ["geometric-median", "tyler", "mean"]
    failed, declined, fitted = dict(
        run_trials(Trial.of(Scenario(n=10, d=20), name) for name in names)
    ).values()
    assert failed.note == "failed: out of luck"
    assert "more rows than columns" in declined.note
    assert fitted.location > 0


@pytest.mark.parametrize("name", CATALOGUE)
def test_a_trial_is_small_and_tells_only_what_is_needed(name):
    trial = Trial.of(Scenario(n=10**6, law="cauchy"), name)
    assert len(pickle.dumps(trial)) < 1000
    assert set(dict(trial.parameters)) <= {*CATALOGUE[name].needs, "dof"}
    make_estimator(name, **dict(trial.parameters))


@given(
    eps=st.floats(0, 0.5),
    distance=st.floats(0, 1e6),
    note=st.text('aν ,"\n'),
)
def test_results_come_back_from_csv(tmp_path_factory, eps, distance, note):
    trial = Trial.of(Scenario(eps=eps, distance=distance), "js-gan", hidden=(9, 3), sigma=1.0)
    results = {trial: (Outcome(0.25, None, None, 1.5, note), Origin.here("a, b"))}
    path = tmp_path_factory.getbasetemp() / "results.csv"
    path.write_text(to_csv(results), encoding="utf-8")
    assert read_results(path) == results


@pytest.mark.parametrize("content", [b"a,b\n1,2\n", b"\xff\xfe\x00", b"\nnotes\n", b"\n\n"])
def test_another_kind_of_file_is_not_taken_for_results(tmp_path, content):
    (tmp_path / "other.csv").write_bytes(content)
    with pytest.raises(ResultsError, match="something other than results"):
        read_results(tmp_path / "other.csv")
