import streamlit as st

from robustviz.reports.experiment import fit_lines
from robustviz.studies.adversary import ROWS, Board, opening_moves, read_moves, write_moves
from robustviz.ui import address
from robustviz.ui.board import dragging, play
from robustviz.ui.frame import frame
from robustviz.ui.scenario import STOPS, seed_control
from robustviz.ui.take_away import take_away

frame(
    "Be the adversary",
    "Drag a row, or press on empty space to paint rows there. Can you fool them all?",
)
with st.sidebar:
    eps = address.slider(
        "Your budget, ε", "eps", STOPS["eps"], 0.2, "The share of rows you may move."
    )
    with st.expander("Advanced"):
        seed = seed_control()
board = Board(eps, seed)
asked = address.linked(
    "moves", opening_moves(), read_moves, lambda _: True, "a list of moves", write_moves
)
moves = board.allowed(asked)

with st.container(horizontal=True, vertical_alignment="center"):
    home = "Every row goes back to where the clean law put it."
    st.button("Start again", help=home, on_click=address.ask, args=[{"moves": write_moves({})}])
    spent = f"{len(moves)} of your {board.budget} moves spent, among {ROWS} rows"
    st.progress(len(moves) / max(board.budget, 1), spent)
address.publish(hold=dragging())

lines = [f"for row, place in {dict(moves)}.items():", "    sample.data[row] = place"]
take_away(board.untouched, [*lines, *fit_lines("filter", {})], sample=lambda: board.sample(moves))
play(board, moves)
