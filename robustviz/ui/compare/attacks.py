"""The views that try attacks: on one estimator, or on all of them."""

from dataclasses import asdict

import streamlit as st

from robustviz.estimators.catalogue import CATALOGUE
from robustviz.figures.compare_attacks import attack_text, matrix_figure, search_figure
from robustviz.studies.compare.attacks import (
    FAR,
    FRESH_SEEDS,
    AttackMatrix,
    AttackSearch,
    is_placed,
)
from robustviz.studies.compare.presets import MATRIX, SEARCH
from robustviz.studies.compare.summary import figure_text
from robustviz.studies.compare.trials import ORACLE, Outcomes, gives, label_of
from robustviz.ui import address
from robustviz.ui.compare.controls import measure_control, repeats_control, scenario_of
from robustviz.ui.compare.stream import stream
from robustviz.ui.live_chart import live_chart
from robustviz.ui.plotly_library import Fill

KIND_OF_ATTACK = ("model", "outliers", "attack")
SEARCHED = (*KIND_OF_ATTACK, "distance", "spread", "clusters", "outlier_dof", "direction")


def search_view() -> None:
    with st.sidebar:
        labels = {name: entry.label for name, entry in CATALOGUE.items()}
        about = "The search sees only its errors, never how it works."
        name = address.choice("Break this estimator", "compare_target", labels, "filter", about)
        measure = measure_control(SEARCH.measure) if gives(name, "operator") else "location"
    search = AttackSearch(scenario_of(SEARCH.scenario, SEARCHED), name, measure)
    st.markdown(
        "The search tries every kind of attack, then tunes the worst few. It proves that an "
        "estimator can be this wrong, not that it cannot be worse."
    )

    def draw(outcomes: Outcomes) -> None:
        live_chart(search_figure(search, outcomes), "compare_chart", Fill(below=4.5))
        _verdict(search, outcomes)

    stream(search, draw)


def matrix_view() -> None:
    with st.sidebar:
        measure, repeats = measure_control(MATRIX.measure), repeats_control(MATRIX.repeats)
    matrix = AttackMatrix(scenario_of(MATRIX.scenario, KIND_OF_ATTACK), repeats, measure)

    def draw(outcomes: Outcomes) -> None:
        live_chart(matrix_figure(matrix, outcomes), "compare_chart", Fill(below=0.5))
        st.markdown(_worst_cases(matrix, outcomes))

    stream(matrix, draw)
    st.caption(
        f"Each cell is the mean error of {repeats} samples. The oracle is maximum likelihood on "
        "the clean rows, deleted ones included, so under tail deletion nothing can match it. "
        "A list of candidates is judged by its nearest."
    )


def _verdict(search: AttackSearch, outcomes: Outcomes) -> None:
    errors = search.errors(outcomes)
    if not errors:
        return
    worst, name = next(iter(errors)), search.estimator
    ours, oracle = (search.checked(worst, each, outcomes) for each in (name, ORACLE))
    if len(oracle.errors + oracle.notes) < FRESH_SEEDS or not (ours.errors and oracle.errors):
        st.markdown(f"Worst so far: **{attack_text(worst)}**.")
        return
    at_limit = is_placed(worst) and worst.distance == FAR
    st.markdown(
        f"Worst case for {label_of(name)}: **{attack_text(worst)}**. "
        f"On {FRESH_SEEDS} new samples its error is **{figure_text(ours.mean)}**, "
        f"and the oracle's **{figure_text(oracle.mean)}**."
        + (" The search goes no farther out." if at_limit else "")
    )
    page, rule = ("filter", {"rule": name}) if CATALOGUE[name].replays else ("contamination", {})
    link = {"v": address.LINK_FORMAT, **asdict(worst), **rule}
    st.page_link(f"pages/{page}.py", label="Watch this attack →", query_params=link)


def _worst_cases(matrix: AttackMatrix, outcomes: Outcomes) -> str:
    lines = []
    for name in matrix.contenders:
        cells = {attack: matrix.cell(name, attack, outcomes) for attack in matrix.attacks}
        if errors := {attack: cell.mean for attack, cell in cells.items() if cell.errors}:
            worst = max(errors, key=errors.__getitem__)
            lines.append(f"{label_of(name)} **{figure_text(errors[worst])}** ({worst})")
    return f"Worst error of each: {' · '.join(lines)}"
