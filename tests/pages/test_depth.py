import numpy as np
import pytest

from robustviz import Scenario
from robustviz.classical.planar_depth import shallowest_side
from robustviz.studies.depth_cost import DIMENSIONS, exact_searches, search_errors


def figures(page):
    assert not page.exception
    assert not page.warning
    return {each.label: float(each.value.rstrip("%").replace(",", "")) for each in page.metric}


def test_a_link_places_the_point_whose_depth_is_shown(open_page):
    shown = figures(open_page("depth", point="own", point_x="1.5", point_y="-1", seed="4"))
    rows = Scenario(n=500, d=2, seed=4).sample().data
    assert shown["Depth of your point"] == shallowest_side(rows, np.array([1.5, -1]))[0] / 5
    assert shown["Error of the Tukey median"] < shown["Error of the mean"] / 2


def test_the_deepest_covariance_beats_the_samples(open_page):
    shown = figures(open_page("depth", depth_view="covariance", distance="20"))
    assert shown["Depth of the deepest"] > shown["Depth of the sample covariance"] + 10
    assert shown["Error of the deepest"] < shown["Error of the sample covariance"] / 10


def test_tv_learning_closes_in_as_the_reach_shrinks(open_page):
    page = open_page("depth", depth_view="tv")
    far, near = figures(page), figures(page.select_slider(key="reach").set_value(0.001).run())
    assert near["Distance from the Tukey median"] < far["Distance from the Tukey median"] / 10
    assert near["Loss of TV-learning"] == pytest.approx(
        near["Half minus the greatest depth"], abs=0.3
    )


def test_random_directions_fail_as_the_dimension_grows():
    errors = search_errors(Scenario(distance=20.0, seed=5))
    assert DIMENSIONS[-1] == 100
    assert errors["random"][-1] > 3 * errors["random"][0]
    assert errors["tukey-median"][-1] < 1.5 * errors["tukey-median"][0]
    assert exact_searches(Scenario(n=30))[4].half_spaces == 30 * 29 * 28 // 6


@pytest.mark.parametrize("view", ["tukey", "covariance", "tv"])
@pytest.mark.parametrize(
    "extreme",
    [
        {"outliers": "point", "eps": "0.49", "distance": "1000", "n": "20"},
        {"outliers": "point", "eps": "0.49", "distance": "0", "law": "cauchy", "n": "50"},
    ],
)
def test_extreme_scenarios_still_give_figures(open_page, view, extreme):
    shown = figures(open_page("depth", depth_view=view, **extreme))
    assert np.isfinite(list(shown.values())).all()
