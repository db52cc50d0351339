"""What the poisoning page explains, and what it hands out."""

import streamlit as st

from robustviz.estimators.sever import Sever
from robustviz.figures.animation import Animation
from robustviz.records import Mask
from robustviz.studies.maps import on_one_scale
from robustviz.studies.poisoning.trial import Trial
from robustviz.ui.applications.own_table import OwnTable
from robustviz.ui.applications.poisoning_controls import MAX_ROWS, own_target
from robustviz.ui.take_away import offer_animation, offer_data, take_away_panel


def explain() -> None:
    with st.expander("About this experiment"):
        st.markdown(
            "- **SEVER** (Diakonikolas, Kamath, Kane, Li, Steinhardt and Stewart 2019). Poison "
            "that moves a model must have gradients that stretch their covariance. So fit, filter "
            "the gradients within each class, and fit again.\n"
            "- **How ours differs.** Gradients are taken in standardised columns. The rounds "
            "remove 2ε of the rows; a review then brings back those that the model accounts for. "
            "The baselines have no review, as in the paper, and RANSAC chooses by its trimmed "
            "training loss, not by the test error.\n"
            "- **The picture** is the plane in which the poison acts: each row is projected on it, "
            "and each model is drawn where it meets it.\n"
            "- **Real data.** Diabetes: Efron, Hastie, Johnstone and Tibshirani. Breast cancer: "
            "Wolberg, Street and Mangasarian. Both as bundled in scikit-learn.\n"
            f"- **Your table** is thinned to {MAX_ROWS:,} rows, and 30% are kept for testing. A "
            "target of text, or of two values, is classified: its commonest value against the rest."
        )


def take_away(
    trial: Trial, source: tuple[str, int] | None, own: OwnTable | None, animation: Animation | None
) -> None:
    code = _code(trial, source) if source else _own_code(trial, own) if own else ""
    with take_away_panel(code):
        if animation:
            offer_animation(animation, "Poisoned training data", code)
        if own and not source:
            about = "SEVER's verdict on all your rows, with no poison added."
            own.offer_verdicts(lambda: _removed(trial, own), about)
        else:

            def columns() -> dict[str, object]:
                rows = trial.poisoned()
                return {"x": rows.features, "target": rows.target, "poison": rows.is_poison}

            offer_data(columns, "poisoned.csv", "The training rows, and which are poison.")


def _removed(trial: Trial, own: OwnTable) -> Mask:
    target, classifies = own_target(own.labels)
    target = target if classifies else on_one_scale(target)
    return ~Sever(trial.learner, trial.told_eps).fit(on_one_scale(own.features), target).support_


def _own_code(trial: Trial, own: OwnTable) -> str:
    """The lines behind `_removed`."""
    learner, classifies = type(trial.learner), own_target(own.labels)[1]
    target = "y == y.value_counts().index[0]" if classifies else "on_one_scale(y.to_numpy(float))"
    return f"""from {learner.__module__.split("._")[0]} import {learner.__name__}
from robustviz.studies.maps import on_one_scale
{own.code}
X, y = on_one_scale(X), {target}
model = rv.Sever({trial.learner!r}, eps={trial.told_eps}).fit(X, y)
print(model.support_)  # the rows that it kept"""


def _code(trial: Trial, source: tuple[str, int]) -> str:
    settings = trial.learner_name, trial.attack, trial.eps, trial.size, trial.seed
    return f"""import robustviz as rv
from robustviz.estimators.sever.rounds import weights_of
from robustviz.studies.poisoning.tasks import bundled_task
from robustviz.studies.poisoning.trial import Trial

task = bundled_task{(*source, trial.seed)}
trial = Trial(task, {", ".join(map(repr, settings))})
rows = trial.poisoned()
model = rv.Sever(trial.learner, eps={trial.told_eps}).fit(rows.features, rows.target)
print(task.error(weights_of(model)))"""
