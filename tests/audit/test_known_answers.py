"""Tables whose wrong rows are known: the fault cases, the literature's classics, real data."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import robustviz as rv
from benchmarks.scan_accuracy import diamonds, labelled_aucs, real_results

FOLDER = Path(__file__).parent.parent / "cases"
CASES = {c["file"]: c["answer"] for c in json.loads((FOLDER / "cases.json").read_text())["cases"]}


@cache
def scanned(name):
    return rv.scan(FOLDER / name)


@pytest.mark.parametrize("name", CASES)
def test_fault_case(name):
    answer = CASES[name]
    if answer.get("error"):
        with pytest.raises(rv.TableError, match="Nothing varies"):
            scanned(name)
        return
    audit = scanned(name)
    assert len(audit) == answer["rows"]
    assert audit.is_outlier[answer.get("must_flag", [])].all()
    assert audit.flagged.sum() <= answer.get("max_flagged", len(audit))
    assert len(audit.columns) == answer.get("columns_used", len(audit.columns))
    expected_groups = [answer["group"]] if "group" in answer else []
    assert [rows.tolist() for rows in audit.groups] == expected_groups
    assert (audit.flagged == scanned(answer.get("same_as", name)).flagged).all()


@pytest.mark.parametrize("name", ["hbk", "wood", "bushfire", "starsCYG", "stackloss", "octane"])
def test_classic_table(shared_data, name):
    answers = json.loads((shared_data / "classic/answers.json").read_text())
    answer = answers["tables"][f"{name}.csv"]
    audit = rv.scan(shared_data / f"classic/{name}.csv", columns=answer["columns"])
    assert audit.is_outlier[answer["known_outliers"]].all()
    assert audit.flagged.sum() <= len(answer["known_outliers"]) + 2


def test_ranking_beats_every_peer_on_the_labelled_sets(shared_data):
    assert np.mean(list(labelled_aucs(shared_data).values())) >= 0.885


@pytest.mark.parametrize("dropped_by", [None, *range(8)])
def test_the_impossible_diamonds_come_first_whichever_rows_are_dropped(dropped_by):
    table, is_impossible = diamonds()
    assert is_impossible.sum() == 23
    if dropped_by is not None:
        kept = np.random.default_rng(dropped_by).random(len(table)) > 0.01
        table, is_impossible = table[kept], is_impossible[kept]
    audit = rv.scan(table)
    assert audit.is_outlier.mean() <= 0.005
    assert is_impossible[audit.worst_first[:30]].sum() == is_impossible.sum()
    assert not audit.groups


def test_real_tables_get_few_outliers_and_planted_errors_are_found():
    results = real_results(held_out=False, count=30)
    assert results.share.median() <= 0.02
    assert results.share[results.rows >= 200].max() <= 0.03
    assert results.found.sum() >= 0.95 * results.planted.sum()


@pytest.fixture(scope="module")
def penguins():
    return pd.read_csv(Path(rv.__file__).parent / "tables/data/penguins.csv")


def test_the_gentoo_penguins_are_a_group_that_species_explains(penguins):
    audit = rv.scan(penguins)
    (group,) = audit.group_details
    assert (penguins.species[audit.groups[0]] == "Gentoo").all()
    assert group.size >= 122
    assert (group.explanation.column, group.explanation.values) == ("species", ("Gentoo",))
    assert {"flipper_length_mm", "bill_depth_mm"} <= {each.column for each in group.contrasts}
    assert len(audit.outliers) <= 3


def test_a_scan_by_category_finds_a_row_that_is_ordinary_in_another(penguins):
    wrong = penguins.copy()
    wrong.loc[200, "species"] = "Adelie"
    assert not rv.scan(wrong).is_outlier[200]
    audit = rv.scan(wrong, by="species")
    assert audit.by == "species"
    assert audit.worst_first[0] == 200
    assert len(audit.outliers) <= 4
