"""What every page has: its settings, the menu and the title."""

import re
from pathlib import Path

import streamlit as st

MENU = {
    "app.py": "Start",
    "pages/your_data.py": "Your data",
    "pages/lessons.py": "Lessons",
    "pages/contamination.py": "Contamination",
    "pages/adversary.py": "Adversary",
    "pages/filter.py": "Filter",
    "pages/depth.py": "Depth",
    "pages/gan.py": "GAN",
    "pages/compare.py": "Compare",
    "pages/pca.py": "PCA",
    "pages/poisoning.py": "Poisoning",
    "pages/backdoor.py": "Backdoor",
}


def frame(title: str, lead: str = "") -> None:
    """Start a page. `lead` is one sentence on what the page shows."""
    # An emoji, because a Material icon here would be fetched from Google.
    st.set_page_config(f"{title} · robustviz", "🎯", layout="wide")
    st.html(Path(__file__).with_name("frame.css"))
    with st.container(key="menu", horizontal=True, gap=None):
        for page, label in MENU.items():
            if Path(__file__).parents[2].joinpath(page).exists():
                st.page_link(page, label=label)
    with st.container(key="heading", horizontal=True, vertical_alignment="bottom"):
        st.title(title, anchor=False, width="content")
        if lead:
            st.caption(lead)


def literal(text: object) -> str:
    """Users' text as a Markdown code span, in which no link, image or formula can act."""
    flat = " ".join(str(text).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", flat)), default=0))
    return f"{fence} {flat} {fence}"
