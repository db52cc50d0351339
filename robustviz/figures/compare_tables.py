"""One of the talk's tables as a picture: in each column, our error beside the published one."""

from collections.abc import Mapping
from typing import Any

from robustviz.figures import theme
from robustviz.figures.theme import Figure, Role, Trace, axis, on_panel
from robustviz.studies.compare.published import Cell
from robustviz.studies.compare.summary import Summary
from robustviz.studies.compare.trials import ORACLE

PUBLISHED = Role("Published", theme.GREY, "square", 10)
OURS = Role("Ours", theme.ESTIMATE.colour, theme.ESTIMATE.symbol, 10)
AS_PUBLISHED = Role("Ours, with the papers' GAN recipe", theme.BLUE, "circle-open", 10)
GAP = 0.025
# Equal errors would hide each other on one line.
LIFTS = {PUBLISHED: -0.2, OURS: 0, AS_PUBLISHED: 0, theme.ORACLE: 0.2}

Point = tuple[Cell, float, float | None]
"""A cell, with a mean and its standard deviation."""


def table_figure(ours: Mapping[Cell, Summary], as_published: Mapping[Cell, Summary]) -> Figure:
    """A panel for each column that the slide has. The oracle is drawn in all of them."""
    on_slide = {cell.column for cell in ours if cell.published}
    columns = {cell.column: cell.measure for cell in ours if cell.column in on_slide}
    published: list[Point] = [(cell, *cell.published) for cell in ours if cell.published]
    series = {PUBLISHED: published, OURS: _points(ours), AS_PUBLISHED: _points(as_published)}
    oracle = [point for point in series[OURS] if point[0].trial.estimator == ORACLE]
    traces, in_legend = [], set()
    layout: dict[str, Any] = {"annotations": [], "margin": {"l": 10, "r": 10, "t": 52, "b": 10}}
    for place, (column, measure) in enumerate(columns.items()):
        shown = {role: [p for p in each if p[0].column == column] for role, each in series.items()}
        shown[theme.ORACLE] = [point for point in oracle if point[0].measure == measure]
        for role, points in shown.items():
            if points:
                trace = _marks(role, points) | {"showlegend": role not in in_legend}
                traces.append(trace | on_panel(place + 2) | {"yaxis": "y"})
                in_legend.add(role)
        left, right = place / len(columns), (place + 1) / len(columns) - GAP
        means = [mean for points in shown.values() for _, mean, _ in points]
        scale = (
            {"type": "log", "dtick": 1}
            if max(means) > 10 * min(means)
            else {"nticks": 4, "rangemode": "tozero"}
        )
        title = "Location error" if measure == "location" else "Matrix error"
        layout[f"xaxis{place + 2}"] = (
            axis(title, domain=[left, right], anchor="y", tickangle=0) | scale
        )
        heading = {"text": f"<b>{column}</b>", "x": (left + right) / 2, "y": 1, "showarrow": False}
        placing = {"xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "bottom"}
        layout["annotations"].append(heading | placing)
    rows = {cell.row: f"{cell.row}. {cell.row_label} " for cell in ours}
    ticks = {"tickvals": list(rows), "ticktext": list(rows.values())}
    layout["yaxis"] = axis("", range=[len(rows) + 0.5, 0.5], anchor="x2", **ticks)
    return theme.figure(traces, **layout, uirevision=repr(rows))


def _points(summaries: Mapping[Cell, Summary]) -> list[Point]:
    return [(cell, each.mean, each.sd) for cell, each in summaries.items() if each.errors]


def _marks(role: Role, points: list[Point]) -> Trace:
    cells, means, deviations = zip(*points, strict=True)
    # A deviation as large as its mean would run off a logarithmic axis.
    bars = [sd if sd and sd < mean else 0 for mean, sd in zip(means, deviations, strict=True)]
    return theme.points(
        role,
        means,
        [cell.row + LIFTS[role] for cell in cells],
        legendgroup=role.name,
        error_x={"array": bars, "color": role.colour, "thickness": 1.5, "width": 0},
        hoverinfo="x+name",
    )
