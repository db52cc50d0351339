from dataclasses import asdict, fields

import pytest

from robustviz import Scenario

# A link of format 1, as people have stored it. It must open this scenario in every release.
STORED = (
    "v=1&model=strong&outliers=t&attack=directions&eps=0.13&d=7&distance=4.25&n=1234&law=t&dof=5.0"
    "&scatter=ar&spread=2.0&clusters=4&outlier_dof=2.0&direction=diagonal&offset=3.0&seed=99"
)
STORED_SCENARIO = Scenario(
    model="strong",
    outliers="t",
    attack="directions",
    eps=0.13,
    d=7,
    distance=4.25,
    n=1234,
    law="t",
    dof=5.0,
    scatter="ar",
    spread=2.0,
    clusters=4,
    outlier_dof=2.0,
    direction="diagonal",
    offset=3.0,
    seed=99,
)


def scenario_in(page):
    address = {key: "".join(value) for key, value in page.query_params.items()}
    return Scenario(**{each.name: each.type(address[each.name]) for each in fields(Scenario)})


def test_a_stored_link_opens_whole(open_page):
    page = open_page("contamination", **dict(pair.split("=") for pair in STORED.split("&")))
    assert not page.warning
    assert scenario_in(page) == STORED_SCENARIO
    mean = STORED_SCENARIO.sample().data.mean(axis=0) - STORED_SCENARIO.sample().location
    assert page.metric[0].value == f"{(mean @ mean) ** 0.5:.3f}"


def test_the_address_spells_out_the_defaults(open_page):
    page = open_page("filter")
    assert {"v", "rule", *asdict(Scenario())} <= set(page.query_params)
    assert scenario_in(page) == Scenario()


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("eps", "9"),
        ("eps", "nan"),
        ("eps", "0,2"),
        ("d", "12.5"),
        ("n", "1000000000"),
        ("law", "x"),
    ],
)
def test_a_bad_value_falls_back_and_the_page_says_so(open_page, key, text):
    page = open_page("contamination", **{key: text})
    assert not page.exception
    assert f"{key}={text}" in page.warning[0].value
    assert scenario_in(page) == Scenario()


def test_a_control_moves_the_address_and_follows_to_the_next_page(open_page):
    page = open_page("contamination")
    page.select_slider(key="d").set_value(5).run()
    assert scenario_in(page).d == 5
    page.query_params.clear()
    assert page.switch_page("pages/filter.py").run().select_slider(key="d").value == 5
