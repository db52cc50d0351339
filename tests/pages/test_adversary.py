import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robustviz.studies.adversary import ROWS, Board, read_moves, write_moves

places = st.tuples(st.integers(-500, 1300), st.integers(-600, 600)).map(
    lambda place: (place[0] / 100, place[1] / 100)
)
moves = st.dictionaries(st.integers(0, ROWS - 1), places, max_size=40)


@given(moves)
def test_moves_survive_the_address_in_order(moves):
    assert list(read_moves(write_moves(moves)).items()) == list(moves.items())


@given(moves, st.sampled_from([0, 0.02, 0.1]))
def test_no_link_can_overspend_the_budget(moves, eps):
    board = Board(eps, seed=0)
    changed = (board.sample(moves).data != board.untouched.sample().data).any(axis=1)
    assert changed.sum() == min(len(moves), eps * ROWS)
    assert set(np.flatnonzero(changed)) == set(list(moves)[::-1][: board.budget])


@pytest.mark.parametrize("text", ["1_nan_0", "999_0_0", "1_2", "1_1e9_0"])
def test_a_bad_move_falls_back(open_page, text):
    page = open_page("adversary", moves=text)
    assert not page.exception
    assert "is not a list of moves" in page.warning[0].value
