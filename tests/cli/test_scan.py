"""`robustviz scan`, as a person or a script calls it."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from robustviz.cli import app, scanning

WRONG_ROW = 17
COMMAND = [sys.executable, "-c", "from robustviz.cli import app; app()"]


def parcels(rows=120):
    rng = np.random.default_rng(0)
    length = rng.normal(50, 5, rows)
    frame = pd.DataFrame({"id": [f"{row:04}" for row in range(rows)], "length": length})
    frame["width"] = 0.6 * length + rng.normal(0, 1, rows)
    frame["depot"] = rng.choice(["north", "south"], rows)
    frame.loc[WRONG_ROW, "length"] = 503.0
    return frame.round(2)


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parcels().to_csv("parcels.csv", index=False, float_format="%.2f")
    return Path("parcels.csv")


def scan(*arguments, **options):
    return CliRunner().invoke(
        app, ["scan", *map(str, arguments)], catch_exceptions=False, **options
    )


def refusal(result):
    assert (result.exit_code, result.stdout) == (2, "")
    (cause,) = result.stderr.splitlines()
    return cause


def test_a_person_gets_the_verdict_the_line_and_the_reason(file):
    result = scan(file)
    assert result.exit_code == 0
    assert result.stdout.startswith("1 of 120 rows")
    assert "line 19 (0017): length is 503" in result.stdout
    assert "Leaving out the outliers changes" in result.stdout
    assert "depot" in result.stderr


def test_json_is_one_object_with_the_notes_kept_off_it(file):
    found = json.loads(scan("-", "--json", input=b"Parcels\n\n" + file.read_bytes()).stdout)
    assert (found["rows"], found["columns"]) == (120, ["length", "width"])
    assert (found["outliers"], found["groups"]) == ([WRONG_ROW], [])
    assert found["outlier_lines"] == [WRONG_ROW + 4]


def test_the_files_hold_the_cells_as_typed(file):
    scan(file, "--out", "marked.csv", "--cleaned", "clean.csv", "--report", "report.html")
    lines = file.read_text().splitlines()
    marked = Path("marked.csv").read_text().splitlines()
    assert marked[0] == lines[0] + ",verdict,score,reason"
    assert all(new.startswith(old + ",") for old, new in zip(lines, marked, strict=True))
    assert ",outlier," in marked[WRONG_ROW + 1]
    del lines[WRONG_ROW + 1]
    assert Path("clean.csv").read_text().splitlines() == lines
    assert "length is 503" in Path("report.html").read_text()


def test_the_reading_options_settle_what_the_file_does_not(file):
    rows = "".join(f"{'да' if row % 2 else 'нет'}\t1,{row * 37 % 900 + 100}\n" for row in range(40))
    file.write_bytes(rows.encode("cp1251"))
    options = ["--json", "--encoding", "cp1251", "--separator", "tab", "--header-line", 0]
    assert 'Column "column 2" is ambiguous' in refusal(scan(file, *options))
    assert json.loads(scan(file, *options, "--decimal", "comma").stdout)["rows"] == 40


def test_a_sheet_columns_a_category_and_the_sensitivity_can_be_chosen(file):
    with pd.ExcelWriter("book.xlsx") as book:
        parcels(30).to_excel(book, sheet_name="March", index=False)
        parcels().to_excel(book, sheet_name="April", index=False)

    def outliers(*options):
        return json.loads(scan("book.xlsx", "--json", "--sheet", "April", *options).stdout)[
            "outliers"
        ]

    assert outliers("--by", "depot") == [WRONG_ROW]
    assert outliers("--column", "width") == []
    assert len(outliers("--sensitivity", 3)) > 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["none.csv"], "No such file"),
        (["."], "no Parquet files"),
        (["parcels.csv", "--column", "height"], "no column named 'height'"),
        (["parcels.csv", "--sensitivity", "nan"], "positive number"),
        (["parcels.csv", "--separator", "dash"], "one character"),
        (["parcels.csv", "--header-line", 10**9], "past the limit"),
        (["parcels.csv", "--encoding", "hex"], "no text encoding"),
        (["parcels.csv", "--out", "a.xlsx"], "should end in .csv"),
        (["parcels.csv", "--out", "a.csv", "--cleaned", "./a.csv"], "two outputs"),
        (["parcels.csv", "--out", "none/a.csv"], "does not exist"),
    ],
)
def test_a_refusal_is_one_line_and_status_2(file, arguments, cause):
    assert cause in refusal(scan(*arguments))
    assert list(Path().iterdir()) == [file]


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("option", ["--out", "--cleaned", "--report"])
def test_the_input_is_never_overwritten(file, option, link):
    link(file, "other.csv")
    for name in (file, file.resolve(), "other.csv"):
        assert "is the input file" in refusal(scan(file, option, name))


@pytest.mark.parametrize(
    ("mishap", "status"), [(KeyboardInterrupt(), 130), (OSError(28, "No space left"), 2)]
)
def test_a_write_that_is_cut_short_changes_no_file(file, monkeypatch, mishap, status):
    def cut_short(*_):
        yield b"id,length\n"
        raise mishap

    monkeypatch.setattr(scanning, "cleaned_csv", cut_short)
    Path("marked.csv").write_text("last week's")
    assert scan(file, "--out", "marked.csv", "--cleaned", "clean.csv").exit_code == status
    assert sorted(Path().iterdir()) == [Path("marked.csv"), file]
    assert Path("marked.csv").read_text() == "last week's"


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_exits_without_a_traceback():
    def heed_ctrl_c():  # a job in the background starts with it ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "scan", "-"], preexec_fn=heed_ctrl_c, **pipes) as process:
        process.stdin.write(b"1,2\n" * 500_000)  # more than a pipe holds, so it is reading by now
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=60)
    assert (process.returncode, output, errors.strip()) == (130, b"", b"")


def test_help_loads_no_numerical_library():
    listing = "import sys, robustviz.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", listing], text=True).split()
    assert not {"numpy", "pandas", "pyarrow", "streamlit"} & set(loaded)


def test_escape_codes_in_a_cell_do_not_reach_the_terminal(file):
    file.write_text(file.read_text().replace("0017", "\x1b[2J\x07"))
    assert "line 19 ( [2J" in scan(file, color=True).stdout


CELLS = ["", "0", "1", "-2.5", "7.25", "1e308", "-1e308", "5e-324", "inf", "-999", "x", '"', "NA"]


@settings(max_examples=50)
@given(
    rows=st.sampled_from([0, 1, 9, 12, 60]),
    names=st.lists(st.sampled_from(["a", "a", "b", "", "score", "line"]), min_size=1, max_size=4),
    odd=st.lists(st.sampled_from(CELLS), min_size=1, max_size=3),
    share=st.sampled_from([0.02, 0.1, 0.6, 1.0]),
    kept=st.sampled_from([1.0, 1.0, 0.7]),
)
def test_any_table_gives_findings_or_a_cause(tmp_path_factory, rows, names, odd, share, kept):
    rng, shape = np.random.default_rng(rows), (rows, len(names))
    usual = rng.normal(size=shape).round(2).astype(str)
    cells = np.where(rng.random(shape) < share, rng.choice(odd, shape), usual)
    text = "".join(",".join(row) + "\n" for row in [names, *cells])
    folder = tmp_path_factory.mktemp("fuzz")
    outputs = ["--out", folder / "marked.csv", "--report", folder / "report.html"]
    result = scan("-", "--json", *outputs, input=text[: int(kept * len(text))])
    if result.exit_code:
        assert len(refusal(result)) > 15
    else:
        found = json.loads(result.stdout)
        verdicts = pd.read_csv(folder / "marked.csv").iloc[:, -3]
        assert len(verdicts) == found["rows"]
        assert np.flatnonzero(verdicts == "outlier").tolist() == found["outliers"]
        assert all(found["outlier_reasons"])
        (folder / "report.html").unlink()
