import streamlit as st

from robustviz.studies.gan_experiments import EXPERIMENTS
from robustviz.ui.frame import frame
from robustviz.ui.gan import notes
from robustviz.ui.gan.controls import SCORING, match_controls, view_control
from robustviz.ui.gan.live import live_match
from robustviz.ui.gan.scoring import scoring_panel

frame("GAN", "Fit a model by making its rows impossible to tell from the data's.")
view = view_control()
if view == SCORING:
    st.markdown(notes.SCORING)
    scoring_panel()
    notes.explain_scoring()
else:
    st.markdown(EXPERIMENTS[view].what_to_see if view in EXPERIMENTS else notes.OWN_GAME)
    live_match(*match_controls(view))
    notes.explain_game()
