"""Runs a filter of the catalogue on a scenario, for the replay."""

from typing import Any

import streamlit as st

from robustviz.contamination import Scenario
from robustviz.estimators.base import Entry
from robustviz.estimators.catalogue import CATALOGUE
from robustviz.figures.animation import Animation
from robustviz.figures.replay import replay
from robustviz.metrics import location_error
from robustviz.records import Stop
from robustviz.ui import address
from robustviz.ui.scenario import sample_of

# A run that needs more cuts than this is no longer a lesson, and would keep the viewer waiting.
MAX_STEPS = 30
REMOVALS = {"random": "At random", "weights": "By weight"}
NEVER_FIRED = {
    "filter-bounded": "The rule never fires, and no row is removed. That is no fault: it promises "
    "only an error of order √ε, and bad rows this close cannot exceed that. Move them beyond about "
    "7σ at ε = 0.2 to see it cut.",
    "filter-covariance-gaussian": "The rule never fires, and no row is removed. It compares d² "
    "fourth moments with chance, so it needs many more rows than d². Try d = 10.",
}
# A list of candidates makes sense even when most rows are bad.
LIST_MAX_EPS = 0.9


def rule_controls() -> tuple[str, dict[str, Any]]:
    """The chosen rule, and the settings that it alone has."""
    rules = {name: entry.label for name, entry in CATALOGUE.items() if entry.replays}
    name = address.choice("Rule", "rule", rules, "filter", "When to stop, and what to remove.")
    settings: dict[str, Any] = {}
    if name == "filter-bounded":
        how = "Remove each row with probability τ/τmax, or lower its weight by that share."
        settings["removal"] = address.choice(
            "Removal", "removal", REMOVALS, "random", how, st.radio, horizontal=True
        )
    if "k" in CATALOGUE[name].needs:
        why = "The rule's promise about the mean. Under Advanced, try n = 200 at d = 500."
        settings["k"] = address.slider("Non-zero entries, k", "k", [1, 2, 3, 5, 10, 20, 50], 5, why)
    return name, settings


def filter_parameters(scenario: Scenario, name: str, **settings: Any) -> dict[str, Any]:
    """What the rule is told: only what it needs, and never which rows are bad."""
    told = CATALOGUE[name].told(scenario.eps)
    return {**told, **settings, "max_steps": MAX_STEPS, "random_state": scenario.seed}


@st.cache_resource(max_entries=16, ttl=600, show_spinner="Filtering…")
def filter_run(scenario: Scenario, name: str, **settings: Any) -> Animation:
    sample = sample_of(scenario)
    estimator: Any = CATALOGUE[name].make(**filter_parameters(scenario, name, **settings))
    trace = estimator.fit(sample.data).trace_
    idle = trace.stop is Stop.CERTIFIED and len(trace.steps) == 1 and scenario.bad_count > 0
    ending = NEVER_FIRED.get(name) if idle else None
    if CATALOGUE[name].estimates == "list":
        errors = [location_error(each, sample.location) for each in estimator.locations_]
        ending = (
            f"Stopped on the branch of the best supported candidate. The list holds {len(errors)}, "
            f"and the error of the nearest is {min(errors):.2f}."
        )
    return replay(trace, sample.data, sample, ending=ending)


def explain(entry: Entry) -> None:
    with st.expander("About this rule and these panels"):
        st.markdown(
            f"- **Assumes.** {entry.assumes}\n- **Guarantee.** {entry.guarantee}\n"
            f"- **Cost.** {entry.cost}.\n- **Source.** {entry.reference}.\n"
            f"- **How ours differs.** {entry.departures or 'It does not.'}"
        )
        st.markdown(
            "The **fundamental lemma** bounds the error of the kept rows' mean by their top "
            r"eigenvalue $\lambda$. The slide hides its constants; the panel draws it with them:"
        )
        st.latex(
            r"\|\hat\mu-\mu\| \le \underbrace{\|\hat\mu_{\text{clean}}-\mu\|}_{\approx\sqrt{d/n}}"
            r"+\sqrt{\tfrac{\varepsilon}{1-\varepsilon}}"
            r"\left(\sqrt{\lambda}+\sqrt{\lambda_{\text{clean}}}\right)"
        )
        st.markdown(
            "Good rows that a cut removes count towards ε. The colours, the errors and the bound "
            f"use the truth, which the filter never sees. This page stops after {MAX_STEPS} cuts."
        )
