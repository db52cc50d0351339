import re

import pytest

from robustviz import Scenario
from robustviz.estimators.catalogue import CATALOGUE
from robustviz.figures.replay import replay
from robustviz.ui.filtering import NEVER_FIRED, filter_run


@pytest.mark.parametrize("d", [2, 20])
@pytest.mark.parametrize("name", [name for name, entry in CATALOGUE.items() if entry.replays])
def test_every_filter_replays_and_says_why_it_stopped(name, d):
    animation = filter_run(Scenario(d=d, eps=0.1, distance=20.0), name)
    *working, last = animation.frames
    assert working
    assert "Stopped" in last.caption
    assert all(line < len(animation.listing) for frame in animation.frames for line in frame.lines)
    assert "NaN" not in animation.to_json()


def test_a_rule_that_never_fires_is_explained():
    (only,) = filter_run(Scenario(), "filter-bounded").frames
    assert NEVER_FIRED["filter-bounded"] in only.caption


def test_column_names_stay_text_in_a_replay():
    data = Scenario(d=2).sample().data
    trace = CATALOGUE["filter"].make().fit(data).trace_
    layout = replay(trace, data, columns=["<a href='x'>a</a>", "b"]).frames[0].figure["layout"]
    assert layout["xaxis"]["title"]["text"].startswith("&lt;a href")


def test_a_size_that_the_rule_declines_gets_its_reason(open_page):
    page = open_page("filter", rule="filter-covariance", n="20", d="50")
    assert not page.exception
    assert "needs more rows than columns" in page.info[0].value


def test_a_list_finds_the_truth_among_a_majority_of_bad_rows(open_page):
    page = open_page("filter", rule="filter-list", eps="0.7", outliers="clusters", distance="30")
    assert not page.warning
    shown = page.get("bidi_component")[0].proto.json
    assert float(re.search(r"error of the nearest is (\d+\.\d+)", shown)[1]) < 1
