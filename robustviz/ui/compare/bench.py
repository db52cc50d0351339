"""Where the server fits trials for all its visitors, who take turns and share what has been fitted.

Only simulated scenarios come here, so nothing that is shared is anyone's data.
"""

import threading
from collections import ChainMap
from time import monotonic

from robustviz.studies.compare.study import Study, missing
from robustviz.studies.compare.trials import ORACLE, Outcome, Outcomes, Trial, gives, run_trials

# A visitor's turn lasts this long, or for one fit. Longer turns redraw less and make others wait.
TURN_SECONDS = 0.5
REMEMBERED = 20_000
# A fit cannot be interrupted, so the page keeps to the (cells, columns) that take a few seconds.
LOCATION_SIZE, MATRIX_SIZE = (5_000_000, 200), (1_000_000, 100)


class Bench:
    """`outcomes` may be read at any time; only the visitor whose turn it is changes them."""

    def __init__(self) -> None:
        self.outcomes: dict[Trial, Outcome] = {}
        self._turn = threading.Lock()

    def over(self, stored: dict[Trial, Outcome]) -> Outcomes:
        """The `stored` outcomes, and for the rest a live view of the bench's."""
        return ChainMap(stored, self.outcomes)

    def work(self, study: Study, known: Outcomes) -> float:
        """Take a turn at the trials that are not `known`, unless the bench stays busy.

        Returns the seconds of work.
        """
        if not self._turn.acquire(timeout=TURN_SECONDS):
            return 0.0
        try:
            began, trials = monotonic(), missing(study, known)
            self.outcomes |= {trial: each for trial in trials if (each := _too_large(trial))}
            for trial, outcome in run_trials(t for t in trials if t not in self.outcomes):
                self.outcomes[trial] = outcome
                if monotonic() - began > TURN_SECONDS:
                    break
            for oldest in list(self.outcomes)[:-REMEMBERED]:
                del self.outcomes[oldest]
            return monotonic() - began
        finally:
            self._turn.release()


def _too_large(trial: Trial) -> Outcome | None:
    name, scenario = trial.estimator, trial.scenario
    of_matrix = name != ORACLE and gives(name, "operator")
    cells, columns = MATRIX_SIZE if of_matrix else LOCATION_SIZE
    if scenario.n * scenario.d <= cells and scenario.d <= columns:
        return None
    limits = f"{columns} columns or {cells:,} cells"
    return Outcome(note=f"is too slow for this page beyond {limits}; it may run in Python")


BENCH = Bench()
