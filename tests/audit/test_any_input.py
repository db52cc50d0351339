"""Whatever the table, a scan gives a whole result or an error that names the cause."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import robustviz as rv
from robustviz.audit import Fault
from robustviz.audit.layout import MAX_COLUMNS

pytestmark = pytest.mark.filterwarnings("error")

COLUMNS = {
    "gaussian": lambda rng, n: rng.normal(50, 5, n),
    "skewed": lambda rng, n: rng.lognormal(0, 3, n),
    "two humps": lambda rng, n: rng.normal(size=n) + 30 * (rng.random(n) < 0.3),
    "binary": lambda rng, n: rng.integers(2, size=n),
    "rating": lambda rng, n: rng.integers(1, 6, n),
    "mostly zero": lambda rng, n: rng.exponential(size=n) * (rng.random(n) < 0.1),
    "constant": lambda rng, n: np.full(n, 7.0),
    "counter": lambda rng, n: np.arange(n),
    "huge": lambda rng, n: rng.uniform(-1, 1, n) * 1.7e308,
    "one huge": lambda rng, n: np.where(np.arange(n) == 3, 1e308, rng.normal(size=n) * 1e-300),
    "denormal": lambda rng, n: rng.integers(50, size=n) * 5e-324,
    "infinite": lambda rng, n: rng.choice([np.inf, -np.inf, 1.5, 2.5], n),
    "coded": lambda rng, n: np.where(rng.random(n) < 0.2, -999, rng.random(n)),
    "gappy": lambda rng, n: np.where(rng.random(n) < rng.random(), np.nan, rng.normal(size=n)),
    "empty": lambda rng, n: np.full(n, np.nan),
    "nullable": lambda rng, n: pd.array(rng.choice([1, 2, 30, None], n), "Int64"),
    "yes or no": lambda rng, n: rng.random(n) < 0.5,
    "text": lambda rng, n: rng.choice(["a", "b", "<b>"], n),
    "stray text": lambda rng, n: np.where(rng.random(n) < 0.05, "?", rng.random(n).astype(str)),
    "objects": lambda rng, n: pd.Series(
        [[1] if x < 0.1 else x for x in rng.random(n)], dtype=object
    ),
    "dates": lambda rng, n: pd.date_range("2020", periods=n),
    "categories": lambda rng, n: pd.Categorical(rng.integers(3, size=n)),
}


def random_table(seed):
    rng = np.random.default_rng(seed)
    n, d = rng.choice([10, 11, 15, 30, 60, 150, 400]), rng.choice([1, 2, 3, 5, 12, 30])
    kinds = rng.choice(rng.choice(list(COLUMNS), rng.integers(1, 9)), d)
    table = pd.concat([pd.Series(COLUMNS[kind](rng, n), name=kind) for kind in kinds], axis=1)
    return table.iloc[rng.integers(rng.integers(1, n), size=n)] if rng.random() < 0.2 else table


def assert_whole(audit):
    n, d = audit.values.shape
    assert len(audit.columns) + len(audit.left_out) == audit.frame.shape[1]
    assert np.isfinite(audit.scores).all()
    assert ((audit.scores > 1) == audit.is_outlier).all()
    members = np.concatenate([audit.outliers, *audit.groups])
    assert sorted(members) == np.flatnonzero(audit.flagged).tolist()
    assert all(audit.reasons[members])
    assert not any("nan" in reason.split() for reason in audit.reasons[members])
    assert (audit.cell_map[audit.outliers] > Fault.MISSING).any(axis=1).all()
    assert np.isfinite(audit.view.points).all()
    assert np.isfinite([audit.distances.classical, audit.distances.robust]).all()
    assert audit.impact.summary.shape == (d, 4)
    assert audit.to_frame().shape == (n, audit.frame.shape[1] + 3)
    assert all(map(str, [audit.summary, *audit.notes, *audit.label_columns]))


@settings(max_examples=150)
@given(st.integers(0, 2**32))
def test_any_mix_of_columns(seed):
    table = random_table(seed)
    try:
        audit = rv.scan(table, by="text" if "text" in table and len(table) >= 150 else None)
    except rv.TableError as error:
        assert any(
            cause in str(error) for cause in ("No column holds", "Nothing varies", "category")
        )
    else:
        assert_whole(audit)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (pd.DataFrame(), "at least 10 rows, and this table has 0"),
        (np.ones((1, 5)), "at least 10 rows, and this table has 1"),
        (np.ones((20, 0)), "has no columns"),
        (np.ones((20, 3)), "Nothing varies"),
        (np.full((20, 3), np.nan), "is empty"),
        (pd.DataFrame({"name": list("abcdefghijkl")}), "'name' holds text"),
        (np.arange(20) * 1j, "complex numbers"),
        (np.ones((20, 2, 2)), "not a table of rows and columns"),
        (3.5, "not a table of rows and columns"),
        (np.zeros((10, MAX_COLUMNS + 1)), "20,001 columns; a scan takes at most 20,000"),
    ],
)
def test_a_refusal_names_its_cause(table, cause):
    with pytest.raises(rv.TableError, match=cause):
        rv.scan(table)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": ["z"]}, "no column named 'z'"),
        ({"columns": []}, "at least one column"),
        ({"columns": ["x", "name"]}, "'name' holds text"),
        ({"by": "x"}, "No category of 'x'"),
        ({"sensitivity": 0}, "positive number"),
        ({"sensitivity": np.nan}, "positive number"),
    ],
)
def test_a_wrong_option_names_its_cause(options, cause):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2)), columns=["x", "y"])
    with pytest.raises(rv.TableError, match=cause):
        rv.scan(table.assign(name="a"), **options)


@pytest.mark.parametrize("unit", [1e-320, 1, 1e300])
@pytest.mark.parametrize("shape", [(100, 1), (100, 4), (30, 300)])
def test_the_largest_float_is_an_outlier_in_any_unit(unit, shape):
    rows = np.random.default_rng(0).normal(size=shape) * unit
    rows[7, 0] = -1.7e308
    audit = rv.scan(rows)
    assert audit.outliers.tolist() == [7]
    assert_whole(audit)


def test_columns_of_one_name_are_all_used_and_the_input_is_untouched():
    rows = np.random.default_rng(0).normal(size=(100, 3))
    rows[5, 1], rows[6, 2] = 40, np.inf
    table = pd.DataFrame(rows, columns=["x", "x", "score"])
    audit = rv.scan(table)
    assert audit.columns == ["x", "x (2)", "score"]
    assert audit.reasons[5].startswith("x (2) is 40")
    assert audit.to_frame().columns[3:].tolist() == ["verdict", "scan_score", "reason"]
    np.testing.assert_array_equal(table, rows)
