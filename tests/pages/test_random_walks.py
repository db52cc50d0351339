"""No combination of controls may give a traceback. ROBUSTVIZ_WALKS asks for more walks."""

import os
import random

import pytest
from streamlit.proto.WidgetStates_pb2 import WidgetState

from robustviz.lessons import PAGES

MOVES = 10
KINDS = (
    *("selectbox", "radio", "select_slider", "button_group", "multiselect"),
    *("slider", "number_input", "toggle", "checkbox", "button"),
)


def controls(page):
    return [each for each in page._tree if each.type in KINDS and not each.disabled]


def moved(control, rng):
    """What a browser sends after a random move. AppTest's setters would need the hidden values."""
    state = WidgetState(id=control.id)
    match control.type:
        case "button":
            state.trigger_value = True
        case "toggle" | "checkbox":
            state.bool_value = not control.value
        case "slider":
            state.double_array_value.data.append(rng.choice([control.min, control.max]))
        case "number_input":
            state.double_value = rng.choice([control.min, control.max])
        case "selectbox" | "radio":
            state.string_value = rng.choice(control.options)
        case "multiselect":
            count = rng.randint(0, min(len(control.options), 3))
            state.string_array_value.data.extend(rng.sample(control.options, count))
        case _:  # the ends of a range are where things break
            ends = [control.options[0], control.options[-1]]
            state.string_array_value.data.append(rng.choice([*ends, rng.choice(control.options)]))
    return state


@pytest.mark.parametrize("seed", range(int(os.environ.get("ROBUSTVIZ_WALKS", 1))))
@pytest.mark.parametrize("name", PAGES)
def test_a_random_walk_over_the_controls(open_page, name, seed):
    rng, page, path = random.Random(f"{name} {seed}"), open_page(name), []
    for _ in range(MOVES):
        assert not page.exception, path
        control = rng.choice([each for each in controls(page) if each.key != "present"])
        move = moved(control, rng)
        path.append(f"{control.label}: {' '.join(str(move).split()[2:])}")
        states = page._tree.get_widget_states()
        next(each for each in states.widgets if each.id == control.id).CopyFrom(move)
        page._run(states)
    assert not page.exception, path


@pytest.mark.parametrize("name", [None, *PAGES])
def test_a_page_opens_with_a_chart_and_help_on_every_control(open_page, name):
    page = open_page(name)
    assert not page.exception
    assert page.get("bidi_component")
    assert [each.label for each in controls(page) if not each.proto.help] == []
