"""Runs a study in front of the viewer, a few fits on each tick of a timer.

The timer belongs to the page, so the work stops when the viewer leaves or closes it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import streamlit as st

from robustviz.studies.compare.results import Origin, outcomes_of, stored, to_csv
from robustviz.studies.compare.study import Study, missing
from robustviz.studies.compare.trials import Outcome, Outcomes, Trial, label_of
from robustviz.ui.compare.bench import BENCH
from robustviz.ui.take_away import download, take_away_panel

TICK_SECONDS = 0.4
# After this much work the page stops, until the viewer asks for more.
ALLOWANCE_SECONDS = 120
_RUN = "compare.run"


@dataclass
class Run:
    """A visitor's study, and how far they have let it go."""

    study: Study
    uses_stored: bool = True
    cancelled: bool = False
    drawn: bool = False
    seconds: float = 0.0

    @property
    def known(self) -> Outcomes:
        return BENCH.over(_stored_outcomes() if self.uses_stored else {})

    @property
    def active(self) -> bool:
        allowed = not self.cancelled and self.seconds < ALLOWANCE_SECONDS
        return allowed and bool(missing(self.study, self.known))

    def is_stored(self, trial: Trial) -> bool:
        return self.uses_stored and trial in stored("presets")

    def ended(self, trials: list[Trial]) -> dict[Trial, Outcome]:
        known = self.known
        return {trial: outcome for trial in trials if (outcome := known.get(trial))}

    def csv(self) -> str:
        here, ended = Origin.here("/compare"), self.ended(self.study.trials(self.known))
        return to_csv(
            {
                trial: stored("presets")[trial] if self.is_stored(trial) else (outcome, here)
                for trial, outcome in ended.items()
            }
        )

    # Each callback sets a value and never flips one: under a timer it can fire twice.
    def cancel(self) -> None:
        self.cancelled, self.drawn = True, False

    def carry_on(self) -> None:
        self.cancelled, self.drawn, self.seconds = False, False, 0.0

    def start_here(self) -> None:
        self.uses_stored = False
        self.carry_on()


def stream(study: Study, draw: Callable[[Outcomes], None]) -> None:
    """`draw` shows the study from the outcomes so far."""
    run: Run | None = st.session_state.get(_RUN)
    if run is None or run.study != study:
        run = st.session_state[_RUN] = Run(study)
    active = run.active
    with st.container(horizontal=True, vertical_alignment="center"):
        _button(run, active)
        status = st.container(key="compare_status").empty()
    with take_away_panel(_python_lines(study)):
        about = "A line for each fit so far: its scenario, its errors and its time."
        download("Results (CSV)", run.csv, "results.csv", about)

    @st.fragment(run_every=TICK_SECONDS if active else None)
    def tick() -> None:
        trials = study.trials(run.known)
        outcomes = run.ended(trials)
        if active:
            text = f"Fitting: {len(outcomes)} of {len(trials)} done"
            status.progress(len(outcomes) / len(trials), text)
        else:
            status.caption(_standing(run, len(trials), outcomes))
        _notes(outcomes)
        draw(outcomes)
        # The first drawing comes before any work, so that a control answers at once.
        if active and run.drawn:
            run.seconds += BENCH.work(study, run.known)
            if not run.active:
                st.rerun()  # only a full run stops the timer
        run.drawn = True

    tick()


@cache
def _stored_outcomes() -> dict[Trial, Outcome]:
    return outcomes_of(stored("presets"))


def _button(run: Run, active: bool) -> None:
    """Outside the fragment, so that a click does not wait for the fit in hand."""
    if active:
        st.button("Cancel", on_click=run.cancel, help="Stop, and keep the results so far.")
    elif missing(run.study, run.known):
        st.button("Continue", type="primary", on_click=run.carry_on, help="Fit what is left.")
    elif any(map(run.is_stored, run.study.trials(run.known))):
        about = "Set the stored results aside, and fit everything on this computer."
        st.button("Run it here", on_click=run.start_here, help=about)


def _standing(run: Run, total: int, outcomes: Outcomes) -> str:
    if len(outcomes) < total:
        why = "Cancelled" if run.cancelled else f"Paused after {ALLOWANCE_SECONDS} s of work"
        return f"{why}, with {len(outcomes)} of {total} fits done."
    origins = [stored("presets")[trial][1] for trial in outcomes if run.is_stored(trial)]
    if not origins:
        return f"Finished: {total} fits on this computer."
    share = f"{total} fits" if len(origins) == total else f"{len(origins)} of these {total} fits"
    return f"Stored results: {share}, made by the same code ({origins[0].hardware}, one core)."


def _notes(outcomes: Outcomes) -> None:
    """Why an estimator has a gap: its first reason."""
    reasons: dict[str, str] = {}
    for trial, outcome in outcomes.items():
        if outcome.note:
            reasons.setdefault(label_of(trial.estimator), outcome.note.rstrip("."))
    place = st.empty()  # always there, so that a note's coming does not remount the chart
    if reasons:
        place.caption(" ".join(f"{label} {reason}." for label, reason in reasons.items()))


def _python_lines(study: Study) -> str:
    return "\n".join(
        [
            "from robustviz import Scenario",
            f"from {type(study).__module__} import {type(study).__name__}",
            "from robustviz.studies.compare.study import run_study",
            "",
            f"study = {study!r}",
            "for trial, outcome in run_study(study).items():",
            "    print(trial, outcome)",
        ]
    )
