"""The four views of the depth page. Each draws its controls, its chart and its key figures."""

from collections.abc import Callable, Iterable

import numpy as np
import streamlit as st

from robustviz.contamination import Scenario
from robustviz.figures.animation import Animation, Frame
from robustviz.figures.depth_cost import cost_figure
from robustviz.figures.depth_plane import CANDIDATES, covariance_figure, tukey_figure, tv_figure
from robustviz.figures.theme import Figure
from robustviz.metrics import location_error
from robustviz.reports.experiment import fit_lines
from robustviz.studies import depth_cost, depth_plane
from robustviz.studies.depth_plane import RADII, Regions, Sweep
from robustviz.ui import address
from robustviz.ui.depth_pointer import held, pointer_chart
from robustviz.ui.key_figures import key_figures
from robustviz.ui.live_chart import live_chart
from robustviz.ui.plotly_library import Fill
from robustviz.ui.scenario import sample_of, scenario_controls
from robustviz.ui.take_away import take_away

# Exact regions of more rows than this would keep the viewer waiting.
MAX_ROWS = 2000
HEIGHT = Fill(below=9.2)
POINTS = {"mean": "The mean", "median": "The Tukey median", "truth": "The truth", "own": "My own"}
FARTHEST_POINT = 1e4

_remembered = st.cache_resource(max_entries=8, ttl=600, show_spinner="Measuring depth…")


def tukey() -> None:
    with st.sidebar:
        about = "Whose depth is measured. You can also drag the ring in the picture."
        chosen = held("point", address.choice("Point", "point", POINTS, "mean", about))
        angle = _angle()
    own = [
        held(key, address.linked_number(key, 0.0, -FARTHEST_POINT, FARTHEST_POINT))
        for key in ("point_x", "point_y")
    ]
    scenario = _planar_scenario()
    sample, regions = sample_of(scenario), _regions(scenario)
    places = {"mean": sample.data.mean(axis=0), "median": regions.median, "truth": sample.location}
    sweep = Sweep.of(sample.data, places.get(chosen, np.array(own)))

    def figure(angle: int) -> Figure:
        return tukey_figure(sample, regions, sweep, angle)

    pointer_chart(figure(angle), sweep.point, movable=True, height=HEIGHT)
    key_figures(
        {
            "Depth of your point": f"{sweep.depth:.1%}",
            "Depth of the Tukey median": f"{regions.depth:.1%}",
            "Error of the mean": f"{location_error(places['mean'], sample.location):,.3f}",
            "Error of the Tukey median": f"{location_error(regions.median, sample.location):,.3f}",
        }
    )
    st.caption(
        "**Drag to turn the half-plane, or drag the ring to move the point.** A point's depth is "
        "the least share of rows in a half-plane through it. The Tukey median is the deepest "
        "point. An outlier counts once, however far it is. Depths and regions are exact."
    )
    lines = fit_lines("tukey-median", {})
    take_away(scenario, lines, lambda: _film(figure, range(0, 360, 10), 250), "Tukey depth")


def covariance() -> None:
    with st.sidebar:
        labels = {name: role.name for name, role in CANDIDATES.items()}
        chosen = address.choice("Slab of", "slab", labels, "deepest", "Whose slab is drawn.")
        angle = _angle()
    scenario = _planar_scenario()
    sample, (centre, candidates) = sample_of(scenario), _candidates(scenario)

    def figure(angle: int) -> Figure:
        return covariance_figure(sample, centre, candidates, chosen, angle)

    pointer_chart(figure(angle), centre, movable=False, height=HEIGHT)
    deepest, usual = candidates["deepest"], candidates["sample"]
    key_figures(
        {
            "Depth of the sample covariance": f"{usual.depth:.1%}",
            "Depth of the deepest": f"{deepest.depth:.1%}",
            "Error of the sample covariance": f"{usual.error:,.3f}",
            "Error of the deepest": f"{deepest.error:,.3f}",
        }
    )
    st.caption(
        "**Drag to turn the slab** $(u^Tx)^2 \\le u^T\\Gamma u$, which touches the ellipse of Γ. "
        "Depth is the smaller share, inside or outside, at the worst whole degree. Each ellipse "
        "is Γ = βΣ about the Tukey median; β = 0.455 for a Gaussian. Errors are operator norms."
    )
    dof = {} if np.isinf(sample.dof) else {"dof": sample.dof}
    lines = fit_lines("covariance-depth", {**dof, "random_state": scenario.seed}, of_scatter=True)
    take_away(scenario, lines, lambda: _film(figure, range(0, 180, 5), 250), "Covariance depth")


