import io

import numpy as np
import pandas as pd

from robustviz import Scenario
from robustviz.figures.animation import Animation, Frame
from robustviz.reports.experiment import (
    animation_html,
    columns_csv,
    fit_lines,
    python_lines,
    sample_csv,
)
from robustviz.ui.filtering import filter_parameters, filter_run

SCENARIO = Scenario(n=300, d=4, distance=20.0, seed=5, offset=3.0)


def test_the_python_lines_rebuild_the_error_on_screen(capsys):
    parameters = filter_parameters(SCENARIO, "filter-bounded", removal="random")
    exec(python_lines(SCENARIO, fit_lines("filter-bounded", parameters)), {})
    error = float(capsys.readouterr().out)
    assert (
        f"Error {error:.3g}" in filter_run(SCENARIO, "filter-bounded", removal="random").to_json()
    )


def test_the_csv_holds_every_digit():
    sample = SCENARIO.sample()
    frame = pd.read_csv(io.BytesIO(sample_csv(sample)))
    np.testing.assert_array_equal(frame.pop("truth") == "outlier", sample.is_outlier)
    np.testing.assert_array_equal(frame, sample.data)


def test_text_cannot_end_the_exported_script():
    text = "</script><b>"
    assert text not in animation_html(Animation([Frame({}, caption=text)]), text, text)


def test_a_matrix_becomes_numbered_columns():
    cells, marks = np.arange(6).reshape(3, 2) / 7, np.array([True, False, True])
    read = pd.read_csv(io.BytesIO(columns_csv({"pc": cells, "poison": marks})))
    assert list(read) == ["pc1", "pc2", "poison"]
    np.testing.assert_allclose(read[["pc1", "pc2"]], cells)
    assert read["poison"].tolist() == marks.tolist()
