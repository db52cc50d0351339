import streamlit as st

from robustviz.estimators.catalogue import CATALOGUE
from robustviz.reports.experiment import fit_lines
from robustviz.ui.filtering import (
    LIST_MAX_EPS,
    explain,
    filter_parameters,
    filter_run,
    rule_controls,
)
from robustviz.ui.frame import frame
from robustviz.ui.player import player
from robustviz.ui.plotly_library import Fill
from robustviz.ui.scenario import MAX_EPS, scenario_controls
from robustviz.ui.take_away import take_away

frame(
    "Filter",
    "Bad rows that move the mean must also stretch the covariance. Cut where it is stretched.",
)
with st.sidebar:
    rule, settings = rule_controls()
entry = CATALOGUE[rule]
scenario = scenario_controls(max_eps=LIST_MAX_EPS if entry.estimates == "list" else MAX_EPS)

try:
    run = filter_run(scenario, rule, **settings)
except ValueError as refusal:
    st.info(f"{entry.label} cannot run on this scenario. {refusal}")
else:
    player(run, key="filter", height=Fill(below=0.5))
    take_away(scenario, fit_lines(rule, filter_parameters(scenario, rule, **settings)), run)
explain(entry)