def tv_learning() -> None:
    with st.sidebar:
        about = "How far a rival's centre may lie from the model's. Slide it towards 0."
        radius = address.slider("Reach of the rivals, r", "reach", RADII, 4.0, about)
    scenario = _planar_scenario()
    sample, regions = sample_of(scenario), _regions(scenario)
    fits = _tv_fits(scenario, sorted({*RADII, radius}, reverse=True))

    def figure(radius: float) -> Figure:
        return tv_figure(sample, regions, fits, radius)

    live_chart(figure(radius), key="depth_tv", height=HEIGHT)
    fit = fits[radius]
    key_figures(
        {
            "Distance from the Tukey median": f"{fit.gap:,.3f}",
            "Loss of TV-learning": f"{fit.rival.loss:.1%}",
            "Half minus the greatest depth": f"{0.5 - regions.depth:.1%}",
            "Error of TV-learning": f"{location_error(fit.estimate, sample.location):,.3f}",
        }
    )
    st.caption(
        "A rival Gaussian claims the half-plane where it is likelier than the model N(m, I). The "
        "loss is the share of rows there beyond the model's. As r → 0 the edge passes through m "
        "and the loss is ½ − depth. **Put a neural network in the rival's place: that is TV-GAN.**"
    )
    lines = [
        "from robustviz.classical.tv_learning import TvLearning",
        f"estimate = TvLearning(sample.data).estimate(radius={radius})",
        "print(np.linalg.norm(estimate - sample.location))",
    ]
    take_away(scenario, lines, lambda: _film(figure, fits, 900), "TV-learning")


def cost() -> None:
    default = Scenario(d=depth_cost.DIMENSIONS[-1], distance=20.0)
    scenario = scenario_controls(default, fixed=("d", "n"))
    searches, errors = _costs(scenario)
    live_chart(cost_figure(searches, errors), key="depth_cost", height=HEIGHT)
    key_figures(
        {
            "Half-spaces at d = 10": _powers_of_ten(searches[10].half_spaces),
            f"Random, error at d = {scenario.d}": f"{errors['random'][-1]:,.3f}",
            f"Aimed, error at d = {scenario.d}": f"{errors['tukey-median'][-1]:,.3f}",
            f"Filter, error at d = {scenario.d}": f"{errors['filter'][-1]:,.3f}",
        }
    )
    st.caption(
        f"Measured here, on {scenario.n:,} rows. Exact depth tries a half-space through every "
        f"d − 1 rows: {depth_cost.TIMED_HALF_SPACES} are timed, and multiplied up. The problem is "
        "NP-hard. A random direction is nearly square to the outliers when d is large. Aiming, as "
        "our Tukey median does, helps but has no guarantee."
    )
    take_away(scenario, fit_lines("tukey-median", {"random_state": scenario.seed}))


def _angle() -> int:
    about = "The direction u, anticlockwise from the first column. You can also drag the picture."
    return held("angle", address.slider("Angle, in degrees", "angle", range(360), 30, about))


def _planar_scenario() -> Scenario:
    return scenario_controls(Scenario(d=2, n=500), ("d",), max_cells=2 * MAX_ROWS)


def _powers_of_ten(count: int) -> str:
    leading, power = f"{count:.1e}".split("e+")
    return f"{leading} × 10{power.translate(str.maketrans('0123456789', '⁰¹²³⁴⁵⁶⁷⁸⁹'))}"


def _film(figure: Callable[..., Figure], settings: Iterable[float], frame_ms: int) -> Animation:
    return Animation([Frame(figure(each)) for each in settings], frame_ms=frame_ms)


@_remembered
def _regions(scenario: Scenario) -> Regions:
    return Regions.of(sample_of(scenario).data)


@_remembered
def _candidates(scenario: Scenario) -> tuple[np.ndarray, dict[str, depth_plane.Slabs]]:
    return depth_plane.candidate_slabs(sample_of(scenario), scenario.seed)


@_remembered
def _tv_fits(scenario: Scenario, radii: list[float]) -> dict[float, depth_plane.TvFit]:
    return depth_plane.tv_fits(sample_of(scenario).data, _regions(scenario).median, radii)


@_remembered
def _costs(scenario: Scenario) -> tuple[dict[int, depth_cost.ExactSearch], dict[str, list[float]]]:
    return depth_cost.exact_searches(scenario), depth_cost.search_errors(scenario)
