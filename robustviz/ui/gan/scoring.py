"""The scoring-rule panel."""

import streamlit as st

from robustviz.figures.animation import Animation
from robustviz.figures.scoring import scoring_animation
from robustviz.gan.scores import ScoreName, score_named
from robustviz.ui import address
from robustviz.ui.gan.controls import linked_trained, rule_control
from robustviz.ui.player import player
from robustviz.ui.plotly_library import Fill


@st.cache_resource(max_entries=8, ttl=600, show_spinner=False)
def _animation(rule: ScoreName) -> Animation:
    return scoring_animation(score_named(rule))


def scoring_panel() -> None:
    with st.sidebar:
        rule = rule_control()
    start = -1 if linked_trained() else 0
    address.publish()
    player(_animation(rule), key="gan_scoring", height=Fill(below=0.5), start=start)
