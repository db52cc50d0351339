"""The sidebar that chooses a Scenario."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

import streamlit as st

from robustviz.contamination.scenario import CHOICES, RANGES, Scenario
from robustviz.records import Sample
from robustviz.ui import address

# The size of the published tables, 50,000 × 100: the most that a page handles while one waits.
MAX_CELLS = 5_000_000
MAX_DIMENSION = 500
MAX_EPS = 0.49

STOPS: dict[str, Sequence[Any]] = {
    "eps": [share / 100 for share in range(50)],
    "d": [2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500],
    "n": [20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000],
    "distance": [*(half / 2 for half in range(13)), 7.0, 8.0, 10.0, 15.0, 20.0, 30.0, 50.0, 1000.0],
    "spread": [0.0, 0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0],
    "clusters": [1, 2, 3, 5, 10, 20],
    "dof": [1.0, 2.0, 3.0, 4.0, 8.0, 16.0, 32.0],
    "outlier_dof": [1.0, 2.0, 3.0, 4.0, 8.0, 16.0, 32.0],
    "offset": [0.0, 1.0, 3.0, 10.0, 100.0],
}
WORDING = {
    "model": ("Contamination model", ""),
    "outliers": ("Outliers", ""),
    "attack": ("Attack", ""),
    "eps": ("Share of bad rows, ε", "The fraction of the sample that is contaminated."),
    "d": ("Dimension, d", "The number of columns."),
    "distance": ("Distance of the bad rows", "From the true centre, in standard deviations."),
    "n": ("Rows, n", "The sample size. The more columns, the fewer rows this page takes."),
    "law": ("Clean law", ""),
    "dof": ("Degrees of freedom, ν", "Of the clean law: fewer make heavier tails."),
    "scatter": ("Clean scatter", ""),
    "spread": ("Spread of the bad rows", "Their standard deviation; the clean rows' is 1."),
    "clusters": ("Number of directions", "The bad rows are split evenly among them."),
    "outlier_dof": ("Outliers' degrees of freedom", "Fewer make heavier tails."),
    "direction": ("Direction of the bad rows", ""),
    "offset": ("Distance of the truth from 0", "A fair estimator does not care."),
    "seed": ("Seed", "The same seed gives the same sample on every computer."),
}
IN_SIGHT = ("model", "outliers", "attack", "eps", "d", "distance")
ALWAYS_USED = {"model", "eps", "d", "n", "law", "scatter", "offset", "seed"}


def scenario_controls(
    default: Scenario | None = None,
    fixed: Collection[str] = (),
    max_d: int = MAX_DIMENSION,
    max_cells: int = MAX_CELLS,
    max_eps: float = MAX_EPS,
) -> Scenario:
    """Draw the sidebar and publish the address. The `fixed` fields keep their `default`."""
    values = asdict(default or Scenario())
    in_sight, advanced = st.sidebar.container(), st.sidebar.expander("Advanced")
    used = set(ALWAYS_USED)
    for name in WORDING:
        if name not in fixed:
            most = {"eps": max_eps, "d": max_d, "n": max_cells // values["d"]}.get(name)
            with in_sight if name in IN_SIGHT else advanced:
                values[name] = _control(name, values[name], most, visible=name in used)
        if name in CHOICES and name in used:
            used.update(CHOICES[name][values[name]].uses)
    address.publish()
    return Scenario(**values)


def seed_control(default: int = 0) -> int:
    label, about = WORDING["seed"]
    return address.whole_number(label, "seed", 0, int(RANGES["seed"][1]), default, about)


def _control(name: str, default: Any, most: float | None, visible: bool) -> Any:
    """One field's value. A field that the scenario does not use is in the address all the same."""
    label, help_text = WORDING[name]
    if name in CHOICES:
        options = CHOICES[name]
        if not visible:
            return address.linked_choice(name, default, options)
        about = "\n".join(f"- **{each.label}.** {each.about}" for each in options.values())
        labels = {value: each.label for value, each in options.items()}
        if name == "model":
            return address.choice(label, name, labels, default, about, st.radio, horizontal=True)
        return address.choice(label, name, labels, default, about)
    if name == "seed":
        return seed_control(default)
    stops = STOPS[name]
    if name == "eps" and most is not None and most > MAX_EPS:
        stops = [share / 100 for share in range(round(100 * most) + 1)]
    if most is not None and most < stops[-1]:
        stops, default = [*(stop for stop in stops if stop < most), most], min(default, most)
    default = type(stops[0])(default)
    if not visible:
        return address.linked_number(name, default, stops[0], stops[-1])
    return address.slider(label, name, stops, default, help_text)


@st.cache_resource(max_entries=4, ttl=600, show_spinner=False)
def sample_of(scenario: Scenario) -> Sample:
    """The scenario's sample, shared between pages and visitors: read it, never change it."""
    return scenario.sample()
