import streamlit as st

from robustviz.ui import address
from robustviz.ui.applications import poisoning as views
from robustviz.ui.applications.own_table import own_table
from robustviz.ui.applications.poisoning_controls import (
    defence_control,
    lie_control,
    trial_controls,
)
from robustviz.ui.applications.poisoning_notes import explain, take_away
from robustviz.ui.frame import frame

frame("Poisoning", "A few false rows pull a model away. Their gradients give them away.")
in_sight, advanced = st.sidebar.container(), st.sidebar.expander("Advanced")
about = "Columns of numbers, and a target to predict from them: a number or a class."
own = own_table("poisoning_upload", "Target column", about)
with in_sight:
    about = "One defence at work, all of them compared, or the talk's first try."
    view = address.choice("View", "poison_view", views.VIEWS, "rounds", about, st.radio)
    trial, source = trial_controls(view, own, advanced)
    defence = defence_control() if view == "rounds" else ""
    lie = lie_control() if view == "federated" else ""
address.publish()

animation = None
if view == "rounds":
    animation = views.show_rounds(trial, defence)
elif view == "sweep":
    views.show_sweep(trial)
elif view == "descent":
    views.show_descent(trial)
else:
    views.show_federation(trial, lie)
explain()
take_away(trial, source, own, animation)
