import csv
import io
import re
import threading
from dataclasses import replace

import pytest

from robustviz import Scenario
from robustviz.studies.compare.presets import PRESETS
from robustviz.studies.compare.results import stored
from robustviz.studies.compare.sweep import Sweep
from robustviz.ui.compare import bench, stream
from robustviz.ui.compare.controls import VIEWS

SMALL = {"n": "200", "d": "10", "compare_estimators": "mean.tyler", "compare_repeats": "1"}


@pytest.fixture(autouse=True)
def empty_bench():
    bench.BENCH.outcomes.clear()


def words(page):
    assert not page.exception
    return " ".join(each.value for each in [*page.markdown, *page.caption, *page.text])


def press(page, label):
    return next(button for button in page.button if button.label == label).click().run()


def finish(page):
    """Each run of the script stands for one tick of its timer."""
    for _ in range(100):
        if not any(button.label == "Cancel" for button in page.button):
            return page
        page.run()
    pytest.fail("the study does not end")


def test_every_view_opens_on_stored_results_with_no_fit(open_page):
    page = open_page("compare")
    assert "Error at d = 200: Coordinate median **1." in words(page)
    for view in VIEWS:
        page.button_group(key="compare_view").set_value(view).run()
        assert "Stored results" in words(page), view
        assert not page.warning
    assert not bench.BENCH.outcomes


def test_a_scenario_from_another_page_does_not_hide_the_headline(open_page):
    page = open_page("contamination", d="3", n="50")
    page.query_params.clear()
    assert "Stored results" in words(page.switch_page("pages/compare.py").run())


def test_a_link_gives_the_same_figures_and_its_code_runs(open_page):
    page = finish(open_page("compare", compare_view="share", **SMALL))
    assert "Finished: 21 fits" in words(page)
    link = {key: "".join(value) for key, value in page.query_params.items()}
    bench.BENCH.outcomes.clear()
    assert words(finish(open_page("compare", **link))) == words(page)
    page.session_state["take_away"] = True
    exec(page.run().code[0].value, {})


def test_cancel_stops_the_work_and_continue_ends_it(open_page, monkeypatch):
    monkeypatch.setattr(bench, "TURN_SECONDS", 0)
    page = press(open_page("compare", **SMALL).run(), "Cancel").run()
    assert "Cancelled, with 1 of 15 fits done" in words(page)
    assert len(bench.BENCH.outcomes) == 1
    monkeypatch.undo()
    assert "Finished: 15 fits" in words(finish(press(page, "Continue")))


def test_work_pauses_when_its_allowance_is_spent(open_page, monkeypatch):
    monkeypatch.setattr(bench, "TURN_SECONDS", 0)
    monkeypatch.setattr(stream, "ALLOWANCE_SECONDS", 1e-9)
    assert "Paused after" in words(finish(open_page("compare", **SMALL)))


def test_a_gap_is_explained_and_the_rest_is_drawn(open_page):
    said = words(finish(open_page("compare", **SMALL | {"n": "20", "d": "50"})))
    assert "Tyler's M-estimator declines: it needs more rows than columns" in said
    assert re.search(r"Error at d = 50: Sample mean \*\*\d", said)


def test_break_it_ends_with_a_verdict(open_page):
    page = finish(open_page("compare", compare_view="break", compare_target="mean", n="100", d="2"))
    assert "Worst case for Sample mean" in words(page)


def test_the_download_holds_every_fit_with_its_origin():
    run = stream.Run(PRESETS["dimension"].sweep)
    lines = list(csv.DictReader(io.StringIO(run.csv())))
    assert len(lines) == 6 * 5 * 3
    assert {line["hardware"] for line in lines} <= {
        o.hardware for _, o in stored("presets").values()
    }


def test_visitors_share_their_fits_and_the_bench_is_bounded(monkeypatch):
    shared, fitted, real = bench.Bench(), [], bench.run_trials
    monkeypatch.setattr(
        bench, "run_trials", lambda trials: real(fitted.append(t) or t for t in trials)
    )
    sweep = Sweep(Scenario(n=100, d=3), "eps", ("mean",))

    def visitor():
        while len(shared.outcomes) < len(sweep.trials({})):
            shared.work(sweep, shared.over({}))

    visitors = [threading.Thread(target=visitor) for _ in range(5)]
    for action in (threading.Thread.start, threading.Thread.join):
        list(map(action, visitors))
    assert fitted == sweep.trials({})
    monkeypatch.setattr(bench, "REMEMBERED", 10)
    shared.work(replace(sweep, vary="distance"), shared.over({}))
    assert len(shared.outcomes) == 10


def test_a_fit_that_would_hold_the_server_is_declined():
    shared = bench.Bench()
    sweep = Sweep(Scenario(n=201, d=200), "d", ("mcd",), repeats=1, values=(200,))
    shared.work(sweep, shared.over({}))
    assert "too slow for this page" in shared.outcomes[sweep.trials({})[0]].note
