from itertools import islice

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

from robustviz.estimators.descent import descend, filtered_mean, row_gradients
from robustviz.estimators.sever.rounds import weights_of
from robustviz.studies.poisoning.descents import LIES, Federation, robust_descent
from robustviz.studies.poisoning.tasks import bundled_task, split_task
from robustviz.studies.poisoning.trial import Trial


def test_the_ridge_attack_cancels_the_gradient_at_zero():
    rows = Trial(bundled_task("regression", 20, 0), "ridge", "cancel", 0.1).poisoned()
    pulls = rows.features * rows.target[:, None]
    assert np.linalg.norm(pulls.sum(0)) < 0.03 * np.linalg.norm(pulls[~rows.is_poison].sum(0))


def test_the_cluster_has_an_ordinary_norm_and_only_sever_withstands_it():
    trial = Trial(task := bundled_task("classes", 100, 5), "svm", "cluster", 0.1, seed=5)
    rows = trial.poisoned()
    norms = np.linalg.norm(rows.features, axis=1)
    low, high = np.quantile(norms[~rows.is_poison], [0.1, 0.9])
    assert low < norms[rows.is_poison].min() < norms[rows.is_poison].max() < high
    for baseline in ("none", "l2", "gradient", "centred", "ransac"):
        assert task.error(trial.defended(baseline, rows).weights) > 0.3
    assert task.error(trial.defended("sever", rows).weights) < 0.1


@pytest.mark.parametrize(("baseline", "scale"), [("l2", 30), ("loss", 1), ("ransac", 1)])
def test_the_baselines_do_catch_crude_poison(baseline, scale):
    trial = Trial(task := bundled_task("regression", 5, 0), "ridge", "cancel", 0.03)
    rows = trial.poisoned()
    rows.features[rows.is_poison] = scale * task.features[:30]
    rows.target[rows.is_poison] = 100
    assert task.error(trial.defended(baseline, rows).weights) < 0.03


@pytest.mark.parametrize(
    ("data", "peer"), [("regression", LinearRegression()), ("diabetes", LogisticRegression(C=1e9))]
)
def test_plain_descent_reaches_scikit_learns_fit(data, peer):
    task, classifies = bundled_task(data, 3, 0), data == "diabetes"
    features, target = task.features[:, :3], np.sign(task.target) if classifies else task.target

    def gradient(weights):
        return row_gradients(weights, features, target, classifies).mean(axis=0)

    last = next(islice(descend(gradient, np.zeros(4), 1.0), 300, None))
    np.testing.assert_allclose(last, weights_of(peer.fit(features, target)), atol=5e-3)


def test_the_filtered_mean_ignores_a_shifted_minority():
    vectors = np.random.default_rng(0).standard_normal((2000, 30))
    vectors[:200] += 1.5
    assert np.linalg.norm(vectors.mean(axis=0)) > 0.8
    assert np.linalg.norm(filtered_mean(vectors, 0.1)) < 0.2


def test_robust_descent_withstands_the_papers_attack():
    trial = Trial(task := bundled_task("regression", 20, 3), "ridge", "cancel", 0.1, seed=3)
    *_, (_, error) = robust_descent(task, trial.poisoned(), 0.1)
    assert error < 1.2 * task.error(trial.clean_weights())


@pytest.mark.parametrize("lie", LIES)
def test_lying_clients_hurt_the_mean_but_not_the_filter(lie):
    task = bundled_task("regression", 100, 4)
    honest = Federation(task, 0, lie).errors("mean", 0.1)[-1]
    assert Federation(task, 0.1, lie).errors("mean", 0.1)[-1] > 1.2 * honest
    assert Federation(task, 0.1, lie).errors("filter", 0.1)[-1] < 1.1 * honest


def test_a_split_keeps_a_rare_class_on_both_sides_and_survives_a_constant_column():
    features = np.column_stack([np.arange(200.0), np.full(200, 0.1)])
    task = split_task(features, np.where(np.arange(200) < 10, 1.0, -1.0), True, seed=0)
    assert ((task.target > 0).sum(), (task.test_target > 0).sum()) == (7, 3)
    assert not task.features[:, 1].any()
