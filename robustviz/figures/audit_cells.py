"""The cell map, and the correlations with and without the outliers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from robustviz.audit import Audit, Fault, Impact
from robustviz.figures import theme
from robustviz.figures.audit_axes import short, wrapped
from robustviz.figures.theme import Figure, Role, axis, on_panel, points
from robustviz.figures.titles import heading
from robustviz.records import Indices

MAP_COLUMNS = 14
CORRELATED_COLUMNS, LABELLED_COLUMNS = 12, 8
CELL_LOOKS = {
    Fault.NONE: ("Ordinary", "rgba(86,180,233,0.16)"),
    Fault.MISSING: ("Gap", "rgba(140,140,140,0.45)"),
    Fault.GUILTY: ("Makes the row odd", "rgba(213,94,0,0.7)"),
    Fault.INFINITE: ("Infinite", "rgba(204,121,167,0.7)"),
    Fault.CODE: ("Code for missing", "rgba(230,159,0,0.65)"),
    Fault.TEXT: ("Text", "rgba(0,158,115,0.6)"),
    Fault.TOTAL: ("Total", "rgba(0,114,178,0.55)"),
}
# Fading through transparency suits both themes, and leaves the figures readable.
DIVERGING = [[0, "rgba(213,94,0,0.65)"], [0.5, "rgba(160,160,160,0.1)"], [1, "rgba(0,130,205,0.6)"]]


def rows_to_explain(audit: Audit) -> Indices:
    """The outliers, worst first, then the other rows that have a faulty cell."""
    faulty = (audit.cell_map > Fault.MISSING).any(axis=1) & ~audit.is_outlier
    return np.r_[audit.worst_first, np.flatnonzero(faulty)]


def mapped_columns(audit: Audit, rows: Indices) -> Indices:
    """As many columns as fit, those with the most marks in these rows first chosen."""
    marks = (audit.cell_map[rows] > Fault.MISSING).sum(axis=0)
    return np.sort(np.argsort(-marks, kind="stable")[:MAP_COLUMNS])


def cell_map(audit: Audit, rows: Indices, names: Sequence[str], typed: pd.DataFrame) -> Figure:
    """Some rows' cells, as `typed` holds them for the `mapped_columns`, coloured by fault."""
    codes = audit.cell_map[np.ix_(rows, mapped_columns(audit, rows))]
    colours = [colour for _, colour in CELL_LOOKS.values()]
    reasons = [wrapped(reason, 60, 5) for reason in audit.reasons[rows]]
    cells = {
        "type": "heatmap",
        "z": codes.tolist(),
        "zmin": 0,
        "zmax": len(colours) - 1,
        "colorscale": [[code / (len(colours) - 1), colour] for code, colour in enumerate(colours)],
        "hovertext": [[reason] * codes.shape[1] for reason in reasons],
        "hoverinfo": "text",
        **{"showscale": False, "xgap": 2, "ygap": 2},
    }
    # A trace of its own takes the page's text colour; a heat map's labels choose theirs.
    down, across = np.indices(codes.shape).reshape(2, -1)
    texts = [short(cell, 11) for cell in typed.to_numpy().ravel()]
    labels = {"type": "scatter", "mode": "text", "x": across, "y": down, "text": texts}
    legend = [
        points(Role(*CELL_LOOKS[Fault(code)], "square", 10), [np.nan], [np.nan], showlegend=True)
        for code in np.unique(codes)
    ]
    return theme.figure(
        [cells, labels | {"hoverinfo": "skip", "showlegend": False}, *legend],
        xaxis=_named([short(name, 22) for name in typed.columns], side="bottom"),
        yaxis=_named([short(name, 36) for name in names], downwards=True),
    )


def correlations(impact: Impact, compare: bool = True) -> Figure:
    """With and without the outliers; of a wide table, the columns whose correlations move most."""
    both = [impact.correlation_with.to_numpy(), impact.correlation_without.to_numpy()]
    change = np.nan_to_num(np.abs(both[0] - both[1])).max(axis=0)
    shown = np.sort(np.argsort(-change, kind="stable")[:CORRELATED_COLUMNS])
    names = [short(name, 18) for name in impact.correlation_with.index[shown]]
    style = {
        **{"type": "heatmap", "zmin": -1, "zmax": 1, "colorscale": DIVERGING, "xgap": 1, "ygap": 1},
        "text": [[f"{row} and {column}" for column in names] for row in names],
        "hovertemplate": "%{text}: %{z:.2f}<extra></extra>",
        "colorbar": {"thickness": 10, "outlinewidth": 0},
    }
    maps = {"Correlations of all rows": (0.54 if compare else 0.0, 1.0)}
    if compare:
        maps["Without the outliers"] = 0.0, 0.46
    traces, titles = [], []
    axes: dict[str, Any] = {}
    for number, (title, domain) in enumerate(maps.items()):
        values, place = both[number][np.ix_(shown, shown)], on_panel(number + 1)
        traces.append({**style, "z": values.tolist(), "showscale": not number, **place})
        if len(shown) <= LABELLED_COLUMNS:
            down, across = np.indices(values.shape).reshape(2, -1)
            texts = ["" if np.isnan(value) else f"{value:.2f}" for value in values.ravel()]
            labels = {"type": "scatter", "mode": "text", "x": across, "y": down, "text": texts}
            traces.append({**labels, "hoverinfo": "skip", **place})
        titles.append(heading(title, 0, domain[1]))
        nth, is_lowest = "2" * number, not domain[0]
        axes[f"xaxis{nth}"] = _named(names, anchor=f"y{nth}", showticklabels=is_lowest)
        axes[f"yaxis{nth}"] = _named(names, downwards=True, anchor=f"x{nth}", domain=domain)
    return theme.figure(traces, **axes, annotations=titles, showlegend=False)


def _named(names: list[str], downwards: bool = False, **extra: Any) -> dict[str, Any]:
    """An axis of cells. They are placed by number, because two names may be cut to the same."""
    span = [-0.5, len(names) - 0.5]
    ticks = {
        "tickvals": list(range(len(names))),
        "ticktext": names,
        "showgrid": False,
        "tickcolor": "rgba(0,0,0,0)",
    }
    return axis("", **ticks, range=span[::-1] if downwards else span, fixedrange=True, **extra)
