import pytest

from robustviz import Scenario
from robustviz.estimators.catalogue import CATALOGUE
from robustviz.figures.replay import replay
from robustviz.ui.filtering import NEVER_FIRED, filter_run


@pytest.mark.parametrize("d", [2, 20])
@pytest.mark.parametrize("name", [name for name, entry in CATALOGUE.items() if entry.replays])
def test_every_filter_replays_and_says_why_it_stopped(name, d):
    animation = filter_run(Scenario(d=d, eps=0.1, distance=20.0), name, "random")
    *working, last = animation.frames
    assert working
    assert "Stopped" in last.caption
    assert all(line < len(animation.listing) for frame in animation.frames for line in frame.lines)
    assert "NaN" not in animation.to_json()


def test_a_rule_that_never_fires_is_explained():
    (only,) = filter_run(Scenario(), "filter-bounded", "random").frames
    assert NEVER_FIRED in only.caption


def test_column_names_stay_text_in_a_replay():
    data = Scenario(d=2).sample().data
    trace = CATALOGUE["filter"].make().fit(data).trace_
    layout = replay(trace, data, columns=["<a href='x'>a</a>", "b"]).frames[0].figure["layout"]
    assert layout["xaxis"]["title"]["text"].startswith("&lt;a href")


def test_a_size_that_the_rule_declines_gets_its_reason(open_page):
    page = open_page("filter", rule="filter-covariance", n="20", d="50")
    assert not page.exception
    assert "needs more rows than columns" in page.info[0].value
