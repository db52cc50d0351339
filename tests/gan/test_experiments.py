"""Each experiment of the page shows what its two sentences claim."""

from dataclasses import replace

import numpy as np

from robustviz.studies.gan_experiments import EXPERIMENTS
from robustviz.studies.gan_match import set_stage
from robustviz.studies.gan_race import Race

SEED = 1  # the lesson's test plays seed 0, the page's
AXIS = np.linspace(-1, 1, 3)


def play(name):
    match = EXPERIMENTS[name].match
    match = replace(match, scenario=replace(match.scenario, seed=SEED))
    stage = set_stage(match.scenario.sample(), match.for_scatter)
    race = Race(match, stage)
    while not race.done:
        race.advance(50)
    position = race.position(0, AXIS, AXIS)
    return stage, {each.label: each for each in position.standings}, position.close_up


def test_kl_lands_on_the_mean_and_js_and_tv_on_the_clean_cloud():
    stage, games, _ = play("divergences")
    assert np.linalg.norm(games["KL"].estimate.location - stage.mean) < 0.03
    assert np.linalg.norm(games["KL"].estimate.scatter, 2) > 6
    for robust in (games["JS"], games["TV"]):
        assert robust.errors[-1] < 0.08
        np.testing.assert_allclose(robust.estimate.scatter, np.eye(2), atol=0.15)


def test_without_a_hidden_layer_js_ends_on_the_mean():
    stage, games, _ = play("hidden-layer")
    assert np.linalg.norm(games["No layer"].estimate.location - stage.mean) < 0.03
    assert games["One layer"].errors[-1] < 0.1


def test_t1_and_t2_fail_where_t3_and_t4_work():
    _, games, _ = play("classes")
    start = games["T1"].errors[0]
    np.testing.assert_allclose(games["T1"].errors, start, rtol=0.1)
    assert games["T2"].errors[-1] > 4 * start
    assert games["T3"].errors[-1] < 0.4 * start
    assert games["T4"].errors[-1] < 0.5 * start


def test_published_tv_saturates_and_stalls():
    _, games, stalled = play("far-outliers")
    assert games["TV, no layer"].errors[-1] > 0.85 * games["TV, no layer"].errors[0]
    assert stalled.outlier_forecasts.min() > 0.95
    creeping = games["TV, one layer"]
    assert creeping.errors[-1] < 0.2 * creeping.errors[0]
    for quicker in (games["JS, one layer"], games["Fast TV"]):
        assert quicker.errors[3] < creeping.errors[3] / 2
        assert quicker.errors[-1] < creeping.errors[-1]


def test_cauchy_data_needs_the_elliptical_generator():
    stage, games, _ = play("heavy-tails")
    gaussian, elliptical = games["Gaussian"], games["Elliptical"]
    assert gaussian.errors[-1] > 2 * elliptical.errors[-1]
    assert gaussian.objectives[-1] > 3 * elliptical.objectives[-1]
    assert elliptical.errors[-1] < 1.6 * stage.rivals["Oracle"]


def test_near_outliers_bias_every_method():
    stage, games, _ = play("near-outliers")
    errors = [game.errors[-1] for game in games.values()]
    errors += [stage.rivals["Mean"], stage.rivals["Filter"]]
    assert min(errors) > max(0.1, 5 * stage.rivals["Oracle"])


def test_a_race_out_of_time_still_takes_one_step():
    match = EXPERIMENTS["divergences"].match
    race = Race(match, set_stage(match.scenario.sample(), match.for_scatter))
    race.advance(100, seconds=0)
    assert all(each.steps.tolist() == [0, 1] for each in race.position(0, AXIS, AXIS).standings)
