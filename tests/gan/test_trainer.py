import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

from robustviz.contamination import Scenario
from robustviz.estimators.gans import GAN, ScatterGAN
from robustviz.gan.history import DivergedError
from robustviz.gan.networks import INNER_BOUND, OUTPUT_BOUND
from robustviz.gan.optimisers import MOMENTUM, SQUARE_MOMENTUM, Adam
from robustviz.gan.radius import published_calibration

DATA = Scenario(d=3, n=600, offset=4.0).sample().data
GAMES = [
    (GAN, {}),
    (ScatterGAN, {"radius": "learned"}),
    (GAN, {"recipe": "published", "radius": "learned"}),
]


@pytest.mark.parametrize(("kind", "parameters"), GAMES)
def test_stepping_and_watching_give_the_numbers_of_fit(kind, parameters):
    gan = kind(random_state=3, steps=30, **parameters)
    trainer = gan.trainer(DATA)
    while not trainer.done:
        trainer.advance(7)
        trainer.snapshot(), trainer.judge(DATA)
    np.testing.assert_array_equal(trainer.estimate().location, gan.fit(DATA).location_)
    np.testing.assert_array_equal(gan.trace_.locations[-1], gan.location_)


def test_a_seed_gives_one_result_while_others_train():
    def location(seed):
        return GAN(random_state=seed, steps=40).fit(DATA).location_

    alone, state = [location(seed) for seed in range(3)], torch.get_rng_state()
    with ThreadPoolExecutor(3) as pool:
        np.testing.assert_array_equal(list(pool.map(location, range(3))), alone)
    assert not np.array_equal(alone[0], alone[1])
    assert torch.equal(state, torch.get_rng_state())


def test_a_fit_does_not_depend_on_the_callers_torch_mode():
    usual = GAN(random_state=0, steps=10).fit(DATA).location_
    with torch.inference_mode():
        np.testing.assert_array_equal(GAN(random_state=0, steps=10).fit(DATA).location_, usual)


@pytest.mark.parametrize("recipe", ["fast", "published"])
def test_the_pulls_point_uphill_on_the_discriminator(recipe):
    trainer = GAN(random_state=0, recipe=recipe).trainer(DATA * 1000)
    trainer.advance(10)
    seen = trainer.snapshot()
    np.testing.assert_allclose(trainer.judge(seen.fakes), seen.fake_logits, atol=1e-3)
    assert np.mean(trainer.judge(seen.fakes + 0.01 * seen.pulls) > seen.fake_logits) > 0.9


def test_t4_stays_inside_its_class():
    trainer = ScatterGAN(random_state=0, discriminator="T4", steps=150).trainer(DATA)
    trainer.advance(150)
    first, inner, output = (matrix.detach() for matrix in trainer.discriminator.weights)
    assert first.norm(dim=1).max() <= 1 + 1e-5
    assert inner.abs().sum(dim=1).max() <= INNER_BOUND + 1e-4
    assert output.abs().sum() <= OUTPUT_BOUND + 1e-4


def test_adam_agrees_with_torch():
    ours, theirs = torch.zeros(3), torch.zeros(3, requires_grad=True)
    adam = Adam([ours])
    peer = torch.optim.Adam([theirs], 0.1, (MOMENTUM, SQUARE_MOMENTUM), maximize=True)
    for gradient in torch.tensor(DATA[:20], dtype=torch.float32):
        theirs.grad = gradient
        adam.step([gradient], 0.1), peer.step()
    torch.testing.assert_close(ours, theirs)


@pytest.mark.parametrize("dof", [1, 4, np.inf])
def test_the_published_calibration_recovers_a_scale(dof):
    rng = np.random.default_rng(0)
    draws = rng.standard_normal(50_000) if np.isinf(dof) else rng.standard_t(dof, 50_000)
    assert published_calibration(draws / 3, dof) == pytest.approx(3, rel=0.02)


def test_a_diverged_game_is_an_error_and_not_an_estimate():
    data = Scenario(d=20, distance=1e5).sample().data
    with pytest.raises(DivergedError, match="diverged at step"):
        GAN(random_state=0, recipe="published").fit(data)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize(("kind", "parameters"), GAMES)
def test_cuda_agrees_with_the_cpu(kind, parameters):
    cpu, cuda = (kind(random_state=0, device=on, **parameters).fit(DATA) for on in ("cpu", "cuda"))
    np.testing.assert_allclose(cuda.location_, cpu.location_, atol=0.03)


def test_the_catalogue_and_the_page_do_not_load_torch():
    script = """
import sys
from streamlit.testing.v1 import AppTest
import robustviz.estimators.catalogue
app = AppTest.from_file(sys.argv[1], default_timeout=120).switch_page("pages/gan.py").run()
assert not app.exception and app.button and "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, Path(__file__).parents[2] / "app.py"], check=True)
