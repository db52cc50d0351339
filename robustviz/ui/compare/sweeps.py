"""The views that sweep one quantity."""

import streamlit as st

from robustviz.estimators.catalogue import CATALOGUE
from robustviz.figures.compare_sweep import AXES, sweep_figure
from robustviz.studies.compare.attacks import is_placed
from robustviz.studies.compare.presets import Preset
from robustviz.studies.compare.summary import figure_text
from robustviz.studies.compare.sweep import QUANTITIES, RATES, Sweep
from robustviz.studies.compare.trials import Outcomes, label_of
from robustviz.ui import address
from robustviz.ui.compare.controls import measure_control, repeats_control, scenario_of, several
from robustviz.ui.compare.stream import stream
from robustviz.ui.live_chart import live_chart
from robustviz.ui.plotly_library import Fill

MAX_ESTIMATORS = 8
LINE_LENGTH = 120  # characters, past which a line of figures wraps and needs more room
# The fields that a sweep sets itself. Sweeps of d and n end at their control's value.
SWEPT = {"eps": ("eps",), "distance": ("distance",), "dof": ("law", "dof")}


def sweep_view(preset: Preset) -> None:
    usual = preset.sweep
    with st.sidebar:
        labels = {name: entry.label for name, entry in CATALOGUE.items()}
        about = "Those that need ε, or the clean law's ν for their scale, are told it."
        estimators = several(
            "Estimators", "compare_estimators", labels, usual.estimators, MAX_ESTIMATORS, about
        )
        with st.expander("Error, rates and repeats"):
            measure, repeats = measure_control(usual.measure), repeats_control(usual.repeats)
            labels = {name: rate.label for name, rate in RATES.items()}
            about = "\n".join(f"- **{rate.label}**: {rate.holds_for}" for rate in RATES.values())
            rates = several("Rates", "compare_rates", labels, preset.rates, len(RATES), about)
            about = "The first talk plots how far each error is above the oracle's."
            error_axis = address.choice("Error axis", "compare_axis", AXES, preset.axis, about)
    scenario = scenario_of(usual.scenario, SWEPT.get(usual.vary, ()))
    sweep = Sweep(scenario, usual.vary, estimators, repeats, measure)
    st.markdown(preset.what_to_see if sweep == usual else _own_words(sweep))
    long_names = sum(len(label_of(name)) + 8 for name in sweep.contenders) > LINE_LENGTH

    def draw(outcomes: Outcomes) -> None:
        figure = sweep_figure(sweep, outcomes, rates, error_axis)
        live_chart(figure, "compare_chart", Fill(below=7 if long_names else 4))
        ends = sorted({sweep.points[0], sweep.points[-1]})
        st.markdown("  \n".join(_figures(sweep, end, outcomes) for end in ends))

    stream(sweep, draw)
    st.caption(
        f"Lines are means of {repeats} samples, and bands run from the lowest to the highest. "
        "The oracle is maximum likelihood on the clean rows alone. Grey lines are the talks' "
        "rates with their hidden constants taken as 1, so compare shapes and not heights."
    )


def _own_words(sweep: Sweep) -> str:
    scenario = sweep.scenario
    words = [f"**{scenario.source.label}.** {scenario.source.about}"]
    if sweep.vary == "d":
        words.append(f"Here n = {figure_text(scenario.n / scenario.d)} d.")
    if sweep.vary == "distance" and not is_placed(scenario):
        words.append("It chooses its own distance, so the curves are flat.")
    if idle := [label_of(name) for name in sweep.estimators if name not in sweep.contenders]:
        words.append(f"Left out, since they estimate no matrix: {'; '.join(idle)}.")
    return " ".join(words)


def _figures(sweep: Sweep, value: float, outcomes: Outcomes) -> str:
    summaries = {name: sweep.curve(name, outcomes)[value] for name in sweep.contenders}
    errors = (
        f"{label_of(name)} **{figure_text(each.mean) if each.errors else '–'}**"
        for name, each in summaries.items()
    )
    return f"Error at {QUANTITIES[sweep.vary].symbol} = {value:,g}: {' · '.join(errors)}"
