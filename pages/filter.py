import streamlit as st

from robustviz.estimators.catalogue import CATALOGUE
from robustviz.reports.experiment import fit_lines
from robustviz.ui import address
from robustviz.ui.filtering import REMOVALS, explain, filter_parameters, filter_run
from robustviz.ui.frame import frame
from robustviz.ui.player import player
from robustviz.ui.plotly_library import Fill
from robustviz.ui.scenario import scenario_controls
from robustviz.ui.take_away import take_away

frame(
    "Filter",
    "Bad rows that move the mean must also stretch the covariance. Cut where it is stretched.",
)
rules = {name: entry.label for name, entry in CATALOGUE.items() if entry.replays}
with st.sidebar:
    rule = address.choice("Rule", "rule", rules, "filter", "When to stop, and what to remove.")
    removal = "random"
    if rule == "filter-bounded":
        how = "Remove each row with probability τ/τmax, or lower its weight by that share."
        removal = address.choice(
            "Removal", "removal", REMOVALS, removal, how, st.radio, horizontal=True
        )
scenario = scenario_controls()

try:
    run = filter_run(scenario, rule, removal)
except ValueError as refusal:
    st.info(f"{rules[rule]} cannot run on this scenario. {refusal}")
else:
    player(run, key="filter", height=Fill(below=0.5))
    take_away(scenario, fit_lines(rule, filter_parameters(scenario, rule, removal)), run)
explain(CATALOGUE[rule])
