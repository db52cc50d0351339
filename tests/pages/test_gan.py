import gc
import weakref

import numpy as np
import pytest

from robustviz.contamination import Scenario
from robustviz.estimators.gans import GAN
from robustviz.figures.gan import gan_animation, gan_figure
from robustviz.figures.gan_arena import window
from robustviz.reports.experiment import python_lines
from robustviz.studies.gan_experiments import EXPERIMENTS
from robustviz.studies.gan_match import Contender, Match, set_stage
from robustviz.studies.gan_race import Race
from robustviz.ui.gan import controls
from robustviz.ui.gan.exports import match_lines
from robustviz.ui.scenario import STOPS


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception
    return app


def says(app, words):
    return any(words in text.value for text in app.markdown)


def test_step_and_reset(open_page):
    app = open_page("gan")
    assert says(app, "Press Run")
    assert says(press(press(app, "Step"), "Step"), "Step 2 of")
    assert says(press(app, "Reset"), "Press Run")


def final_locations(app):
    axis = np.zeros(1)
    position = app.session_state["gan.play"].race.position(0, axis, axis)
    return [each.estimate.location for each in position.standings]


def test_a_run_ends_with_the_librarys_numbers(open_page):
    app = press(open_page("gan", n="20", seed="4"), "Run")
    while not says(app, "Finished"):
        app.run()
    fitted = GAN(random_state=4).fit(Scenario(d=2, n=20, seed=4).sample().data)
    np.testing.assert_array_equal(final_locations(app), [fitted.location_])
    assert app.button[0].label == "Run"


def test_a_link_opens_trained_and_can_be_replayed(open_page):
    app = open_page("gan", n="20", gan_trained="1")
    assert says(app, "Finished")
    before = final_locations(app)
    assert says(press(app, "Reset"), "Press Run")
    app.select_slider(key="eps").set_value(0.4).run()
    assert says(app, "Finished")
    assert not np.array_equal(final_locations(app), before)


def test_visitors_have_their_own_trainers_and_one_at_a_time(open_page):
    first, second = (press(open_page("gan", n="20"), "Step") for _ in range(2))
    assert says(press(first, "Step"), "Step 2 of")
    assert says(second.run(), "Step 1 of")
    race = weakref.ref(first.session_state["gan.play"].race)
    first.select_slider(key="eps").set_value(0.4).run()
    gc.collect()
    assert race() is None


@pytest.mark.parametrize("for_scatter", [False, True])
def test_the_python_lines_print_the_animations_last_error(for_scatter, capsys):
    match = Match(Scenario(d=2, n=50, law="t"), (Contender("GAN", {}),), for_scatter)
    exec(python_lines(match.scenario, match_lines(match)), {})
    stage = set_stage(match.scenario.sample(), for_scatter)
    last = gan_animation(match, stage, 0, "").frames[-1]
    [curve] = (each for each in last.figure["data"] if each["name"].startswith("GAN <b>"))
    assert curve["y"][-1] == pytest.approx(float(capsys.readouterr().out))


def test_an_experiment_brings_its_scenario_and_a_change_resets_the_game(open_page):
    app = press(open_page("gan", eps="0.05", d="5"), "Step")
    app.button_group(key=controls.VIEW).set_value("heavy-tails").run()
    assert app.session_state["gan.play"].match == EXPERIMENTS["heavy-tails"].match
    assert says(app, "Press Run")


def test_a_game_that_cannot_run_says_why(open_page):
    app = open_page("gan", gan_generator="scatter", n="20", d="50")
    assert "needs more rows than columns" in app.info[0].value


def test_a_diverged_game_says_so(open_page):
    app = open_page("gan", gan_recipe="published", d="50", distance="1000", gan_trained="1")
    assert says(app, "diverged")


@pytest.mark.parametrize("rule", ["tv", "kl", "beta"])
def test_the_scoring_panel_opens(open_page, rule):
    app = open_page("gan", gan_view="scoring", gan_score=rule)
    assert not app.exception
    assert not app.warning


@pytest.mark.parametrize("seed", range(4))
def test_a_random_game_takes_a_step_or_is_declined(open_page, seed):
    rng = np.random.default_rng(seed)
    options = {
        "gan_score": controls.RULES,
        "gan_generator": controls.GENERATORS,
        "gan_discriminator": controls.DISCRIMINATORS,
        "gan_recipe": ["fast", "published"],
        "gan_centre": ["learned", "known"],
        "model": ["huber", "strong"],
        "law": ["gaussian", "cauchy"],
        "n": [20, 200],
        "d": [2, 3, 30],
        **{name: STOPS[name] for name in ("eps", "distance", "spread", "offset")},
    }
    app = open_page("gan", **{key: str(rng.choice(list(each))) for key, each in options.items()})
    assert not app.exception
    assert app.info or says(press(app, "Step"), "tep 1")


@pytest.mark.parametrize("d", [2, 10])
def test_the_figure_holds_every_layer(d):
    match = Match(Scenario(d=d, n=500), (Contender("GAN", {}),))
    stage = set_stage(match.scenario.sample(), for_scatter=False)
    race = Race(match, stage)
    race.advance(race.length)
    figure = gan_figure(stage, race.position(0, *window(stage).grid()))
    first_words = {trace["name"].partition(" ")[0] for trace in figure["data"]}
    assert {"Clean", "Generated", "Pull", "GAN:", "Start", "Filter", "Oracle"} <= first_words

    [heat] = (trace for trace in figure["data"] if trace["type"] == "heatmap")

    def forecast_at(rows):
        across, up = rows.mean(axis=0) @ stage.plane
        return heat["z"][np.abs(heat["y"] - up).argmin()][np.abs(heat["x"] - across).argmin()]

    assert forecast_at(stage.sample.data[stage.sample.is_outlier]) > 0.85
    assert forecast_at(stage.sample.clean) < 0.6
