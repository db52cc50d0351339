import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

from robustviz.gan.scores import SCORES, score_named
from robustviz.studies.gan_bound import climb

T = np.linspace(0.01, 0.99, 99)
NAMES = [*SCORES, (2.0, 0.5)]
powers = st.floats(-0.9, 8)


@pytest.mark.parametrize(
    ("name", "reward", "savage"),
    [
        ("js", np.log(T), T * np.log(T) + (1 - T) * np.log(1 - T)),
        ("tv", T >= 0.5, np.maximum(T, 1 - T)),
        ("quadratic", -((1 - T) ** 2), -T * (1 - T)),
        ("boosting", -np.sqrt((1 - T) / T), -2 * np.sqrt(T * (1 - T))),
    ],
)
def test_named_rules_have_their_textbook_forms(name, reward, savage):
    np.testing.assert_allclose(SCORES[name].reward(T, 1), reward, atol=1e-9)
    np.testing.assert_allclose(SCORES[name].savage(T), savage, atol=1e-9)


@given(powers, powers)
def test_beta_rules_are_proper_and_obey_savage(a, b):
    rule, truth = score_named((a, b)), T[:, None]
    expected = truth * rule.reward(T, 1) + (1 - truth) * rule.reward(T, 0)
    assert np.all(expected.max(axis=1) <= rule.savage(T) + 1e-12)
    slope = (rule.savage(T + 1e-6) - rule.savage(T - 1e-6)) / 2e-6
    np.testing.assert_allclose(rule.reward(T, 1), rule.savage(T) + (1 - T) * slope, atol=1e-4)


@pytest.mark.parametrize("name", NAMES)
def test_slopes_are_the_derivatives_of_the_objective(name):
    score, logits = score_named(name), np.linspace(-2.5, 2.5, 11)
    slopes = score.slopes(torch.tensor(logits))
    for curve, slope in zip((score.witness, score.conjugate), slopes, strict=True):
        numeric = curve(logits + 1e-5) - curve(logits - 1e-5)
        np.testing.assert_allclose(slope, numeric / numeric[5] / 2, rtol=1e-5)


@pytest.mark.parametrize("name", NAMES)
def test_f_is_the_conjugate_of_its_conjugate(name):
    score, ratios = score_named(name), np.array([0.1, 0.5, 1, 2, 7])
    logits = logit(np.linspace(1e-5, 1 - 1e-5, 20_001))
    best = (ratios[:, None] * score.witness(logits) - score.conjugate(logits)).max(axis=1)
    np.testing.assert_allclose(score.f(ratios), best, atol=1e-4)
    assert score.f(np.array([1.0])) == pytest.approx(0, abs=1e-12)


def test_kl_is_x_log_x():
    np.testing.assert_allclose(SCORES["kl"].f(T * 5), T * 5 * np.log(T * 5), atol=1e-12)


@pytest.mark.parametrize("name", [*NAMES, (8.0, 8.0), (-0.75, 8.0), (-0.75, -0.75)])
def test_the_bound_rises_to_the_divergence_and_never_passes_it(name):
    run = climb(score_named(name))
    assert run.bounds[0] == pytest.approx(0, abs=1e-12)
    assert np.all(np.diff(run.bounds) >= 0)
    assert 0.95 * run.divergence < run.bounds[-1] <= run.divergence


@pytest.mark.parametrize("name", ["hinge", (-1.0, 0.0), (1.0,), ("a", "b"), None])
def test_an_unknown_rule_is_refused(name):
    with pytest.raises(ValueError, match="scoring_rule must be"):
        score_named(name)
