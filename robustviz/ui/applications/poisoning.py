"""The four views of the poisoning page."""

from collections.abc import Iterator
from dataclasses import replace
from time import thread_time
from typing import TypeVar

import numpy as np
import streamlit as st

from robustviz.figures.animation import Animation
from robustviz.figures.poisoning import error_text, rounds_animation
from robustviz.figures.poisoning_curves import cost_figure, federation_figure, sweep_figure
from robustviz.figures.theme import Figure
from robustviz.studies.poisoning.defences import DEFENCES
from robustviz.studies.poisoning.descents import (
    AGGREGATORS,
    NEAR,
    STEPS,
    Federation,
    robust_descent,
    settled_step,
)
from robustviz.studies.poisoning.trial import SWEEP, WARY_EPS, Trial
from robustviz.ui.key_figures import KeyFigures, key_figures
from robustviz.ui.latest import remembered
from robustviz.ui.live_chart import live_chart
from robustviz.ui.player import player
from robustviz.ui.plotly_library import Fill

Item = TypeVar("Item")

VIEWS = {
    "rounds": "Round by round",
    "sweep": "Error against ε",
    "descent": "Robust gradient descent",
    "federated": "Federated learning",
}
ON_TEST_ROWS = "On clean test rows. A regression's target is scaled to variance 1."


def show_rounds(trial: Trial, defence: str) -> Animation:
    def make() -> tuple[Animation, KeyFigures]:
        task, rows, clean = trial.task, trial.poisoned(), trial.clean_weights()
        defended = trial.defended(defence, rows)
        history = defended.trace
        assert history is not None
        fits = {
            "Error without poison": clean,
            "Error with no defence": history.steps[0].probe.estimate,
            "Error with the defence": defended.weights,
        }
        metrics = {name: _error(trial, task.error(weights)) for name, weights in fits.items()}
        left = f"{(rows.is_poison & defended.kept).sum():,} of {rows.is_poison.sum():,}"
        metrics["Poison left"] = left, "Poisoned rows in the final fit."
        return rounds_animation(task, rows, clean, defended, history), metrics

    with st.spinner("Fitting…"):
        animation, metrics = remembered("poisoning_rounds", (trial, defence), make)
    player(animation, key="poisoning", height=Fill(below=5))
    key_figures(metrics)
    return animation


def show_sweep(trial: Trial) -> None:
    def make() -> tuple[Figure, KeyFigures]:
        errors = _with_progress(trial.sweep(), len(SWEEP), "Fitting seven defences at each ε…")
        last = {DEFENCES[name]: error for name, error in errors[-1].items()}
        baselines = {DEFENCES[name] for name in DEFENCES if name not in ("sever", "none")}
        at = f"at ε = {SWEEP[-1]}"
        return sweep_figure(trial.task, errors), {
            f"No defence {at}": _error(trial, last["No defence"]),
            f"Best baseline {at}": _error(trial, min(last[name] for name in baselines)),
            f"SEVER {at}": _error(trial, last["SEVER"]),
        }

    note = f"One run a point. At ε = 0 there is no poison, but the defences expect {WARY_EPS}."
    _show(*remembered("poisoning_sweep", trial, make), note)


def show_descent(trial: Trial) -> None:
    def make() -> tuple[Figure, KeyFigures]:
        task, rows = trial.task, trial.poisoned()
        began = thread_time()
        weights = trial.defended("sever", rows).weights
        seconds, error = thread_time() - began, task.error(weights)
        steps = robust_descent(task, rows, trial.told_eps)
        descent = np.array(_with_progress(steps, STEPS + 1, "Filtering at every step…"))
        figure = cost_figure(task, descent, (seconds, error), task.error(trial.clean_weights()))
        here, settled = "Processor time, measured just now.", settled_step(descent[:, 1])
        until = f"{here} It comes within {NEAR:.0%} of its last error at step {settled} of {STEPS}."
        return figure, {
            "Time for the descent to settle": (f"{descent[settled, 0]:.3f} s", until),
            "Time of SEVER": (f"{seconds:.3f} s", here),
            "Error of the descent": _error(trial, descent[-1, 1]),
            "Error of SEVER": _error(trial, error),
        }

    note = (
        "The first try filters at every step, and SEVER only at a solver's minimum. The descent "
        "keeps up at small d, since it is given its step size and stopped with hindsight."
    )
    _show(*remembered("poisoning_descent", trial, make), note)


def show_federation(trial: Trial, lie: str) -> None:
    federation = Federation(trial.task, trial.eps, lie, trial.seed)

    def make() -> tuple[Figure, KeyFigures]:
        errors = {name: federation.errors(name, trial.told_eps) for name in AGGREGATORS}
        honest = replace(federation, eps=0).errors("mean", trial.told_eps)
        sent, kept = federation.first_round(trial.told_eps)
        ends = {"Error if nobody lies": honest[-1]}
        ends |= {f"Error with the {AGGREGATORS[name].lower()}": errors[name][-1] for name in errors}
        figure = federation_figure(trial.task, errors, honest, sent, federation.liars, kept)
        return figure, {label: _error(trial, error) for label, error in ends.items()}

    note = (
        f"{len(federation.liars)} clients hold clean rows and send gradients, and "
        f"{federation.liars.sum()} of them lie. The filter is that of robust gradient descent."
    )
    with st.spinner("Training…"):
        result = remembered("poisoning_federation", federation, make)
    _show(*result, note)


def _show(figure: Figure, metrics: KeyFigures, note: str) -> None:
    live_chart(figure, key="poisoning_curves", height=Fill(below=7.5))
    key_figures(metrics)
    st.caption(note)


def _error(trial: Trial, error: float) -> tuple[str, str]:
    return error_text(trial.task, error) if error < 1e6 else "diverges", ON_TEST_ROWS


def _with_progress(items: Iterator[Item], count: int, text: str) -> list[Item]:
    bar, done = st.progress(0.0, text), []
    for item in items:
        done.append(item)
        bar.progress(len(done) / count, text)
    bar.empty()
    return done
