"""The board on which the viewer drags and paints rows."""

from pathlib import Path

import streamlit as st

from robustviz.estimators.catalogue import make_estimator
from robustviz.figures.adversary import ROLES, board_figure
from robustviz.figures.animation import to_json
from robustviz.metrics import location_error
from robustviz.records import Vector
from robustviz.studies.adversary import X_RANGE, Y_RANGE, Board, Moves, write_moves
from robustviz.ui import address
from robustviz.ui.plotly_library import Fill, gesture_on, plotly_component, size_of

KEY, SLOW = "board", "js-gan"

_mount = plotly_component("board", Path(__file__).with_name("board.js").read_text(encoding="utf-8"))


def dragging() -> bool:
    return not gesture_on(KEY).get("released", True)


def play(board: Board, moves: Moves) -> None:
    """Draw the board with the quick estimators. Once the pointer is up, train the GAN too."""
    sample, position = board.sample(moves), (board, write_moves(moves))

    def fitted(name: str) -> Vector:
        return make_estimator(name, random_state=board.seed).fit(sample.data).location_

    estimates = {name: fitted(name) for name in ROLES if name != SLOW}
    trained_on, trained = st.session_state.get("board.gan", (None, None))
    if trained_on == position:
        estimates[SLOW] = trained
    _mount(
        {
            "figure": to_json(board_figure(sample, estimates)),
            "clean": board.untouched.sample().data.tolist(),
            "moves": list(moves.items()),
            "budget": board.budget,
            "ranges": [X_RANGE, Y_RANGE],
            "answers": gesture_on(KEY).get("at", 0),
            "size": size_of(Fill(below=4)),
        },
        key=KEY,
        on_gesture_change=lambda: address.ask({"moves": gesture_on(KEY)["moves"]}),
    )
    errors = (
        f"{ROLES[name].name} {location_error(estimate, sample.location):.2f}"
        for name, estimate in estimates.items()
    )
    st.caption(f"Errors: {' · '.join(errors)}")
    if SLOW not in estimates and not dragging():
        with st.spinner("The GAN is training…"):
            st.session_state["board.gan"] = position, fitted(SLOW)
        st.rerun()
