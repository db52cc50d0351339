"""The search for an estimator's worst attack, and the matrix of estimators against attacks."""

import math

from robustviz.contamination import Scenario
from robustviz.figures import theme
from robustviz.figures.compare_sweep import error_axis
from robustviz.figures.theme import Figure, Trace, axis, on_panel
from robustviz.studies.compare.attacks import (
    AttackMatrix,
    AttackSearch,
    is_placed,
    worst_of_each_kind,
)
from robustviz.studies.compare.summary import Summary, figure_text
from robustviz.studies.compare.trials import MEASURES, ORACLE, Outcomes, label_of

# The colours of the matrix end at this many times the oracle's error.
RUINED = 30


def attack_text(attack: Scenario) -> str:
    """The attack's name and the settings that it reads."""
    words = {
        "distance": f"distance {attack.distance:,g}",
        "spread": f"spread {attack.spread:g}",
        "clusters": f"{attack.clusters} directions",
        "direction": "along the diagonal" if attack.direction == "diagonal" else "",
    }
    return ", ".join([attack.source.label, *filter(None, map(words.get, attack.source.uses))])


def search_figure(search: AttackSearch, outcomes: Outcomes) -> Figure:
    errors, title = search.errors(outcomes), MEASURES[search.measure]
    kinds = worst_of_each_kind(errors)
    ranking = {
        "type": "bar",
        "orientation": "h",
        "x": list(kinds.values()),
        "y": [attack.source.label for attack in kinds],
        "text": [figure_text(error) for error in kinds.values()],
        "textposition": "outside",
        "cliponaxis": False,
        "hovertext": [attack_text(attack) for attack in kinds],
        "hoverinfo": "text",
        "marker": {
            "color": [theme.SKY if rank else theme.VERMILLION for rank in range(len(kinds))]
        },
        "showlegend": False,
    }
    placed = [attack.source.label for attack in kinds if is_placed(attack)]
    profiles = [_profile(label, errors, leading=label == placed[0]) for label in reversed(placed)]
    figure = theme.figure(
        [ranking, *profiles],
        xaxis=axis(f"{title}, the worst of each kind", domain=[0, 0.44]),
        yaxis=axis("", autorange="reversed", showgrid=False, type="category", ticksuffix=" "),
        xaxis2=axis("Distance of the bad rows", type="log", dtick=1, domain=[0.57, 1], anchor="y2"),
        yaxis2=error_axis(title, "log", anchor="x2"),
        uirevision=repr(search),
        showlegend=True,
    )
    figure["layout"]["legend"]["x"] = 0.55
    return figure


def _profile(kind: str, errors: dict[Scenario, float], leading: bool) -> Trace:
    """One kind of attack's worst error at each distance tried."""
    # The worst attacks come first, so in reverse they are written last.
    at = {attack.distance: attack for attack in reversed(errors) if attack.source.label == kind}
    attacks = [at[distance] for distance in sorted(at)]
    return theme.line(
        f"{kind}: the worst that has a distance",
        sorted(at),
        [errors[attack] for attack in attacks],
        theme.BLUE if leading else theme.SKY,
        mode="lines+markers",
        opacity=1 if leading else 0.45,
        showlegend=leading,
        text=[attack_text(attack) for attack in attacks],
        hoverinfo="text+y",
        **on_panel(2),
    )


def matrix_figure(matrix: AttackMatrix, outcomes: Outcomes) -> Figure:
    """Each cell prints its error, and is coloured by how many times the oracle's that is."""
    attacks, names = list(matrix.attacks), matrix.contenders
    floors = [matrix.cell(ORACLE, attack, outcomes) for attack in attacks]
    cells = [[matrix.cell(name, attack, outcomes) for attack in attacks] for name in names]
    factors = (1, 2, 5, 10, RUINED)
    heat = {
        "type": "heatmap",
        "x": attacks,
        "y": [label_of(name) for name in names],
        "z": [list(map(_log_ratio, row, floors)) for row in cells],
        "text": [list(map(_printed, row)) for row in cells],
        "texttemplate": "%{text}",
        "textfont": {"color": "#1A1A1A", "size": 12},
        "hovertext": [list(map(_described, row)) for row in cells],
        "hovertemplate": "%{y}<br>%{x}<br>%{hovertext}<extra></extra>",
        "colorscale": [
            [0, "#DCEEF8"],
            [0.2, "#FBEBC4"],
            [0.5, theme.ORANGE],
            [1, theme.VERMILLION],
        ],
        "zmin": 0,
        "zmax": math.log(RUINED),
        "xgap": 2,
        "ygap": 2,
        "colorbar": {
            "title": {"text": "Times the oracle's error", "side": "right"},
            "tickvals": [math.log(factor) for factor in factors],
            "ticktext": [f"{factor}×" for factor in factors],
            "thickness": 12,
            "outlinewidth": 0,
        },
    }
    return theme.figure(
        [heat],
        xaxis=axis("Attack", showgrid=False, tickangle=-30, ticks="", dtick=1),
        yaxis=axis("", showgrid=False, autorange="reversed", ticks="", ticksuffix=" ", dtick=1),
        margin={"l": 10, "r": 10, "t": 22, "b": 10},
        uirevision=repr(matrix),
    )


def _log_ratio(cell: Summary, floor: Summary) -> float | None:
    if not (cell.errors and floor.errors and cell.mean > 0 and floor.mean > 0):
        return None
    return math.log(cell.mean / floor.mean)


def _printed(cell: Summary) -> str:
    """At most four characters, which is all that a cell holds."""
    if not cell.errors:
        return ""
    if cell.mean >= 999.5:
        return f"{cell.mean:.0e}".replace("e+0", "e").replace("e+", "e")
    return f"{cell.mean:.2f}" if cell.mean < 9.995 else f"{cell.mean:.0f}"


def _described(cell: Summary) -> str:
    error = f"Error {figure_text(cell.mean)}" if cell.errors else ""
    return theme.plain(" ".join([error, *cell.notes[:1]]) or "Not run yet")
