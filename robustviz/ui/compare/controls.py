"""The choice of view, and the controls that several views share."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from typing import Any, cast

import streamlit as st

from robustviz.contamination import Scenario
from robustviz.studies.compare.presets import MATRIX, PRESETS, SEARCH
from robustviz.studies.compare.trials import MEASURES, Measure
from robustviz.ui import address
from robustviz.ui.compare.bench import LOCATION_SIZE
from robustviz.ui.scenario import scenario_controls

VIEW, BREAK, ALL_ATTACKS, TABLES = "compare_view", "break", "matrix", "tables"
VIEWS = {
    **{name: preset.title for name, preset in PRESETS.items()},
    BREAK: "Break it",
    ALL_ATTACKS: "Who fails where",
    TABLES: "Zhu's tables",
}
MAX_REPEATS = 10
NOTHING = "none"
_FROM_MENU = "compare.from_menu"


def view_control() -> str:
    st.session_state[_FROM_MENU] = not st.query_params
    view = address.linked(VIEW, "dimension", str, VIEWS.__contains__, f"one of {', '.join(VIEWS)}")
    st.session_state[VIEW] = view
    st.pills(
        "View",
        list(VIEWS),
        format_func=VIEWS.__getitem__,
        required=True,
        key=VIEW,
        on_change=lambda: address.ask(_settings_of(st.session_state[VIEW])),
        label_visibility="collapsed",
        help="Each opens on its own scenario, which you may then change.",
    )
    return view


def scenario_of(default: Scenario, fixed: Collection[str]) -> Scenario:
    """Draw the scenario's controls and publish the address."""
    cells, columns = LOCATION_SIZE
    scenario = scenario_controls(default, fixed, columns, cells)
    # A scenario that followed the viewer from another page would hide the stored picture.
    if st.session_state[_FROM_MENU] and scenario != default:
        address.ask(_settings_of(st.session_state[VIEW]))
        st.rerun()
    return scenario


def several(
    label: str, key: str, options: Mapping[str, str], default: Sequence[str], most: int, help: str
) -> tuple[str, ...]:
    """Some of `options`. The address joins them with full stops."""
    chosen = address.linked(
        key,
        list(default),
        lambda text: [] if text == NOTHING else list(dict.fromkeys(text.split("."))),
        lambda names: len(names) <= most and set(names) <= set(options),
        f"a list of at most {most} known names",
        _joined,
    )
    st.multiselect(
        label,
        list(options),
        format_func=options.__getitem__,
        max_selections=most,
        help=help,
        **address.bound(key, chosen, _joined),
    )
    return tuple(chosen)


def measure_control(default: Measure) -> Measure:
    about = (
        "A matrix is judged against what it estimates: the covariance, the scatter, or the shape "
        "at the truth's trace. Whitened means ‖Σ^−½ Σ̂ Σ^−½ − I‖, as in the first talk's plots."
    )
    labels = {str(name): label for name, label in MEASURES.items()}
    return cast(Measure, address.choice("Error", "compare_measure", labels, default, about))


def repeats_control(default: int) -> int:
    about = "Samples for each figure, from the seed and those after it."
    return address.whole_number("Repeats", "compare_repeats", 1, MAX_REPEATS, default, about)


def _joined(names: Sequence[str]) -> str:
    return ".".join(names) or NOTHING


def _settings_of(view: str) -> dict[str, Any]:
    """The address of a view as it opens."""
    own: dict[str, Any]
    if view == TABLES:
        return {VIEW: view}
    if view == BREAK:
        scenario, own = SEARCH.scenario, {"measure": SEARCH.measure}
    elif view == ALL_ATTACKS:
        scenario, own = MATRIX.scenario, {"measure": MATRIX.measure, "repeats": MATRIX.repeats}
    else:
        preset = PRESETS[view]
        scenario = preset.sweep.scenario
        own = {
            "estimators": _joined(preset.sweep.estimators),
            "measure": preset.sweep.measure,
            "repeats": preset.sweep.repeats,
            "rates": _joined(preset.rates),
            "axis": preset.axis,
        }
    return {VIEW: view, **asdict(scenario), **{f"compare_{key}": own[key] for key in own}}
