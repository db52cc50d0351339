"""An experiment to take away: its animation, its rows, and the Python that rebuilds it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow as pa
from plotly.offline import get_plotlyjs
from pyarrow import csv

from robustviz.contamination import Scenario
from robustviz.figures.animation import PLAYER_CSS, PLAYER_JS, Animation
from robustviz.records import Sample
from robustviz.reports.templating import TEMPLATES


def animation_html(animation: Animation, title: str, code: str = "") -> str:
    """One file that plays without a network, with the `code` that rebuilds it underneath."""
    return TEMPLATES.get_template("animation.html").render(
        title=title,
        code=code,
        animation=animation.to_json(),
        library=get_plotlyjs(),
        player=PLAYER_JS,
        style=PLAYER_CSS,
    )


def columns_csv(named: Mapping[str, Any]) -> bytes:
    """An example's columns, never a user's. A matrix named "x" becomes x1, x2 and so on."""
    columns: dict[str, Any] = {}
    for name, cells in named.items():
        if np.ndim(cells) == 2:
            columns |= {f"{name}{number}": each for number, each in enumerate(cells.T, start=1)}
        else:
            columns[name] = cells
    sink = pa.BufferOutputStream()
    csv.write_csv(pa.table(columns), sink)
    return bytes(sink.getvalue())


def sample_csv(sample: Sample) -> bytes:
    """The rows, with the truth about each in words, so that no scan mistakes it for data."""
    return columns_csv({"x": sample.data, "truth": np.where(sample.is_outlier, "outlier", "clean")})


def python_lines(scenario: Scenario, then: Sequence[str]) -> str:
    """Lines that make `sample`, with every field spelt out, followed by the lines `then`."""
    fields = [f"    {name}={value!r}," for name, value in asdict(scenario).items()]
    imports = ["import numpy as np", "import robustviz as rv", ""]
    return "\n".join([*imports, "sample = rv.Scenario(", *fields, ").sample()", *then])


def fit_lines(name: str, parameters: Mapping[str, Any], of_scatter: bool = False) -> list[str]:
    """Lines that fit an estimator of the catalogue to `sample` and print its error."""
    arguments = ", ".join([repr(name), *(f"{key}={value!r}" for key, value in parameters.items())])
    return [
        f"estimator = rv.make_estimator({arguments})",
        "estimator.fit(sample.data)",
        "print(np.linalg.norm(estimator.covariance_ - sample.scatter, 2))"
        if of_scatter
        else "print(np.linalg.norm(estimator.location_ - sample.location))",
    ]
