"""A sweep: each estimator's error with its band, and the same errors against time."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from robustviz.figures import theme
from robustviz.figures.theme import Figure, Trace, axis, line, on_panel
from robustviz.studies.compare.summary import Summary, above_oracle
from robustviz.studies.compare.sweep import QUANTITIES, RATES, Sweep
from robustviz.studies.compare.trials import MEASURES, ORACLE, Outcomes, label_of

# Errors that span more than this factor get a logarithmic axis, unless one is asked for.
WIDE_RANGE = 40
SHORTEST_SECONDS = 1e-4
AXES = {"auto": "Automatic", "linear": "Linear", "log": "Logarithmic", "excess": "Above the oracle"}
RATE_DASHES = ("dot", "dash", "solid", "longdash", "dashdot", "longdashdot")


class Look(NamedTuple):
    colour: str
    symbol: str
    dash: str = "solid"


OWN_LOOKS = {
    "mean": Look(theme.MEAN.colour, theme.MEAN.symbol),
    "sample-covariance": Look(theme.MEAN.colour, "square-open"),
    "coordinate-median": Look(theme.MEDIAN.colour, theme.MEDIAN.symbol),
    "geometric-median": Look(theme.SKY, "triangle-down"),
    "filter": Look(theme.ESTIMATE.colour, theme.ESTIMATE.symbol),
    "filter-covariance": Look(theme.ESTIMATE.colour, "hexagon-open"),
    "js-gan": Look(theme.VERMILLION, "diamond"),
    ORACLE: Look(theme.ORACLE.colour, theme.ORACLE.symbol, "dash"),
}
COLOURS = (theme.BLUE, theme.SKY, theme.VERMILLION, theme.ORANGE, theme.PURPLE)
SYMBOLS = ("circle", "x", "cross", "pentagon", "bowtie", "hourglass")


def looks_of(estimators: Sequence[str]) -> dict[str, Look]:
    """The usual estimators always look the same; the others take the colours that are left."""
    taken = {OWN_LOOKS[name].colour for name in estimators if name in OWN_LOOKS}
    free = [(colour, "solid") for colour in COLOURS if colour not in taken]
    strokes = cycle(free + [(colour, "dashdot") for colour in COLOURS])
    others = zip((name for name in estimators if name not in OWN_LOOKS), strokes, cycle(SYMBOLS))
    return OWN_LOOKS | {name: Look(colour, symbol, dash) for name, (colour, dash), symbol in others}


def sweep_figure(
    sweep: Sweep,
    outcomes: Outcomes,
    rates: Sequence[str] = (),
    scale: str = "auto",
) -> Figure:
    """`scale` is the error axis, one of AXES."""
    excess = scale == "excess"
    quantity, looks, last = QUANTITIES[sweep.vary], looks_of(sweep.estimators), sweep.points[-1]
    outcomes = above_oracle(outcomes, sweep.measure) if excess else outcomes
    curves = {
        name: {value: each for value, each in sweep.curve(name, outcomes).items() if each.errors}
        for name in sweep.contenders
    }
    traces = [each for name in curves for each in _curve(name, curves[name], looks[name], sweep)]
    traces += [_rate(sweep, rate) for rate in rates]
    traces += [
        _cost(name, curves[name][last], looks[name]) for name in curves if last in curves[name]
    ]
    means = [each.mean for curve in curves.values() for each in curve.values()]
    if scale == "auto":
        wide = means and max(means) > WIDE_RANGE * min(means)
        scale = "log" if wide or quantity.logarithmic else "linear"
    title = MEASURES[sweep.measure] + ("<br>above the oracle's" if excess else "")
    ticks = {"tickvals": sweep.points, "ticktext": [f"{value:,g}" for value in sweep.points]}
    across = "log" if quantity.logarithmic else "linear"
    errors = axis(title, type="linear") if excess else error_axis(title, scale)
    seconds = error_axis(f"CPU seconds a fit, at {quantity.symbol} = {last:,g}", "log")
    return theme.figure(
        traces,
        xaxis=axis(quantity.title, type=across, domain=[0, 0.7], **ticks),
        yaxis=errors,
        xaxis2=seconds | {"domain": [0.74, 1], "anchor": "y2", "nticks": 4, "tickangle": 0},
        yaxis2=errors | {"title": None, "anchor": "x2", "matches": "y", "showticklabels": False},
        legend2={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemwidth": 45},
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        uirevision=repr((sweep, scale)),
    )


def error_axis(title: str, scale: str, **extra: Any) -> dict[str, Any]:
    if scale == "log":
        return axis(title, type=scale, nticks=7, minorloglabels="complete", **extra)
    return axis(title, type=scale, rangemode="tozero", **extra)


def _curve(name: str, curve: dict[float, Summary], look: Look, sweep: Sweep) -> list[Trace]:
    """The mean of the repeats, in a band from the lowest to the highest."""
    values, label = list(curve), label_of(name)
    edge = [min(each.errors) for each in curve.values()]
    edge += [max(each.errors) for each in reversed(curve.values())]
    band = line(label, values + values[::-1], edge, look.colour, legendgroup=name, showlegend=False)
    band |= {"mode": "none", "fill": "toself", "fillcolor": f"{look.colour}30", "hoverinfo": "skip"}
    # A curve with no point yet still has its place in the legend.
    x, y = values or sweep.points[:1], [each.mean for each in curve.values()] or [np.nan]
    mean = line(label, x, y, look.colour, look.dash, legendgroup=name, mode="lines+markers")
    mean |= {"marker": {"symbol": look.symbol, "size": 9}, "hovertemplate": "%{y:.3g}"}
    return [band, mean | {"hoverlabel": {"namelength": -1}}]


def _rate(sweep: Sweep, name: str) -> Trace:
    rate, dash = RATES[name], RATE_DASHES[list(RATES).index(name)]
    spaced = np.geomspace if QUANTITIES[sweep.vary].logarithmic else np.linspace
    scenarios = [sweep.at(value) for value in spaced(sweep.points[0], sweep.points[-1], 40)]
    x, y = [getattr(each, sweep.vary) for each in scenarios], [rate.at(each) for each in scenarios]
    hover = f"{rate.label}: {rate.holds_for}<extra></extra>"
    trace = line(rate.label, x, y, theme.GREY, dash, legend="legend2", hovertemplate=hover)
    trace["line"]["width"] = 1.5
    return trace


def _cost(name: str, summary: Summary, look: Look) -> Trace:
    role = theme.Role(label_of(name), look.colour, look.symbol, size=13)
    seconds = max(summary.seconds, SHORTEST_SECONDS)
    trace = theme.points(role, [seconds], [summary.mean], legendgroup=name, showlegend=False)
    trace["marker"]["line"] = {"color": look.colour, "width": 1.5}
    hover = f"{role.name}: %{{y:.3g}} in %{{x:.2g}} s<extra></extra>"
    return trace | {"hovertemplate": hover, "cliponaxis": False, **on_panel(2)}
