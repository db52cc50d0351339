"""Runs a filter of the catalogue on a scenario, for the replay."""

from typing import Any

import streamlit as st

from robustviz.contamination import Scenario
from robustviz.estimators.base import Entry
from robustviz.estimators.catalogue import CATALOGUE
from robustviz.figures.animation import Animation
from robustviz.figures.replay import replay
from robustviz.records import Stop
from robustviz.ui.scenario import sample_of

# A run that needs more cuts than this is no longer a lesson, and would keep the viewer waiting.
MAX_STEPS = 30
REMOVALS = {"random": "At random", "weights": "By weight"}
NEVER_FIRED = (
    "The rule never fires, and no row is removed. That is no fault: it promises only an error of "
    "order √ε, and bad rows this close cannot exceed that. Move them beyond about 7σ at ε = 0.2 "
    "to see it cut."
)


def filter_parameters(scenario: Scenario, name: str, removal: str) -> dict[str, Any]:
    """What the rule is told: only what it needs, and never which rows are bad."""
    told = {"eps": max(scenario.eps, 0.001), "alpha": 1 - scenario.eps, "k": scenario.d}
    parameters: dict[str, Any] = {need: told[need] for need in CATALOGUE[name].needs}
    if name == "filter-bounded":
        parameters["removal"] = removal
    return {**parameters, "max_steps": MAX_STEPS, "random_state": scenario.seed}


@st.cache_resource(max_entries=16, ttl=600, show_spinner="Filtering…")
def filter_run(scenario: Scenario, name: str, removal: str) -> Animation:
    sample = sample_of(scenario)
    estimator: Any = CATALOGUE[name].make(**filter_parameters(scenario, name, removal))
    trace = estimator.fit(sample.data).trace_
    idle = trace.stop is Stop.CERTIFIED and len(trace.steps) == 1 and scenario.bad_count > 0
    ending = NEVER_FIRED if idle and name == "filter-bounded" else None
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
