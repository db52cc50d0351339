"""The viewer as the adversary: a flat clean sample, some of whose rows they have moved."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from robustviz.contamination import Scenario
from robustviz.records import Sample

ROWS = 300
# The board, in standard deviations from the true centre.
X_RANGE, Y_RANGE = (-5.0, 13.0), (-6.0, 6.0)

Moves = Mapping[int, tuple[float, float]]
"""Where each moved row now lies, oldest first."""


@dataclass(frozen=True)
class Board:
    eps: float
    seed: int

    @property
    def budget(self) -> int:
        return Scenario(eps=self.eps, n=ROWS).bad_count

    @property
    def untouched(self) -> Scenario:
        return Scenario(eps=0.0, n=ROWS, d=2, seed=self.seed)

    def allowed(self, moves: Moves) -> Moves:
        """The newest moves that the budget pays for."""
        return dict(list(moves.items())[max(len(moves) - self.budget, 0) :])

    def sample(self, moves: Moves) -> Sample:
        clean, moves = self.untouched.sample(), self.allowed(moves)
        rows, data = list(moves), clean.data.copy()
        data[rows] = np.reshape(list(moves.values()), (-1, 2))
        moved = np.isin(np.arange(ROWS), rows)
        return Sample(data, moved, clean.data[rows], clean.location, clean.scatter, clean.dof)


def opening_moves() -> Moves:
    """A small cluster, so that the board shows an attack before anyone touches it."""
    places = np.random.default_rng(0).normal((9, 2.5), 0.4, (30, 2)).round(2)
    return {row: (x, y) for row, (x, y) in enumerate(places.tolist())}


def write_moves(moves: Moves) -> str:
    """Moves as text for an address: row_x_y, joined by *."""
    return "*".join(f"{row}_{x:.2f}_{y:.2f}" for row, (x, y) in moves.items()) or "none"


def read_moves(text: str) -> Moves:
    """The inverse of `write_moves`. Raises ValueError for a move that is not on the board."""
    moves = {}
    for move in [] if text == "none" else text.split("*"):
        row, x, y = move.split("_")
        on_board = X_RANGE[0] <= float(x) <= X_RANGE[1] and Y_RANGE[0] <= float(y) <= Y_RANGE[1]
        if not (on_board and 0 <= int(row) < ROWS):
            raise ValueError(f"{move} is not on the board")
        moves[int(row)] = float(x), float(y)
    return moves
