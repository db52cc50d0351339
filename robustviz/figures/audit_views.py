"""The analyst's linked views: the revealing projection, two columns, and two distances."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from robustviz.audit import Audit, Fault
from robustviz.figures import theme
from robustviz.figures.audit_axes import LARGEST, Squeeze, short, wrapped
from robustviz.figures.theme import Figure, Role, Trace, axis, line, on_panel, points
from robustviz.figures.titles import heading
from robustviz.moments import subsample
from robustviz.records import Indices, Vector

# Rows drawn of the main body and of each group. Outliers are never thinned.
MAX_ORDINARY, MAX_IN_GROUP = 2500, 800
# From this many points SVG gets slow, and WebGL takes over.
MAX_SVG_POINTS = 1500
ELLIPSE_SHARE = 0.975
ELLIPSE_RADIUS = float(np.sqrt(-2 * np.log(1 - ELLIPSE_SHARE)))  # χ² with 2 degrees of freedom
HOW_TO_READ = (
    "Each point is a row. The left picture mixes the columns so that the findings stand out, and "
    "counts in standard deviations. Classical means worked out from all rows, wrong ones included; "
    "robust, from the rows that fit together. An ellipse would hold "
    f"{ELLIPSE_SHARE:.1%} of bell-shaped data. Rows above the cut-off are outliers; so is one with "
    "a faulty cell, such as -999, wherever its other cells place it."
)
ORDINARY = replace(theme.CLEAN, name="Ordinary")
# A few outliers are drawn large; more than this many would then hide the other rows.
LARGE_OUTLIER, FEW_OUTLIERS = replace(theme.OUTLIER, size=9, opacity=0.9), 40
SELECTED = Role("Selected", theme.ORANGE, "circle-open", 10)
GROUP_LOOKS = ((theme.PURPLE, "square"), (theme.GREEN, "triangle-up"), (theme.GREY, "cross"))
TITLES = ("Most revealing view", "Two columns", "Distance from the bulk")
DOMAINS = ((0, 0.34), (0.415, 0.705), (0.775, 1))


@dataclass(frozen=True)
class Drawn:
    """The rows that the pictures show, by kind."""

    kinds: list[tuple[Role, Indices]]
    total: int

    @classmethod
    def of(cls, audit: Audit) -> "Drawn":
        kinds = [(ORDINARY, _thinned(np.flatnonzero(~audit.flagged), MAX_ORDINARY))]
        for index, rows in enumerate(audit.groups):
            look = GROUP_LOOKS[index % len(GROUP_LOOKS)]
            kinds.append((Role(f"Group {index + 1}", *look, 5, 0.7), _thinned(rows, MAX_IN_GROUP)))
        outlier = LARGE_OUTLIER if len(audit.outliers) <= FEW_OUTLIERS else theme.OUTLIER
        return cls([*kinds, (outlier, audit.outliers)], len(audit))

    @property
    def rows(self) -> Indices:
        return np.concatenate([rows for _, rows in self.kinds])

    @property
    def trace_type(self) -> str:
        """Lines take it too: WebGL is always drawn over SVG."""
        return "scattergl" if len(self.rows) > MAX_SVG_POINTS else "scatter"

    def points(self, role: Role, x: Vector, y: Vector, lines: Indices, hover: str) -> Trace:
        labels = {
            "customdata": lines,
            "hovertemplate": f"{hover}<extra>{role.name}</extra>",
        }
        return points(role, x, y, type=self.trace_type, **labels)

    @property
    def note(self) -> str:
        if len(self.rows) == self.total:
            return ""
        return f"Thinned to {len(self.rows):,} rows; every outlier is drawn."


def telling_pair(audit: Audit) -> tuple[int, int]:
    """The column that most outliers owe their verdict to, and the one that best predicts it.

    If no cell is to blame, the two columns that weigh most in the revealing projection.
    """
    weights = np.abs(audit.view.weights)
    merits = (weights / np.maximum(weights.max(axis=0), 1e-300)) @ [2, 1]
    blame = (audit.cell_map[audit.outliers] == Fault.GUILTY).sum(axis=0)
    first = int((blame if blame.any() else merits).argmax())
    ties = audit.impact.correlation_without
    if blame.any() and (name := audit.columns[first]) in ties:
        merits = np.nan_to_num(ties[name].abs().reindex(audit.columns).to_numpy())
    merits[first] = -1
    return first, int(merits.argmax())


def linked_views(
    audit: Audit,
    lines: Indices,
    line_word: str,
    pair: tuple[int, int],
    selected: Indices | None = None,
) -> Figure:
    """Three panels of the same rows. A point's `customdata` is its row's place in the file."""
    drawn, distances = Drawn.of(audit), audit.distances
    kinds = [*drawn.kinds]
    if selected is not None:
        kinds.append((SELECTED, _thinned(selected, MAX_ORDINARY)))
    rows = np.concatenate([rows for _, rows in kinds])
    measures = [*audit.view.points.T, distances.classical, distances.robust]
    bends = [0, 0, 1.5 * distances.cutoff, 1.5 * distances.cutoff]
    squeezes = [
        Squeeze.of(values[rows], bend) for values, bend in zip(measures, bends, strict=True)
    ]

    traces = []
    for role, members in kinds:
        along = [
            squeeze(values[members]) for squeeze, values in zip(squeezes, measures, strict=True)
        ]
        own = audit.values[members][:, list(pair)].clip(-LARGEST, LARGEST).T
        for panel, (x, y) in enumerate([along[:2], list(own), along[2:]], start=1):
            hover = line_word + " %{customdata}" + ("<br>%{x}, %{y}" if panel == 2 else "")
            trace = drawn.points(role, x, y, lines[members], hover)
            trace |= {"legendgroup": role.name, "showlegend": panel == 1}
            if role is SELECTED:
                trace["marker"] = {**role.marker, "size": 14, "line": {"width": 2}}
            traces.append(trace | on_panel(panel))
    traces += [ellipse | {"type": drawn.trace_type} for ellipse in _ellipses(audit, pair)]

    x_name, y_name = (short(audit.columns[column]) for column in pair)
    view_x, view_y = (
        wrapped(name.partition(": ")[2] or name, 32) for name in audit.view.axis_names
    )
    pair_revision = {"uirevision": f"{pair}"}
    return theme.figure(
        traces,
        xaxis=axis(view_x, domain=DOMAINS[0], **squeezes[0].ticks),
        yaxis=axis(view_y, **squeezes[1].ticks),
        xaxis2=axis(x_name, domain=DOMAINS[1], anchor="y2", **pair_revision),
        yaxis2=axis(y_name, anchor="x2", **pair_revision),
        xaxis3=axis("Classical distance", domain=DOMAINS[2], anchor="y3", **squeezes[2].ticks),
        yaxis3=axis("Robust distance", anchor="x3", rangemode="tozero", **squeezes[3].ticks),
        shapes=[_cutoff_line(distances.cutoff, "y3", "x3")],
        annotations=[
            heading(title, left) for title, (left, _) in zip(TITLES, DOMAINS, strict=True)
        ],
        top=50,
        hovermode="closest",
    )


def two_opinions(
    audit: Audit, lines: Indices, line_word: str, theirs: Vector, cutoff: float | None
) -> Figure:
    """The scan's distances against another estimator's, which are NaN for rows it did not see."""
    drawn, ours = Drawn.of(audit), audit.distances
    across = Squeeze.of(ours.robust[drawn.rows], 1.5 * ours.cutoff)
    up = Squeeze.of(theirs[drawn.rows], 1.5 * (cutoff or 0))
    hover = line_word + " %{customdata}"
    traces = [
        drawn.points(role, across(ours.robust[rows]), up(theirs[rows]), lines[rows], hover)
        for role, rows in drawn.kinds
    ]
    shapes = [_cutoff_line(ours.cutoff, "x", "y")]
    return theme.figure(
        traces,
        xaxis=axis("The scan's robust distance", rangemode="tozero", **across.ticks),
        yaxis=axis("The estimator's distance", rangemode="tozero", **up.ticks),
        shapes=shapes + ([_cutoff_line(cutoff, "y", "x")] if cutoff else []),
    )


def _thinned(rows: Indices, most: int) -> Indices:
    return rows[subsample(len(rows), most)]


def _ellipses(audit: Audit, pair: tuple[int, int]) -> list[Trace]:
    if pair[0] == pair[1]:
        return []
    x, y = (audit.values[:, column].clip(-LARGEST, LARGEST) for column in pair)
    has_both = ~np.isnan(x + y)
    fits = [
        ("Classical fit", has_both, theme.GREY, "dash"),
        ("Robust fit", has_both & ~audit.flagged, theme.BLUE, "solid"),
    ]
    return [
        line(name, *_ellipse(x[rows], y[rows]), colour, dash, hoverinfo="name", **on_panel(2))
        for name, rows, colour, dash in fits
    ]


def _ellipse(x: Vector, y: Vector) -> tuple[Vector, Vector]:
    """The outline that holds ELLIPSE_SHARE of a Gaussian with these rows' mean and covariance."""
    if len(x) < 3:
        return np.empty(0), np.empty(0)
    covariance = np.cov(x, y)
    centre, spread = np.array([x.mean(), y.mean()]), np.sqrt(np.diag(covariance))
    lag = np.arccos(np.clip(covariance[0, 1] / (spread.prod() or 1), -1, 1))
    turn = np.linspace(0, 2 * np.pi, 91)
    across, up = centre[:, None] + ELLIPSE_RADIUS * spread[:, None] * np.cos([turn, turn - lag])
    return across, up


def _cutoff_line(value: float, on: str, across: str) -> dict[str, Any]:
    """A line at `value` on the axis `on`, over the whole of the axis `across`."""
    label = {"textposition": "start" if on[0] == "y" else "end", "xanchor": "left", "textangle": 0}
    return {
        **{"type": "line", f"{on[0]}ref": on, f"{on[0]}0": value, f"{on[0]}1": value},
        **{f"{across[0]}ref": f"{across} domain", f"{across[0]}0": 0, f"{across[0]}1": 1},
        "line": {"color": theme.VERMILLION, "width": 1.5, "dash": "dot"},
        "label": {"text": "cut-off", "yanchor": "bottom", **label},
    }
