"""The sidebar of the poisoning page."""

import numpy as np
import pandas as pd
import streamlit as st

from robustviz.moments import subsample
from robustviz.records import Vector
from robustviz.studies.poisoning.attacks import CLASS_ATTACKS
from robustviz.studies.poisoning.defences import DEFENCES, SCORERS
from robustviz.studies.poisoning.descents import LIES
from robustviz.studies.poisoning.tasks import (
    CLASSIFIERS,
    DATA,
    REGRESSORS,
    Task,
    bundled_task,
    split_task,
)
from robustviz.studies.poisoning.trial import SWEEP, Trial
from robustviz.ui import address
from robustviz.ui.applications.own_table import MAX_NUMBER, OwnTable, refuse
from robustviz.ui.latest import remembered
from robustviz.ui.scenario import seed_control

DIMENSIONS = (2, 5, 10, 20, 50, 100, 200, 500)
# An upload is thinned to the size of the paper's experiment, 5,000 × 500, which takes seconds.
MAX_ROWS, MAX_COLUMNS = 7000, 500
MIN_CLASS_ROWS = 10


def own_target(labels: pd.Series) -> tuple[Vector, bool]:
    """Numbers to predict, or else ±1 for the commonest class and the rest; and which of the two."""
    counts = labels.value_counts()
    numbers = pd.to_numeric(labels, errors="coerce").to_numpy(float)
    is_number = np.abs(numbers) < MAX_NUMBER
    if len(counts) > 2 and is_number.all():
        return numbers, False
    if len(counts) > 2 and is_number.mean() > 0.5:
        stray = labels[~is_number].iloc[0]
        raise ValueError(f"The target holds numbers, but also {stray}. Correct or empty that cell.")
    if min(counts.iloc[0], counts.iloc[1:].sum()) < MIN_CLASS_ROWS:
        raise ValueError(f"The target needs numbers, or two classes of {MIN_CLASS_ROWS} rows each.")
    return np.where(labels == counts.index[0], 1.0, -1.0), True


def own_task(own: OwnTable, seed: int) -> Task | None:
    def make() -> Task:
        if (d := own.features.shape[1]) > MAX_COLUMNS:
            raise ValueError(f"This page takes {MAX_COLUMNS} columns, and the table has {d:,}.")
        target, classifies = own_target(own.labels)
        strata = target if classifies else np.zeros(len(target))
        members = [np.flatnonzero(strata == each) for each in np.unique(strata)]
        sizes = [max(MAX_ROWS * len(rows) // len(target), MIN_CLASS_ROWS) for rows in members]
        some = np.concatenate(
            [rows[subsample(len(rows), size)] for rows, size in zip(members, sizes, strict=True)]
        )
        return split_task(own.features[some], target[some], classifies, seed)

    try:
        return own.keep("task", (own.identity, seed), make)
    except ValueError as cause:
        refuse(cause)
        return None


def trial_controls(
    view: str, own: OwnTable | None, advanced: st.delta_generator.DeltaGenerator
) -> tuple[Trial, tuple[str, int] | None]:
    """The trial, and the name and dimension of its data unless they are the visitor's."""
    with advanced:
        seed = seed_control()
    task, source = own_task(own, seed) if own else None, None
    if task is None:
        about = "The real sets come with scikit-learn; 30% of their rows are kept for testing."
        name, d = address.choice("Data", "poison_data", DATA, "regression", about), 0
        if name in ("regression", "classes"):
            about = "The number of columns. The paper has 500, which takes some seconds."
            d = address.slider("Dimension, d", "d", DIMENSIONS, 50, about)
        source = name, d
        task = remembered("poisoning_task", (source, seed), lambda: bundled_task(name, d, seed))

    eps = 0.1
    if view != "sweep":
        label = "Share of liars, ε" if view == "federated" else "Poison, ε"
        shares = [share / 100 for share in range(round(100 * SWEEP[-1]) + 1)]
        about = "As a share of the clean rows or of the clients. Every defence is told it."
        eps = address.slider(label, "eps", shares, eps, about)
    learners = CLASSIFIERS if task.classifies else REGRESSORS
    learner, attack, size = next(iter(learners)), "cancel", 3.0
    if view != "federated":
        key = "classifier" if task.classifies else "regressor"
        learner = address.choice("Learner", key, learners, learner, "The model under attack.")
        if task.classifies:
            about = "The cluster turns the boundary, and no test of distance finds it."
            attack = address.choice("Attack", "poison_attack", CLASS_ATTACKS, "cluster", about)
        else:
            about = "The paper's attack cancels the gradient at 0 with rows whose target is −s."
            with advanced:
                sizes = (0.5, 1.0, 2.0, 3.0, 5.0, 8.0)
                size = address.slider(
                    "Size of the poison's target, s", "poison_size", sizes, size, about
                )
    return Trial(task, learner, attack, eps, size, seed), source


def defence_control() -> str:
    with_rounds = {name: DEFENCES[name] for name in ("sever", *SCORERS)}
    about = "The paper's baselines run the same rounds as SEVER, with a simpler score."
    return address.choice("Defence", "defence", with_rounds, "sever", about)


def lie_control() -> str:
    return address.choice("What the liars send", "lie", LIES, "reverse", "In every round.")
