import streamlit as st

from robustviz.ui import address, depth_views
from robustviz.ui.frame import frame

VIEWS = {
    "tukey": ("Tukey depth", depth_views.tukey),
    "covariance": ("Covariance depth", depth_views.covariance),
    "tv": ("From depth to GANs", depth_views.tv_learning),
    "cost": ("Why it does not scale", depth_views.cost),
}

frame("Depth", "The best possible accuracy, from counting rows. But only in a few dimensions.")
view = address.choice(
    "View",
    "depth_view",
    {name: label for name, (label, _) in VIEWS.items()},
    "tukey",
    "Four steps, from the Tukey median to the reason for filters and GANs.",
    st.radio,
    horizontal=True,
    label_visibility="collapsed",
)
VIEWS[view][1]()
