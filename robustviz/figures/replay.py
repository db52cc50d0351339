"""A filter's trace as an animation: each step is a look and then a cut."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from robustviz.figures import theme
from robustviz.figures.animation import Animation, Frame
from robustviz.figures.replay_histogram import Moment
from robustviz.figures.replay_panels import Panels
from robustviz.records import Matrix, Probe, Sample, Stop, Trace
from robustviz.studies.progress import judge

WHY_IT_STOPPED = {
    Stop.CERTIFIED: "Stopped: nothing exceeds the bound. That limits how far the remaining bad "
    "rows can move the estimate; it does not say that there are none.",
    Stop.NOTHING_TO_CUT: "Stopped without a certificate: the bound is exceeded, but no rows stand "
    "out along this direction.",
    Stop.MAJORITY: "Stopped without a certificate: the next cut would leave too few rows for them "
    "to be the good ones. The rule's assumptions do not fit these data.",
    Stop.STEP_LIMIT: "Stopped at the limit on steps, with more left to cut.",
}


def replay(
    trace: Trace,
    data: Matrix,
    sample: Sample | None = None,
    columns: Sequence[str] | None = None,
    ending: str | None = None,
) -> Animation:
    """The frames of a run on `data`. With the `sample`, they show the truth and the errors too.

    `columns` names the axes of two-column data, and `ending` rewords why the filter stopped.
    """
    names = [theme.plain(name) for name in columns or ("Column 1", "Column 2")]
    panels = Panels(data, names, sample, judge(trace, sample) if sample else None)
    algorithms = list(dict.fromkeys(step.algorithm for step in trace.steps))
    frames = []
    for number, (step, scores, before, after) in enumerate(trace.replay(data)):
        moment = Moment(number, step, scores, before, after)
        title, first = (
            f"Step {number + 1} of {len(trace.steps)}",
            3 * algorithms.index(step.algorithm),
        )
        look, cut = panels.draw(moment)
        if step.cut is None:
            said = f"{_compared(step.probe)} {ending or WHY_IT_STOPPED[trace.stop]}"
            frames.append(Frame(look, said, f"{title}: stop", (first + 1,), _tally(before, sample)))
            break
        said = f"{_compared(step.probe)} So this is where the filter looks for bad rows."
        frames.append(
            Frame(look, said, f"{title}: look", (first, first + 1), _tally(before, sample))
        )
        frames.append(
            Frame(cut, _cut(moment, sample), f"{title}: cut", (first + 2,), _tally(after, sample))
        )
    return Animation(frames, [text for algorithm in algorithms for text in astuple(algorithm)])


def _compared(probe: Probe) -> str:
    largest, side = probe.spectrum[0], "within" if probe.certified else "above"
    return f"{probe.measure}: the largest is {largest:,.4g}, {side} the bound of {probe.bound:.4g}."


def _cut(moment: Moment, sample: Sample | None) -> str:
    lost = moment.before - moment.after
    takes = "takes the weight of" if np.any(moment.after % 1) else "takes"
    said = f"The cut {takes} {lost.sum():,.0f} of {moment.before.sum():,.0f} rows"
    if sample is None:
        return f"{said}."
    bad, good = lost[sample.is_outlier].sum(), lost[~sample.is_outlier].sum()
    return f"{said}: {bad:,.0f} bad and {good:,.0f} good. The filter cannot see which is which."


def _tally(weights: np.ndarray, sample: Sample | None) -> str:
    kinds = {"Rows": np.ones(len(weights), bool)}
    if sample:
        kinds = {"Bad rows": sample.is_outlier, "Good rows": ~sample.is_outlier}
    return "\n".join(
        f"{kind} removed: {(1 - weights[rows]).sum():,.0f} of {rows.sum():,}"
        for kind, rows in kinds.items()
    )
