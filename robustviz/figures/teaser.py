"""The start page's animation."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from robustviz.figures import theme
from robustviz.figures.animation import Animation, Frame
from robustviz.figures.marks import cloud
from robustviz.figures.theme import axis, on_panel, points
from robustviz.figures.titles import panel_title
from robustviz.metrics import location_error
from robustviz.studies.teaser import Glimpse

PANELS = ((0, 0.29), (0.36, 0.65), (0.79, 1))
REACH = (-3.8, 7.8)


def teaser(glimpses: Iterable[Glimpse]) -> Animation:
    return Animation([_frame(glimpse) for glimpse in glimpses], loops=True)


def _frame(glimpse: Glimpse) -> Frame:
    sample, hiding = glimpse.sample, glimpse.hiding
    d, top = sample.data.shape[1], hiding.by_eigenvectors.plane
    top = top * np.sign(hiding.mean @ top)  # outliers always to the right, so frames do not flip
    estimates = {
        theme.MEAN: hiding.mean,
        replace(theme.MEDIAN, name="Median"): hiding.median,
        replace(theme.ESTIMATE, name="Filter"): glimpse.filtered,
    }
    errors = [location_error(estimate, sample.location) for estimate in estimates.values()]
    traces = [
        *cloud(sample, hiding.by_columns.plane),
        *cloud(sample, top, showlegend=False, **on_panel(2)),
        points(theme.TRUTH, [0], [0]),
        points(theme.TRUTH, [0], [0], showlegend=False, **on_panel(2)),
        {
            "type": "bar",
            "x": [role.name for role in estimates],
            "y": errors,
            "text": [f"{error:.2f}" for error in errors],
            "textposition": "outside",
            "marker": {"color": [role.colour for role in estimates]},
            "showlegend": False,
            "hoverinfo": "skip",
            **on_panel(3),
        },
    ]
    titles = (
        (f"The best 2 of {d} columns", f"{hiding.by_columns.caught:.0%} of outliers stand out"),
        ("The filter's view", f"{hiding.by_eigenvectors.caught:.0%} of outliers stand out"),
        ("Finding the centre", "lower is better"),
    )
    figure = theme.figure(
        traces,
        xaxis=axis("One column", domain=PANELS[0], range=REACH),
        yaxis=axis("Another column", range=REACH),
        xaxis2=axis("Top eigenvector", domain=PANELS[1], range=REACH, anchor="y2"),
        yaxis2=axis("Second eigenvector", range=(-5.8, 5.8), anchor="x2"),
        xaxis3=axis("Estimator", domain=PANELS[2], anchor="y3", showgrid=False),
        yaxis3=axis("Distance from the truth", range=(0, 1.3), anchor="x3"),
        annotations=[panel_title(*title, span) for title, span in zip(titles, PANELS, strict=True)],
        top=84,
    )
    return Frame(figure, title=f"{d} dimensions")
