import streamlit as st

from robustviz.studies.gan_experiments import EXPERIMENTS
from robustviz.ui.frame import frame
from robustviz.ui.gan import notes
from robustviz.ui.gan.controls import OWN, SCORING, linked_view, match_controls, view_control
from robustviz.ui.gan.exports import match_exports
from robustviz.ui.gan.live import live_match
from robustviz.ui.gan.scoring import scoring_panel

frame("GAN", "Fit a model by making its rows impossible to tell from the data's.")
view = linked_view()
own_words = {OWN: notes.OWN_GAME, SCORING: notes.SCORING}
what_to_see = own_words.get(view) or EXPERIMENTS[view].what_to_see
if "lesson" not in st.query_params:  # a lesson chooses the view, and has its own words for it
    view_control(view)
    st.markdown(what_to_see)

if view == SCORING:
    scoring_panel()
    notes.explain_scoring()
else:
    match = match_controls(view)
    if reason := match.declines():
        st.info(f"This game cannot run on this scenario: it {reason}.")
    else:
        watched = live_match(match)
        match_exports(match, watched, what_to_see)
    notes.explain_game()
