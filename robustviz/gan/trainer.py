"""One trainer for every game. A fit is `advance` until `done`, in any number of pieces."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from robustviz.gan.fast_discriminator import FastDiscriminator
from robustviz.gan.fast_generator import FastGenerator
from robustviz.gan.game import Game
from robustviz.gan.history import DivergedError, Estimate, History, Snapshot
from robustviz.gan.networks import (
    Discriminator,
    LogDensityRatio,
    Network,
    class_layers,
    plain_layers,
)
from robustviz.gan.noise import Noise, to_array
from robustviz.gan.optimisers import Adam, Ascent
from robustviz.gan.plain_generator import PlainGenerator, published_root
from robustviz.gan.recipes import schedule_for
from robustviz.gan.start import START_ROWS, find_start
from robustviz.moments import blocks
from robustviz.records import Matrix, Vector

CHECKPOINTS = 50


@contextmanager
def small_tensors() -> Iterator[None]:
    """One thread: batches are too small to share out, and sums then have one order."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.inference_mode(False), torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(threads)


class Trainer:
    @small_tensors()
    def __init__(
        self, data: Matrix, game: Game, rng: np.random.Generator, device: str = "cpu"
    ) -> None:
        self.game, self.step, self._score = game, 0, game.score
        self._start = find_start(data, game, rng)
        self.schedule = schedule_for(game, self._start.shape, len(data))
        self._noise = Noise(rng, _available(device))
        self._rows = self._standardise(data)
        self._unseen = self._noise.permutation(0)
        self.generator = self._new_generator(rng)
        self.discriminator = self._new_discriminator()
        self._optimiser = (Adam if game.recipe == "fast" else Ascent)(self.discriminator.weights)
        self._real_batch = min(self.schedule.batch, len(data))
        self._logits = self._rows.new_zeros(self._real_batch + 1)
        self._first = self.estimate()
        self._checkpoints = [(0, self._first.location, 0.0)]

    def _standardise(self, data: Matrix) -> Tensor:
        rows = torch.empty(len(data), len(self._start.axes), dtype=torch.float32)
        for block in blocks(*data.shape):
            rows[block] = torch.from_numpy(self._start.standardise(data[block]))
        return rows.to(self._noise.device)

    def _new_generator(self, rng: np.random.Generator) -> FastGenerator | PlainGenerator:
        start, game, batch, noise = self._start, self.game, self.schedule.batch, self._noise
        if game.recipe == "fast":
            return FastGenerator(self._rows, start.shape, game, batch, noise)
        some = to_array(self._rows[noise.permutation(len(self._rows))[:START_ROWS]])
        root = noise.tensor(published_root(some, game, rng))
        return PlainGenerator(root, start.shape, game, batch, noise)

    def _new_discriminator(self) -> Discriminator:
        kind, d = self.game.discriminator_kind, self._rows.shape[1]
        if kind == "fast" and isinstance(self.generator, FastGenerator):
            return FastDiscriminator(self._rows, self.generator, self.game, self._noise)
        if kind in ("linear", "quadratic"):
            return LogDensityRatio(d, kind == "quadratic", self._noise)
        if kind == "network":
            return Network(d, plain_layers(self.game, d), self._noise)
        return Network(d, class_layers(kind, self.game.hidden), self._noise)

    @property
    def done(self) -> bool:
        return self.step >= self.schedule.steps

    @property
    def objective(self) -> float:
        """The discriminator's lower bound on the divergence, on the latest batch."""
        return self._score.lower_bound(*np.split(to_array(self._logits), [self._real_batch]))

    @small_tensors()
    def advance(self, steps: int) -> None:
        """Play `steps` more steps, or as many as are left."""
        schedule = self.schedule
        between_checkpoints = max(1, schedule.steps // CHECKPOINTS)
        for _ in range(min(steps, schedule.steps - self.step)):
            self._logits = self._play()
            if not self.generator.is_sound():
                raise DivergedError(self.step)
            if schedule.averages(self.step):
                self.generator.remember()
            self.step += 1
            if self.done or self.step % between_checkpoints == 0:
                location = self._start.restore(self.generator.estimate().location)
                self._checkpoints.append((self.step, location, self.objective))

    def _play(self) -> Tensor:
        """One step. Returns the logits of the last batch: real rows, then generated ones."""
        schedule = self.schedule
        rate = schedule.generator_rate_at(self.step)
        for _ in range(schedule.discriminator_turns):
            logits = self._discriminate(rate)
        for _ in range(0 if schedule.simultaneous else schedule.generator_turns):
            fakes = self.generator.draw()
            self.generator.step(fakes, self._pulls(fakes)[1], rate)
        return logits

    def _discriminate(self, generator_rate: float) -> Tensor:
        """Update the discriminator and, in a simultaneous game, the generator with it."""
        schedule, reals = self.schedule, self._real_batch
        warming_up = self.step < schedule.warm_up
        generating = schedule.simultaneous and not warming_up
        with torch.no_grad():
            fakes = self.generator.draw()
            seen = torch.cat([self.generator.view(self._next_batch()), fakes])
        logits = self.discriminator(seen.requires_grad_(generating))
        slopes, eagerness = self._slopes(logits.detach())
        sources = [*self.discriminator.weights, *([seen] if generating else [])]
        gradients = list(torch.autograd.grad(logits @ slopes, sources))
        if generating:
            # Rows are judged one by one, so the same backward pass holds each row's pull.
            pulls = gradients.pop()[reals:].mul_((eagerness / slopes[reals:])[:, None])
            self.generator.step(fakes, pulls, generator_rate)
        self.discriminator.regularise(gradients, warming_up)
        self._optimiser.step(gradients, schedule.discriminator_rate)
        self.discriminator.constrain()
        return logits.detach()

    def _next_batch(self) -> Tensor:
        """Rows in a new order every epoch, so that each counts equally in the average."""
        size = self._real_batch
        if self._unseen.numel() < size:
            self._unseen = torch.cat([self._unseen, self._noise.permutation(len(self._rows))])
        batch, self._unseen = self._unseen[:size], self._unseen[size:]
        return self._rows.index_select(0, batch)

    def _slopes(self, logits: Tensor) -> tuple[Tensor, Tensor]:
        """The slope of the objective in each logit, and of the generator's reward in its own."""
        schedule, reals = self.schedule, self._real_batch
        as_real, as_generated = self._score.slopes(logits)
        cost = as_generated[reals:]
        if schedule.logit_penalty:
            cost = cost.add(logits[reals:], alpha=schedule.logit_penalty)
        cost = cost.where(cost.abs() > 1e-9, 1e-9)  # the pulls are divided by it
        slopes = torch.cat([as_real[:reals] / reals, cost / -schedule.batch])
        return slopes, (as_generated if schedule.minimax else as_real)[reals:] / schedule.batch

    def _pulls(self, fakes: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of generated rows, and the gradient of the generator's reward in each."""
        seen = fakes.detach().requires_grad_()
        logits = self.discriminator(seen)
        as_real, as_generated = self._score.slopes(logits.detach())
        eagerness = (as_generated if self.schedule.minimax else as_real) / len(seen)
        return logits.detach(), torch.autograd.grad(logits @ eagerness, seen)[0]

    @small_tensors()
    def estimate(self) -> Estimate:
        """The generator's location and scatter; late in the run, their average so far."""
        inner, axes = self.generator.estimate(), self._start.axes
        scatter = axes.T @ inner.scatter @ axes
        return Estimate(self._start.restore(inner.location), (scatter + scatter.T) / 2)

    def history(self) -> History:
        steps, locations, objectives = map(np.array, zip(*self._checkpoints, strict=True))
        return History(self._first, self._start.shape, steps, locations, objectives)

    @small_tensors()
    def judge(self, data: Matrix) -> Vector:
        """The discriminator's logit for rows in the data's coordinates."""
        with torch.no_grad():
            return to_array(self.discriminator(self.generator.view(self._standardise(data))))

    @small_tensors()
    def snapshot(self) -> Snapshot:
        """The state of play. Taking one draws no noise, so it does not change the run."""
        seen = self.generator.showcase()
        logits, pulls = self._pulls(seen)
        fakes, pulled = (
            self._start.restore(to_array(self.generator.unview(rows)))
            for rows in (seen, seen + pulls * len(seen))
        )
        return Snapshot(self.step, self.estimate(), fakes, to_array(logits), pulled - fakes)


def _available(device: str) -> torch.device:
    try:
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError) as error:  # a build without CUDA asserts
        raise ValueError(f"device={device!r} is not available: {error}") from error
    return torch.device(device)
