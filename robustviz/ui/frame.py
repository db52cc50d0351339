"""What every page has: its settings, the menu and the title."""

from pathlib import Path

import streamlit as st

from robustviz.ui import address
from robustviz.ui.housekeeping import start_sweeping
from robustviz.ui.lesson import lesson_card, lesson_keys

MENU = {
    "app.py": "Start",
    "pages/your_data.py": "Your data",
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


LARGE_TYPE = "<style>html { font-size: 20px !important; }</style>"


def frame(title: str, lead: str = "") -> None:
    """Start a page. `lead` is one sentence on what the page shows."""
    presenting = st.session_state.setdefault("presenting", st.query_params.get("present") == "1")
    st.set_page_config(
        f"{title} · robustviz",
        "🎯",  # an emoji, because a Material icon here would be fetched from Google
        layout="wide",
        initial_sidebar_state="collapsed" if presenting else "auto",
    )
    start_sweeping()
    with st.container(key="menu", horizontal=True, gap=None, vertical_alignment="center"):
        st.html(Path(__file__).with_name("frame.css"))
        for page, label in MENU.items():
            st.page_link(page, label=label)
        st.space("stretch")
        _presenting_switch(presenting)
        lesson_keys()
    with st.container(key="top"):
        if not lesson_card():
            with st.container(key="heading", horizontal=True, vertical_alignment="bottom"):
                st.title(title, anchor=False, width="content")
                if lead:
                    st.caption(lead)


def _presenting_switch(presenting: bool) -> None:
    st.session_state["present"] = presenting
    st.toggle(
        "Present",
        key="present",
        on_change=lambda: st.session_state.update(presenting=st.session_state["present"]),
        help="Large type, with the controls tucked away. Arrow keys step.",
    )
    address.carry("present", int(presenting))
    if presenting:
        st.html(LARGE_TYPE)
