"""The data, figures and notes of the PCA page."""

import numpy as np
import streamlit as st
from numpy.typing import NDArray

from robustviz.studies.europe import COMPONENTS, MARKERS, People, simulate_people
from robustviz.studies.maps import Maps, noise_rows, on_one_scale
from robustviz.ui.applications.own_table import OwnTable, refuse
from robustviz.ui.key_figures import key_figures

LabelledMaps = tuple[Maps, np.ndarray]


@st.cache_resource(max_entries=4, show_spinner=False)
def _people(seed: int) -> People:
    return simulate_people(seed)


@st.cache_resource(max_entries=32, ttl=600, show_spinner=False)
def europe(eps: float, noise: str, seed: int) -> LabelledMaps:
    people = _people(seed)
    added = noise_rows(people.components, eps, noise, seed)
    return Maps(people.components, added, people.homes), people.countries


def of_table(own: OwnTable, scaled: bool, eps: float, noise: str, seed: int) -> LabelledMaps | None:
    def make() -> LabelledMaps:
        if own.features.shape[1] < 3:
            raise ValueError("A map of two components needs at least three columns of numbers.")
        clean = on_one_scale(own.features) if scaled else own.features
        return Maps(clean, noise_rows(clean, eps, noise, seed)), own.label_texts

    try:
        return own.keep("maps", (own.identity, scaled, eps, noise, seed), make)
    except ValueError as cause:
        refuse(cause)
        return None


def own_code(own: OwnTable, scaled: bool) -> str:
    lines = [
        *["from robustviz.studies.maps import on_one_scale"] * scaled,
        own.code,
        *["X = on_one_scale(X)"] * scaled,
        "pca = rv.RobustPCA(n_components=2).fit(X)",
        "coordinates, kept = pca.transform(X), pca.support_",
    ]
    return "\n".join(lines)


def europe_code(eps: float, noise: str, seed: int) -> str:
    return f"""import numpy as np
import robustviz as rv
from robustviz.studies.europe import simulate_people
from robustviz.studies.maps import noise_rows

clean = simulate_people({seed}).components
X = np.vstack([clean, noise_rows(clean, {eps}, {noise!r}, {seed})])
pca = rv.RobustPCA(n_components=2).fit(X)
print((~pca.support_).sum(), "rows removed")"""


def report(maps: Maps) -> None:
    angle = (
        "The largest angle between its plane and the first map's. If your table has bad rows of "
        "its own, the first map is the wrong one, and the filter should differ from it."
    )

    def removed(rows: NDArray[np.bool_]) -> str:
        return f"{(rows & ~maps.trace.kept).sum():,} of {rows.sum():,}"

    key_figures(
        {
            "Angle of plain PCA": (f"{maps.plain.angle:.1f}°", angle),
            "Angle of the filter": (f"{maps.filtered.angle:.1f}°", angle),
            "Noise rows removed": (removed(maps.is_noise), "The filter is not told ε."),
            "Other rows removed": (removed(~maps.is_noise), "Rows that were there before."),
        }
    )


def explain() -> None:
    with st.expander("About these maps"):
        st.markdown(
            f"- **The example is simulated.** Each person has {MARKERS:,} genetic markers, whose "
            "frequencies drift smoothly over the map; the table holds their top "
            f"{COMPONENTS} principal components. PCA is never told where anybody lives. Each map "
            "is turned or mirrored to match the first, which changes no angle.\n"
            "- **The real experiment.** Novembre and others (2008) drew this map from 1,387 real "
            "people, and Diakonikolas, Kamath, Kane, Li, Moitra and Stewart (2017) corrupted it "
            "with the lattice noise. Those data have no licence, so they are not included.\n"
            "- **How ours differs.** The paper's filter cuts quadratic forms until the rows look "
            "Gaussian, which a continent does not. Ours searches single directions, and removes "
            "only rows that stand apart: beyond a gap, or in a distant cluster."
        )
