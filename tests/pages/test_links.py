from dataclasses import asdict, fields

import numpy as np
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


# A checksum of the sample behind each choice, as format 1 draws it. A link must keep its picture.
STORED_DRAWS = {
    "outliers=shift": 21.374450,
    "outliers=covariance": 9.260763,
    "outliers=cauchy": 26.024273,
    "outliers=cauchy-cells": -148.237069,
    "outliers=t": 20.618193,
    "outliers=point": 12.362652,
    "outliers=clusters": -0.150733,
    "outliers=scattered": 34.302972,
    "outliers=cube": -5.578691,
    "outliers=lattice": 280.195655,
    "attack=tail": 6.572067,
    "attack=hidden": 8.062136,
    "attack=variance": 3.014428,
    "attack=median": 16.517376,
    "attack=directions": 10.467286,
    "law=gaussian": 21.374450,
    "law=t": 10.570532,
    "law=cauchy": 13.171268,
    "scatter=identity": 21.374450,
    "scatter=ar": 14.283116,
    "scatter=spiked": 42.049628,
    "scatter=random": 24.094856,
    "direction=random": 21.374450,
    "direction=diagonal": 20.021719,
    "direction=sparse": 17.722254,
}


@pytest.mark.parametrize(("choice", "checksum"), STORED_DRAWS.items())
def test_a_seed_draws_what_it_always_drew(choice, checksum):
    key, value = choice.split("=")
    model = "strong" if key == "attack" else "huber"
    sample = Scenario(n=60, d=6, offset=2.0, seed=3, model=model, **{key: value}).sample()
    assert np.sin(np.arange(360)) @ sample.data.ravel() == pytest.approx(checksum, abs=1e-5)
