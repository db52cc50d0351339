"""Where outliers hide: by distance, in a pair of columns, and along the top eigenvectors."""

from typing import Any

import numpy as np

from robustviz.figures import theme
from robustviz.figures.marks import cloud, mark
from robustviz.figures.theme import Figure, Trace, axis, bars, on_panel
from robustviz.figures.titles import panel_title
from robustviz.records import Matrix, Sample, Vector
from robustviz.studies.hiding import Hiding

BINS = 50
COLUMNS = ((0, 0.27), (0.345, 0.635), (0.71, 1))


def hiding_figure(sample: Sample, hiding: Hiding) -> Figure:
    pair, top = hiding.by_columns.plane, hiding.by_eigenvectors.plane
    first, second = (f"Column {column + 1}" for column in hiding.columns)
    views = ((2, pair, first, second), (3, top, "Top eigenvector", "Second eigenvector"))
    span = visible_span(hiding.distances)
    traces = _histogram(sample, hiding.distances, span, 1)
    layout: dict[str, Any] = {
        "xaxis": axis("Distance from the coordinate median", domain=COLUMNS[0], range=span),
        "yaxis": axis("Rows"),
    }
    for panel, plane, x_name, y_name in views:
        x, y = np.vstack([sample.data @ plane, sample.deleted @ plane]).T
        span, below = visible_span(x), panel + 2
        traces += cloud(sample, plane, showlegend=panel == 2, **on_panel(panel))
        traces += _centres(sample, hiding, plane, showlegend=panel == 2, **on_panel(panel))
        traces += _histogram(sample, x[: len(sample.data)], span, below)
        across = {"domain": COLUMNS[panel - 1], "range": span}
        layout |= {
            f"xaxis{panel}": axis(
                "", anchor=f"y{panel}", matches=f"x{below}", showticklabels=False, **across
            ),
            f"yaxis{panel}": axis(
                y_name, anchor=f"x{panel}", domain=(0.28, 1), range=visible_span(y)
            ),
            f"xaxis{below}": axis(x_name, anchor=f"y{below}", **across),
            f"yaxis{below}": axis("Rows", anchor=f"x{below}", domain=(0, 0.24)),
        }
    titles = _titles(hiding, any_outliers=bool(sample.is_outlier.any()))
    return theme.figure(traces, barmode="stack", annotations=titles, top=84, **layout)


def visible_span(values: Vector) -> list[float]:
    """All the values, unless a few lie so far out that the rest would shrink to a dot."""
    low, high = np.quantile(values, [0.05, 0.95])
    reach = 1.5 * (high - low) or 1.0
    low, high = max(values.min(), low - reach), min(values.max(), high + reach)
    margin = 0.04 * (high - low) or 1.0
    return [float(low - margin), float(high + margin)]


def _centres(sample: Sample, hiding: Hiding, plane: Matrix, **extra: Any) -> list[Trace]:
    centres = (
        (theme.TRUTH, sample.location),
        (theme.MEAN, hiding.mean),
        (theme.MEDIAN, hiding.median),
    )
    return [mark(role, centre @ plane, legendgroup=role.name, **extra) for role, centre in centres]


def _histogram(sample: Sample, values: Vector, span: list[float], panel: int) -> list[Trace]:
    edges = np.linspace(span[0], span[1], BINS + 1)
    kinds = ((theme.CLEAN, ~sample.is_outlier), (theme.OUTLIER, sample.is_outlier))
    return [
        bars(
            role,
            edges,
            np.histogram(values[rows], edges)[0],
            legendgroup=role.name,
            **on_panel(panel),
        )
        for role, rows in kinds
    ]


def _titles(hiding: Hiding, any_outliers: bool) -> list[dict[str, Any]]:
    shares = {
        "One row at a time": hiding.caught_by_distance,
        "Two columns at a time": hiding.by_columns.caught,
        "All rows together": hiding.by_eigenvectors.caught,
    }
    return [
        panel_title(title, f"{share:.0%} of outliers stand out" if any_outliers else "", domain)
        for (title, share), domain in zip(shares.items(), COLUMNS, strict=True)
    ]
