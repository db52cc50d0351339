"""Generated tables: few false alarms, hidden groups found, and no dependence on presentation."""

import numpy as np
import pandas as pd
import pytest

import robustviz as rv
from benchmarks.scan_accuracy import LAWS, cluster, false_alarms
from robustviz.audit.layout import survey
from robustviz.audit.table import Measurements


@pytest.mark.parametrize(("n", "d", "runs"), [(50, 5, 60), (100, 20, 40), (2000, 10, 5)])
def test_clean_gaussian_rows_are_left_alone(n, d, runs):
    outliers, groups = false_alarms("Gaussian", n, d, runs)
    assert outliers <= 0.002
    assert groups <= 0.025


@pytest.mark.parametrize("law", [law for law in LAWS if law != "Gaussian"])
@pytest.mark.parametrize(
    ("n", "d", "runs", "most"),
    [(50, 5, 20, 0.03), (100, 20, 10, 0.03), (200, 5, 10, 0.01), (2000, 10, 2, 0.01)],
)
def test_skew_and_heavy_tails_are_not_errors(law, n, d, runs, most):
    outliers, groups = false_alarms(law, n, d, runs)
    assert outliers <= most
    assert groups <= 0.1


@pytest.mark.parametrize(("n", "share"), [(2000, 0.02), (2000, 0.1), (2000, 0.3), (20_000, 0.02)])
def test_a_tight_cluster_at_the_ordinary_radius_is_one_group(n, share):
    audit = rv.scan(cluster(0, n, 50, share, np.sqrt(50), 0.1))
    (group,) = audit.groups
    assert (group < share * n).all()
    assert len(group) >= 0.99 * share * n


def test_a_shift_of_four_sigma_is_found_though_it_leaves_no_valley():
    flags = np.mean([rv.scan(cluster(seed, 2000, 50, 0.1, 4, 1)).flagged for seed in range(3)], 0)
    assert flags[:200].mean() > 0.85
    assert flags[200:].mean() < 0.01


@pytest.mark.parametrize("share", [0.05, 0.3])
@pytest.mark.parametrize("seed", range(3))
def test_many_scattered_errors_do_not_pass_for_a_heavy_tail(share, seed):
    rng, wrong = np.random.default_rng(seed), round(1000 * share)
    rows = LAWS["Gaussian"](rng, 1000, 8)
    rows[:wrong] += 5 * rows.std(axis=0) * rng.normal(size=(wrong, 8))
    audit = rv.scan(rows)
    assert audit.is_outlier[:wrong].mean() >= 0.99
    assert audit.flagged[wrong:].sum() <= 1


def test_the_replay_ends_with_the_group_removed():
    audit = rv.scan(cluster(0, 500, 5, 0.2, 10, 1))
    (replay,) = audit.replays
    *_, (_, _, _, weights) = replay.trace.replay(replay.data)
    assert sorted(replay.rows[weights == 0]) == audit.groups[0].tolist() == list(range(100))


def test_outliers_rank_first_and_a_group_is_not_lifted():
    for share in (0.04, 0.3):
        rows = cluster(0, 500, 5, share, 15, 1)
        rows[-1] += 8
        audit = rv.scan(rows)
        assert audit.scores.argmax() == 499
        assert audit.scores[audit.groups[0]].mean() == pytest.approx(0.5, abs=0.15)


def messy(n):
    """Skewed, binary, mostly-zero and collinear columns, with a group, gaps and errors."""
    rng = np.random.default_rng(n)
    rows = np.column_stack(
        [
            cluster(n, n, 3, 0.2, 12, 1),
            rng.lognormal(size=n),
            rng.integers(2, size=n),
            rng.exponential(size=n) * (rng.random(n) < 0.2),
        ]
    )
    rows = np.column_stack([rows, rows[:, 0] + rows[:, 1]])
    rows[-3:, 2] += [30, -40, 50]
    rows[rng.random(rows.shape) < 0.02] = np.nan
    return rows


@pytest.mark.parametrize("n", [150, 1000, 30_000])
def test_units_and_order_do_not_matter(n):
    rows, rng = messy(n), np.random.default_rng(0)
    order, units = rng.permutation(n), 10 ** rng.uniform(-9, 9, 7)
    audit = rv.scan(rows)
    other = rv.scan(((rows + 3) * units)[order][:, rng.permutation(7)])
    assert len(audit.groups) == 1
    assert (audit.verdicts[order] == other.verdicts).all()
    np.testing.assert_allclose(audit.scores[order], other.scores, atol=0.01)


def test_repeating_every_row_makes_no_group_and_hides_no_error():
    rows = np.repeat(np.random.default_rng(0).normal(10, 1, (100, 4)), 12, axis=0)
    rows[::100, 0] *= 10
    audit = rv.scan(rows)
    assert np.flatnonzero(audit.flagged).tolist() == list(range(0, 1200, 100))


def test_threads_change_nothing(monkeypatch):
    rows = messy(40_000)
    plain = rv.scan(rows).to_frame()
    monkeypatch.setattr("robustviz.audit.threads.THREADED_ROWS", 0)
    pd.testing.assert_frame_equal(rv.scan(rows).to_frame(), plain)


@pytest.mark.parametrize(("n", "filled"), [(200, 10), (1000, 150), (50_000, 20), (50_000, 500)])
def test_a_mostly_empty_column_is_judged_by_its_own_spread(n, filled):
    rows = np.random.default_rng(0).normal(size=(n, 5))
    rows[filled:, 4], rows[0, 4] = np.nan, 100
    assert np.flatnonzero(rv.scan(rows).flagged[:filled]).tolist() == [0]


def test_the_ordinary_amounts_of_a_mostly_zero_column_are_left_alone():
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.normal(size=(1000, 4)), np.zeros(1000)])
    rows[:20, 4] = 300, *rng.uniform(10, 30, 19)
    assert np.flatnonzero(rv.scan(rows).flagged).tolist() == [0]


def test_rows_that_only_permute_each_other_are_not_taken_for_copies():
    rng = np.random.default_rng(0)
    rankings = rng.permuted(np.tile(np.arange(8.0), (50, 1)), axis=1)
    rows = np.vstack([np.roll(rankings, turn, axis=1) for turn in range(8)])
    layout = survey(lambda j: pd.Series(rows[:, j]), list("abcdefgh"), len(rows))
    fingerprints = Measurements.read(pd.DataFrame(rows), layout).fingerprints()
    assert len(np.unique(fingerprints)) == len(np.unique(rows, axis=0))
