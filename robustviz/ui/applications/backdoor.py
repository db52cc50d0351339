"""The backdoor page: the experiment on digits, or a visitor's own representations."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from robustviz.estimators.signatures import screen
from robustviz.figures import theme
from robustviz.figures.animation import Animation
from robustviz.figures.backdoor import backdoor_animation, evidence_figure
from robustviz.figures.backdoor_images import planting
from robustviz.studies.backdoor.digits import digits_experiment
from robustviz.studies.backdoor.experiment import Attack, Experiment
from robustviz.ui.applications.own_table import OwnTable, refuse
from robustviz.ui.key_figures import key_figures
from robustviz.ui.latest import remembered
from robustviz.ui.live_chart import live_chart
from robustviz.ui.player import player
from robustviz.ui.plotly_library import Fill
from robustviz.ui.take_away import offer_animation, offer_data, take_away_panel

HEIGHT = Fill(below=6)
MAX_LABELS, MIN_ROWS_PER_LABEL = 100, 10
ABOUT_THE_TABLE = (
    "On ordinary test images, for the network that was trained with the poison.",
    "The share of the source's stamped test images that it calls the target.",
    "Poisoned images that the defence missed.",
    "For a new network, trained without the removed images.",
    "The same share, for the new network.",
    "The same share, for a network that never saw poison: the best that a defence can do.",
)


@st.cache_resource(max_entries=8, ttl=1200, show_spinner=False)
def _experiment(attack: Attack) -> Experiment:
    return digits_experiment(attack)


def show_experiment(attack: Attack, method: str, step: int) -> None:
    experiment = _experiment(attack)
    if not experiment.has_run(method):
        _train(experiment, method)
    animation = remembered(
        "backdoor_animation", (attack, method), lambda: backdoor_animation(experiment, method)
    )
    player(animation, key="backdoor", height=HEIGHT, start=step - 1)
    row = experiment.table_row(method)
    key_figures(dict(zip(row, zip(row.values(), ABOUT_THE_TABLE, strict=True), strict=True)))

    code = f"""from robustviz.studies.backdoor.digits import digits_experiment
from robustviz.studies.backdoor.experiment import Attack

attack = {attack}
print(digits_experiment(attack).table_row({method!r}))"""
    with take_away_panel(code):
        offer_animation(animation, "A backdoor, and its removal", code)
        columns = {"unit": experiment.representations, "label": experiment.poisoned.labels}
        truth = np.where(experiment.poison, "poison", "clean")
        about = "The last layer's activations for each training image, with its label."
        offer_data(lambda: {**columns, "truth": truth}, "representations.csv", about)


def _train(experiment: Experiment, method: str) -> None:
    """Show the poison while the three networks are trained."""
    stages = {
        "Training a network on the poisoned images…": lambda: experiment.backdoored,
        "Removing the suspects, and training again…": lambda: experiment.defence(method),
        "Training a network that never sees poison…": lambda: experiment.never_poisoned,
    }
    waiting = st.empty()
    with waiting.container():
        player(Animation([planting(experiment)]), key="backdoor_waiting", height=HEIGHT)
        bar = st.progress(0.0)
        for number, (text, stage) in enumerate(stages.items()):
            bar.progress((number + 0.5) / len(stages), text)
            stage()
    waiting.empty()


def has_classes(own: OwnTable) -> bool:
    count = own.labels.nunique()
    if count <= min(MAX_LABELS, len(own.labels) / MIN_ROWS_PER_LABEL):
        return True
    refuse(
        f"The label column has {count:,} different values. It needs at most {MAX_LABELS} "
        f"classes, of about {MIN_ROWS_PER_LABEL} rows or more."
    )
    return False


def show_own(own: OwnTable, eps: float, method: str) -> None:
    labels = own.label_texts
    about = "Safer if many labels may be attacked. It also removes unusual but honest rows."
    every = method == "top" or st.sidebar.toggle("Remove from every label", help=about)
    with st.spinner("Scoring every label…"):
        screening = own.keep(
            "screening",
            (own.identity, eps, method, every),
            lambda: screen(own.features, labels, eps, method, every),
        )
    scores, removed = screening.scores, screening.removed
    evidence = pd.Series(screening.evidence, screening.labels).sort_values(ascending=False)
    label = st.selectbox(
        "Label",
        evidence.index,
        format_func=lambda name: f"{name} (evidence {evidence[name]:.2f})",
        help="Most suspect first: how isolated its highest scores are, beside the median label's.",
    )
    rows = labels == label
    kinds = [(replace(theme.CLEAN, name="Rows"), np.ones(rows.sum(), bool))]
    figure = evidence_figure(own.features[rows], scores[rows], removed[rows], kinds)
    live_chart(figure, key="backdoor_own", height=Fill(below=4))
    st.markdown(
        f"**{removed.sum():,} of {len(removed):,} rows are marked:** the highest 1.5ε in "
        f"{len(set(labels[removed]))} of the {len(evidence)} labels. Some label is always the most "
        "suspect, so this is no proof of poison: look at these rows, then retrain without them."
    )
    call = f"rv.spectral_signatures(X, y.astype(str), {eps}, {method!r}, {every})"
    with take_away_panel(f"{own.code}\nremove = {call}"):
        own.offer_verdicts(lambda: removed, "Which rows to remove before retraining.")


def explain() -> None:
    with st.expander("About this experiment"):
        st.markdown(
            "- **The data** are scikit-learn's handwritten digits (Alpaydin and Kaynak), each "
            "copied to four random places on a 10 × 10 canvas, so that position outweighs content "
            "in the pixels' top components, as in photographs. Digits are still simple enough for "
            "a trigger in a blank corner to be found by other tests of the pixels. "
            "Each run really trains three small networks.\n"
            "- **The talk's score** (Tran, Li and Madry 2018) is the position along a label's top "
            "eigenvector. Published for a ResNet on CIFAR-10: attack success 74–99.9% before and "
            "0–8.3% after. A small network amplifies the trigger less, and that score then fails.\n"
            "- **The default score** follows SPECTRE (Hayase, Kong, Somani and Oh 2021): whiten "
            "with a filtered covariance, then take QUE scores. Ours adds some of the other labels' "
            "covariance, and chooses the number of components and the attacked labels by how "
            "isolated the suspects are. The talk's defence removes rows from every label."
        )
