import numpy as np
import streamlit as st

from robustviz.figures.maps import maps_animation
from robustviz.studies.maps import NOISES
from robustviz.ui import address
from robustviz.ui.applications.own_table import own_table
from robustviz.ui.applications.pca import europe, europe_code, explain, of_table, own_code, report
from robustviz.ui.frame import frame
from robustviz.ui.latest import remembered
from robustviz.ui.player import player
from robustviz.ui.plotly_library import Fill
from robustviz.ui.scenario import seed_control
from robustviz.ui.take_away import offer_animation, offer_data, take_away_panel

frame(
    "PCA", "Genes mirror geography, until a few false rows turn the map. The filter turns it back."
)
in_sight, advanced = st.sidebar.container(), st.sidebar.expander("Advanced")
about = "A row for each individual, columns of numbers, and a label by which to colour them."
own = own_table("pca_upload", "Label column", about, optional=True)
with in_sight:
    shares = [share / 100 for share in range(26)]
    about = "The share of all rows that is added noise."
    if own:  # it starts at 0, so that a visitor first sees the table as it is
        eps = st.select_slider("Share of added noise, ε", shares, help=about)
    else:
        eps = address.slider("Share of noise, ε", "eps", shares, 0.1, about)
    about = "The paper's noise takes over one axis of the map; two batches take both."
    noise = address.choice("Noise", "pca_noise", NOISES, "lattice", about, st.radio)
    about = "Divide each column by its spread. Turn it off if all columns share one unit."
    scaled = bool(own) and st.toggle("Put the columns on one scale", True, help=about)
with advanced:
    seed = seed_control()
address.publish()

with st.spinner("Filtering…"):
    own_maps = own and of_table(own, scaled, eps, noise, seed)
    maps, labels = own_maps or europe(eps, noise, seed)
title = "Your table, plain PCA" if own_maps else "Simulated Europeans, no noise"
animation = remembered("pca_animation", maps, lambda: maps_animation(maps, labels, title))
player(animation, key="pca", height=Fill(below=5), start=-1)
report(maps)
explain()

code = own_code(own, scaled) if own and own_maps else europe_code(eps, noise, seed)
with take_away_panel(code):
    offer_animation(animation, "Robust PCA", code)
    if own and own_maps:
        own.offer_verdicts(lambda: ~maps.trace.kept[~maps.is_noise], "What the filter removed.")
    else:
        names = np.r_[labels, ["noise"] * maps.is_noise.sum()]
        about = "The simulated people, and the noise."
        offer_data(lambda: {"pc": maps.data, "country": names}, "simulated_europe.csv", about)
