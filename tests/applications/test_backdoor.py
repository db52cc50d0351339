import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from robustviz import spectral_signatures
from robustviz.studies.backdoor.__main__ import app
from robustviz.studies.backdoor.cifar import read_cifar
from robustviz.studies.backdoor.digits import digits_experiment
from robustviz.studies.backdoor.experiment import Attack


def planted(shifts, spread=1.0, seed=0, size=400, d=20):
    """Gaussian labels, in which the first 5% of the rows are shifted along the last column."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(shifts)), size)
    rows = rng.standard_normal((len(labels), d)) * np.r_[[spread] * 3, np.ones(d - 3)]
    rows += rng.normal(0, 3, (len(shifts), d))[labels]
    shift = np.array(shifts)[labels] * (np.arange(len(labels)) % size < size // 20)
    rows[:, -1] += shift
    return rows, labels, shift > 0


def test_the_talks_score_takes_its_share_of_every_label():
    rows, labels, poison = planted([12, 0, 0])
    removed = spectral_signatures(rows, labels, 0.05, method="top")
    assert removed[poison].all()
    assert np.bincount(labels[removed]).tolist() == [30, 30, 30]


def test_only_the_whitened_score_sees_poison_in_a_narrow_direction():
    rows, labels, poison = planted([8, 0, 0, 0], spread=6)
    assert spectral_signatures(rows, labels, 0.05, method="top")[poison].mean() < 0.3
    removed = spectral_signatures(rows, labels, 0.05)
    assert removed[poison].all()
    assert np.bincount(labels[removed]).tolist() == [30]


@pytest.mark.parametrize("shifts", [[9], [30, 9], [30, 9, 0, 0, 0, 0], [30, 15, 9, 9]])
def test_several_labels_may_be_attacked(shifts):
    rows, labels, poison = planted(shifts, spread=3)
    assert spectral_signatures(rows, labels, 0.05)[poison].all()


def test_an_overstated_eps_and_every_label():
    rows, labels, poison = planted([9, 0, 0], spread=3)
    assert spectral_signatures(rows, labels, 0.1)[poison].all()
    assert spectral_signatures(rows, labels, 0.1, every_label=True).sum() == 3 * 60


def test_an_enormous_cell_does_not_shield_the_poison():
    rows, labels, poison = planted([9, 0, 0], spread=3)
    rows[100, 4] = 1e300
    assert spectral_signatures(rows, labels, 0.05)[poison].all()


@settings(max_examples=10)
@given(st.integers(-150, 150), st.integers(0, 1000))
def test_neither_the_unit_nor_the_order_nor_the_labels_names_matter(power, seed):
    rows, labels, poison = planted([0, 12], spread=3, seed=seed, size=200, d=8)
    order = np.random.default_rng(seed).permutation(len(rows))
    names = pd.Series(np.array(["cat", "bird"])[labels[order]], index=order)
    removed = spectral_signatures(pd.DataFrame(rows[order] * 10.0**power), names)
    assert removed[poison[order]].all()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("method", ["que", "top"])
def test_tiny_flat_and_wide_labels_keep_their_majority(method):
    rows = np.random.default_rng(0).standard_normal((46, 100)).clip(0)
    labels = np.repeat(range(5), [1, 2, 3, 20, 20])
    rows[labels == 3] = 1
    removed = spectral_signatures(rows, labels, 0.4, method, every_label=True)
    assert np.bincount(labels[removed]).tolist() == [0, 0, 1, 0, 9]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"eps": 5}, "eps"),
        ({"method": "svd"}, "method"),
        ({"labels": [0, 1]}, "inconsistent numbers of samples"),
        ({"representations": np.full((400, 2), np.nan)}, "NaN"),
    ],
)
def test_bad_input_is_named(change, cause):
    rows, labels, _ = planted([0])
    with pytest.raises(ValueError, match=cause):
        spectral_signatures(**{"representations": rows, "labels": labels, **change})


def test_a_real_network_loses_its_backdoor_and_keeps_its_accuracy():
    state = np.random.get_bit_generator().state["state"]["pos"]
    experiment = digits_experiment(Attack(seed=41))
    before, after = experiment.backdoored, experiment.defence().retrained
    assert experiment.poison[experiment.poisoned.labels == 7].mean() == pytest.approx(
        0.1, abs=0.002
    )
    assert before.attack_success > 0.85
    assert after.attack_success <= 0.05
    assert after.accuracy >= before.accuracy - 0.01
    assert np.random.get_bit_generator().state["state"]["pos"] == state


def stand_in(count):
    """CIFAR's records, in which each of three classes is a colour."""
    labels = np.arange(count) % 3
    noise = np.random.default_rng(count).integers(0, 60, (count, 3, 1024))
    pixels = noise + 150 * np.eye(3, dtype=int)[labels, :, None]
    return np.column_stack([labels, pixels.reshape(count, -1)]).astype(np.uint8)


@pytest.fixture
def cifar(tmp_path):
    (folder := tmp_path / "cifar-10-batches-bin").mkdir()
    stand_in(45).tofile(folder / "data_batch_1.bin")
    stand_in(30).tofile(folder / "test_batch.bin")
    return tmp_path


def test_both_published_forms_of_cifar_read_alike(cifar, tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    for name, records in {"data_batch_1": stand_in(45), "test_batch": stand_in(30)}.items():
        batch = {b"labels": records[:, 0].tolist(), b"data": records[:, 1:]}
        (folder / name).write_bytes(pickle.dumps(batch, protocol=4))
    for binary, python in zip(read_cifar(cifar), read_cifar(folder), strict=True):
        assert np.array_equal(binary.pixels, python.pixels)
        assert np.array_equal(binary.pixels.mean(axis=(1, 2)).argmax(axis=1), python.labels)


def test_a_pickle_of_anything_but_arrays_is_refused(tmp_path):
    (tmp_path / "data_batch_1").write_bytes(pickle.dumps(Counter()))
    with pytest.raises(ValueError, match=r"refers to collections\.Counter"):
        read_cifar(tmp_path)


def test_the_cifar_script_trains_and_prints_the_table(cifar):
    state = torch.get_rng_state()
    result = CliRunner().invoke(app, [str(cifar), "--blocks=1", "--epochs=10"])
    header, _, *rows = (line.strip("| ").split(" | ") for line in result.stdout.splitlines())
    table = pd.DataFrame(rows, columns=header)
    assert table["Poison left"].str.endswith("of 2").tolist() == [True, True]
    assert float(table["Accuracy before"][0].rstrip("%")) > 60
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize(
    ("option", "cause"), [("--source=cow", "not one of"), ("--seed=0", "holds no data_batch")]
)
def test_the_cifar_script_names_what_is_wrong(tmp_path, option, cause):
    result = CliRunner().invoke(app, [str(tmp_path), option])
    assert (result.exit_code, cause in result.stderr) == (2, True)
