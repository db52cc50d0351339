"""The adversary's board, with each estimator's answer and error."""

from collections.abc import Mapping
from dataclasses import replace

from robustviz.figures import theme
from robustviz.figures.marks import mark
from robustviz.figures.theme import Figure, Role, axis, on_panel, points
from robustviz.metrics import location_error
from robustviz.records import Sample, Vector
from robustviz.studies.adversary import X_RANGE, Y_RANGE

ROLES = {
    "mean": theme.MEAN,
    "coordinate-median": theme.MEDIAN,
    "geometric-median": Role("Geometric median", theme.BLUE, "triangle-down", 12),
    "tukey-median": Role("Tukey median", theme.BLUE, "pentagon", 12),
    "filter": replace(theme.ESTIMATE, name="Filter"),
    "js-gan": Role("JS-GAN", theme.PURPLE, "cross", 14),
}


def board_figure(sample: Sample, estimates: Mapping[str, Vector]) -> Figure:
    """The first three traces are the deleted, clean and moved rows, which the browser redraws."""
    kinds = (
        (replace(theme.DELETED, name="Was here"), sample.deleted),
        (replace(theme.CLEAN, size=7), sample.data[~sample.is_outlier]),
        (replace(theme.OUTLIER, name="Moved", size=8), sample.data[sample.is_outlier]),
        (theme.TRUTH, sample.location[None]),
    )
    traces = [points(role, *rows.T, hoverinfo="skip") for role, rows in kinds]
    errors = {name: location_error(at, sample.location) for name, at in estimates.items()}
    for name, role in ROLES.items():
        if name not in estimates:
            continue
        traces.append(mark(role, estimates[name], showlegend=False, hoverinfo="skip"))
        label = {"mode": "markers+text", "text": f"{errors[name]:.2f}", "cliponaxis": False}
        traces.append(
            points(
                role,
                [errors[name]],
                [role.name],
                showlegend=False,
                textposition="middle right",
                **label,
                **on_panel(2),
            )
        )
    fixed = {"fixedrange": True, "constrain": "domain"}
    names = [role.name for role in ROLES.values()]
    return theme.figure(
        traces,
        xaxis=axis("Column 1", domain=(0, 0.68), range=X_RANGE, **fixed),
        yaxis=axis("Column 2", range=Y_RANGE, scaleanchor="x", **fixed),
        xaxis2=axis(
            "Distance from the truth",
            domain=(0.83, 1),
            anchor="y2",
            range=(-0.08, max(1.5, 1.35 * max(errors.values()))),
            fixedrange=True,
        ),
        yaxis2=axis(
            "",
            anchor="x2",
            domain=(0.15, 0.85),
            type="category",
            categoryarray=names,
            range=(len(names) - 0.5, -0.5),
            fixedrange=True,
        ),
        dragmode=False,
    )
