import math
import runpy
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from joblib import parallel_config
from typer.testing import CliRunner

from robustviz import Scenario
from robustviz.cli import app, cluster
from robustviz.studies.compare.published import TABLES, cells_of, summaries_of
from robustviz.studies.compare.results import outcomes_of, read_results, stored, to_csv
from robustviz.studies.compare.study import run_study
from robustviz.studies.compare.summary import Summary
from robustviz.studies.compare.sweep import Sweep
from robustviz.studies.compare.trials import run_trials

CHEAP = ["location", "--quick", "--estimator", "filter-gaussian", "--estimator", "oracle"]
CHEAP_FITS = 7 * 2 * 2
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
STORED = outcomes_of(stored("tables"))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "results.csv"


def reproduce(out, *words):
    return CliRunner().invoke(app, ["reproduce", "--out", str(out), *words])


def errors(outcomes):
    return {trial: each.location for trial, each in outcomes.items()}


def test_the_tables_hold_the_talks_settings():
    cells = {name: list(cells_of(name)) for name in TABLES}
    assert [sum(bool(c.published) for c in each) for each in cells.values()] == [28, 8, 16, 34, 24]
    far = next(c for c in cells["location"] if (c.row, c.column) == (5, "TV-GAN"))
    assert far.published == (2.7721, 0.1285)
    assert far.trial.scenario == Scenario(n=50_000, d=100, distance=5 * math.sqrt(100), offset=10)
    for cell in (cell for each in cells.values() for cell in each):
        told_centre = dict(cell.trial.parameters).get("assume_centered", False)
        assert (cell.trial.scenario.offset == 0) == told_centre


def test_a_verdict_allows_for_both_deviations():
    cell = next(cells_of("location"))
    verdicts = [
        cell.verdict(Summary(ours, (), ()))
        for ours in [(0.05, 0.06), (0.09,), (0.02, 0.2), (0.11, 0.111), (1, 1, 90), ()]
    ]
    assert verdicts == ["lower", "agrees", "agrees", "higher", "higher", ""]


@pytest.mark.parametrize("table", TABLES)
def test_the_stored_run_has_every_cell_at_full_size(table):
    for cell, summary in summaries_of(table, "fast", STORED).items():
        assert len(summary.errors) >= 5, cell


def test_the_stored_run_has_the_papers_recipe():
    location, networks = (summaries_of(name, "published", STORED) for name in list(TABLES)[:2])
    assert all(each.errors for cell, each in location.items() if cell.row in (1, 5))
    assert all(each.errors for each in networks.values())


def test_the_stored_run_is_what_the_code_gives():
    second_row = [cell.trial for cell in cells_of("location") if cell.row == 2]
    for trial, now in run_trials(second_row):
        assert now.location == pytest.approx(STORED[trial].location, rel=0.05), trial


def test_the_manual_has_the_stored_figures():
    script = runpy.run_path(Path(__file__).parents[2] / "docs" / "reproduced_tables.py")
    page = script["PAGE"].read_text(encoding="utf-8")
    assert script["rewritten"](page) == page, "run: python docs/reproduced_tables.py"


def test_it_prints_ours_beside_the_published_figure(out):
    result = reproduce(out, "1", "--row", "2", "--estimator", "filter-gaussian", "--repeats", "2")
    assert result.exit_code == 0
    (first, _), (second, origin) = read_results(out).values()
    line = next(line for line in result.stdout.splitlines() if "Iterative filtering" in line)
    assert "0.2285 (0.0103)" in line
    assert f"{(first.location + second.location) / 2:.4f} (" in line
    assert "2/2" in result.stderr
    assert origin.command.startswith("robustviz reproduce 1 --repeats 2 --row 2")


@pytest.mark.parametrize("recipe", ["fast", "published"])
def test_every_column_is_a_game_that_can_be_played(recipe):
    trials = {}
    for cell in (cell for table in TABLES for cell in cells_of(table, recipe)):
        trial = cell.quick().trial
        if "gan" in trial.estimator:
            trial = replace(trial, parameters=(*trial.parameters, ("steps", 2)))
        trials[cell.table, cell.column] = replace(trial, scenario=replace(trial.scenario, n=200))
    assert not [each.note for _, each in run_trials(trials.values()) if each.note]


def test_it_resumes_only_from_fits_of_the_same_code(out):
    assert "not comparable" in reproduce(out, *CHEAP).stdout
    first = read_results(out)
    assert f"{CHEAP_FITS} of {CHEAP_FITS} fits are in" in reproduce(out, *CHEAP).stderr
    assert f"{CHEAP_FITS} of {CHEAP_FITS * 3 // 2} fits are in" in (
        reproduce(out, *CHEAP, "--repeats", "3").stderr
    )
    assert first.items() <= read_results(out).items()
    assert "already" not in reproduce(out, *CHEAP, "--fresh").stderr
    older = {
        trial: (each, replace(origin, code="older")) for trial, (each, origin) in first.items()
    }
    out.write_text(to_csv(older))
    assert "already" not in reproduce(out, *CHEAP).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_leaves_a_whole_file_and_no_traceback(out):
    command = [sys.executable, "-c", "from robustviz.cli import app; app()", "reproduce", *CHEAP]
    with subprocess.Popen(
        [*command, "--repeats", "500", "--out", out],
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background would hand down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        for _ in range(3):
            process.stderr.readline()
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert process.returncode == 130
    assert "carries on" in said
    assert "Traceback" not in said
    assert len(read_results(out)) >= 3
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["6"], "no table '6'"),
        (["tails", "--row", "7"], "no row 7"),
        (["location", "--estimator", "mve"], "no estimator 'mve'"),
        ([*CHEAP, "--scheduler", " "], "needs an address"),
    ],
)
def test_a_bad_choice_is_refused_in_one_line(out, words, cause):
    result = reproduce(out, *words)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert not out.exists()


def test_it_never_writes_over_another_file(out):
    out.write_text("name,age\nAda,36\n")
    assert reproduce(out, *CHEAP, "--fresh").exit_code == 2
    assert out.read_text() == "name,age\nAda,36\n"
    assert "Cannot write" in reproduce(out.parent / "no" / "folder.csv", *CHEAP).stderr


def test_a_missing_extra_is_named(out, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = reproduce(out, *CHEAP, "--scheduler", "never-dialled")
    assert result.exit_code == 2
    assert "robustviz[dask]" in result.stderr


def test_a_scheduler_without_workers_is_refused(out, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as local:
        result = reproduce(out, *CHEAP, "--scheduler", local.scheduler_address)
    assert result.exit_code == 2
    assert "has no workers" in result.stderr


def test_a_dask_cluster_gives_the_same_errors(out):
    distributed = pytest.importorskip("distributed")
    sweep = Sweep(Scenario(n=300, d=5), "eps", ("filter", "geometric-median"), repeats=1)
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as local:
        address = local.scheduler_address
        with distributed.Client(address) as client:
            with parallel_config(backend="dask"):
                there = run_study(sweep)
            assert reproduce(out, *CHEAP, "--scheduler", address).exit_code == 0
            executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
        assert sum(executed.values()) >= len(sweep.trials({})) + CHEAP_FITS
        assert min(executed.values()) > 0
    there |= outcomes_of(read_results(out))
    assert errors(there) == pytest.approx(errors(dict(run_trials(there))), rel=1e-4)
