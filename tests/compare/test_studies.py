from dataclasses import replace

import numpy as np
import pytest

from robustviz import Scenario, list_estimators
from robustviz.studies.compare.attacks import FAR, AttackMatrix, AttackSearch, every_attack
from robustviz.studies.compare.presets import PRESETS, stored_studies
from robustviz.studies.compare.results import outcomes_of, stored
from robustviz.studies.compare.study import missing, run_study
from robustviz.studies.compare.summary import above_oracle
from robustviz.studies.compare.sweep import QUANTITIES, RATES, Sweep
from robustviz.studies.compare.trials import run_trials

REMAKE = "run: python -m robustviz.cli.reproduce_presets"
STORED = outcomes_of(stored("presets"))


def means(sweep, name, outcomes=STORED):
    return np.array([each.mean for each in sweep.curve(name, outcomes).values()])


def exponent(sweep, name, outcomes=STORED):
    return np.polyfit(np.log(sweep.points), np.log(means(sweep, name, outcomes)), 1)[0]


def test_the_medians_grow_like_root_d_and_the_filter_does_not():
    scenario = Scenario(model="strong", eps=0.1, n=8000, d=80, offset=10.0, seed=41)
    names = ("coordinate-median", "geometric-median", "filter")
    sweep = Sweep(scenario, "d", names, repeats=2, values=(10, 20, 40, 80))
    outcomes = run_study(sweep)
    assert {trial.scenario.n / trial.scenario.d for trial in outcomes} == {100}
    assert [exponent(sweep, name, outcomes) for name in names] == pytest.approx(
        [0.5, 0.5, 0], abs=0.15
    )


@pytest.mark.parametrize("vary", QUANTITIES)
@pytest.mark.parametrize(("n", "d"), [(20, 2), (20, 200), (100_000, 3)])
def test_a_sweep_varies_its_quantity_and_never_outgrows_its_scenario(vary, n, d):
    sweep = Sweep(Scenario(n=n, d=d), vary, ("mean",))
    scenarios = [sweep.at(value) for value in sweep.points]
    assert [getattr(each, vary) for each in scenarios] == sweep.points
    assert all(each.n <= n and each.d <= d for each in scenarios)


@pytest.mark.parametrize(
    "wrong", [{"vary": "x"}, {"estimators": ("x",)}, {"measure": "x"}, {"repeats": 0}]
)
def test_a_bad_sweep_is_refused_by_name(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong)).removesuffix("s")):
        replace(PRESETS["dimension"].sweep, **wrong)


def test_the_rates():
    values = [rate.at(Scenario(eps=0.01, n=10_000, d=4)) for rate in RATES.values()]
    assert values == pytest.approx([0.02, 0.02, 0.1, 0.0316, 0.02146, 0.04605], rel=1e-3)
    assert [rate.at(Scenario(eps=0)) for rate in RATES.values()][2:] == [0, 0, 0, 0]


def test_the_search_finds_that_distance_breaks_the_mean():
    search = AttackSearch(Scenario(n=200, d=4, eps=0.1), "mean")
    outcomes = run_study(search)
    worst = next(iter(search.errors(outcomes)))
    assert worst.distance == FAR
    assert search.checked(worst, "mean", outcomes).mean == pytest.approx(0.1 * FAR, rel=0.1)
    assert len(outcomes) < 120


def test_the_search_climbs_to_the_edge_of_the_slides_filter():
    """It fires once 1 + ε(1 − ε)r² exceeds 9, so a point just inside moves it by about εr."""
    scenario = Scenario(n=1000, d=10, eps=0.2)
    search = AttackSearch(scenario, "filter-bounded")
    outcomes = run_study(search)
    worst = next(iter(search.errors(outcomes)))
    assert search.checked(worst, "filter-bounded", outcomes).mean > 0.8 * 0.2 * (8 / 0.16) ** 0.5
    assert {trial.scenario.seed for trial in outcomes} == {0, 1, 2, 3}


def test_a_search_ends_when_the_estimator_declines():
    search = AttackSearch(Scenario(n=5, d=10), "tyler")
    assert search.errors(run_study(search)) == {}


def test_the_matrices_hold_every_estimator_and_every_attack():
    both = [AttackMatrix(Scenario(), measure=each) for each in ("location", "operator")]
    assert {name for matrix in both for name in matrix.contenders} == {*list_estimators(), "oracle"}
    assert set(every_attack(Scenario())) < set(both[0].attacks.values())


def test_every_opening_picture_is_stored_whole():
    assert not [trial for study in stored_studies() for trial in missing(study, STORED)], REMAKE
    assert not [each.note for each in STORED.values() if each.failed]


@pytest.mark.parametrize("name", sorted({trial.estimator for trial in STORED}))
def test_the_stored_results_are_current(name):
    """A few quick fits of each estimator, spread over the scenarios, give what is stored."""
    own = [t for t in STORED if t.estimator == name and STORED[t].seconds is not None]
    quick = sorted(own, key=lambda trial: STORED[trial].seconds)[: len(own) // 2]
    count = 1 if STORED[quick[-1]].seconds > 0.1 else 5
    # Training amplifies the rounding of another processor.
    close = {"rel": 0.1 if "gan" in name else 0.01, "abs": 1e-3}
    for trial, now in run_trials(quick[:: -(len(quick) // count)][:count]):
        then = STORED[trial]
        assert (now.location, now.operator or 0) == pytest.approx(
            (then.location, then.operator or 0), **close
        ), f"{REMAKE} {name}"


def test_the_presets_show_what_they_say():
    sweep = PRESETS["dimension"].sweep
    for name in ("coordinate-median", "geometric-median"):
        assert exponent(sweep, name) == pytest.approx(0.5, abs=0.1)
    for name in ("filter", "js-gan"):
        assert exponent(sweep, name) < 0.1

    sweep = PRESETS["share"].sweep
    for name in sweep.estimators:
        assert exponent(sweep, name) > 0.5
    for name in set(sweep.estimators) - {"coordinate-median"}:
        assert all(means(sweep, name)[:-1] < np.sqrt(sweep.points[:-1]) * 1.1)

    sweep = PRESETS["rows"].sweep
    last = {name: means(sweep, name)[-1] for name in sweep.contenders}
    assert max(last["filter"], last["js-gan"]) < 2 * last["oracle"] < last["coordinate-median"] / 10

    sweep = PRESETS["distance"].sweep
    assert exponent(sweep, "mean") == pytest.approx(1, abs=0.1)
    for name in ("filter", "js-gan"):
        assert sweep.points[means(sweep, name).argmax()] <= 3

    sweep = PRESETS["tails"].sweep
    assert min(sweep.estimators, key=lambda name: means(sweep, name)[0]) == "js-gan-elliptical"

    for preset, plain, tuned in [
        ("mean", "mean", "filter"),
        ("covariance", "sample-covariance", "filter-covariance"),
        ("skewed", "sample-covariance", "filter-covariance"),
    ]:
        sweep = PRESETS[preset].sweep
        excess = above_oracle(STORED, sweep.measure)
        assert means(sweep, tuned, excess)[-1] < means(sweep, plain, excess)[-1] / 10
        assert not means(sweep, "oracle", excess).any()
