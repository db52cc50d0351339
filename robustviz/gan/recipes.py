"""How long and how hard each player trains, under the fast recipe and as published."""

import math
from dataclasses import dataclass, replace

from robustviz.gan.game import CLASSES, Game
from robustviz.gan.scores import ZeroOneRule

BATCH = 500
# The fast recipe's steps. More of them average out more of the game's own noise, which stops
# mattering once it is below the sampling error; so few rows need few steps.
STEPS_PER_ROOT_ROW = 7
FEWEST_STEPS = 40
# The most steps, and the share of them in which the generator must arrive; the rest are averaged.
# A learned radius takes as long as a diagonal shape.
LENGTHS = {"spherical": (320, 3 / 8), "diagonal": (500, 2 / 5), "full": (800, 1 / 2)}
# Higher rates arrive sooner and leave more noise for the average to remove. T1 to T4 need large
# weights before they tell outliers apart, so they get a higher one.
DISCRIMINATOR_RATE, CLASS_RATE, GENERATOR_RATE = 0.01, 0.04, 0.2
BATCHES_PER_EPOCH = 100  # batches grow past 50,000 rows, so that the average sees every row
KL_BATCH = 5_000  # KL gives far rows their full weight, so small batches are very noisy
# TV's sigmoid saturates unless generated rows pay for large logits; more blurs the forecast.
TV_PENALTY = 0.2
AVERAGED_EPOCHS = 25


@dataclass(frozen=True)
class Schedule:
    """One step is `discriminator_turns` updates of one player, then the other's turns."""

    steps: int
    batch: int
    discriminator_rate: float
    generator_rate: float
    discriminator_turns: int = 1
    generator_turns: int = 1
    simultaneous: bool = False
    """Whether the generator learns from the rows that the discriminator has just judged."""
    minimax: bool = False
    """Whether the generator lowers the objective itself, or raises its rows' reward as real."""
    logit_penalty: float = 0.0
    warm_up: int = 0
    """Steps in which only the discriminator learns."""
    average_from: int = 0
    average_every: int = 1
    slow_at: tuple[int, ...] = ()
    slow_by: float = 1.0

    def generator_rate_at(self, step: int) -> float:
        return self.generator_rate * self.slow_by ** sum(step >= at for at in self.slow_at)

    def averages(self, step: int) -> bool:
        return step >= self.average_from and (self.steps - 1 - step) % self.average_every == 0


def schedule_for(game: Game, shape: str, n: int) -> Schedule:
    schedule = _fast(game, shape, n) if game.recipe == "fast" else _published(game, n)
    # Raising the reward as real would turn KL into the reverse KL, which is another estimator.
    return schedule if game.score.robust else replace(schedule, minimax=True)


def _fast(game: Game, shape: str, n: int) -> Schedule:
    batch = max(BATCH if game.score.robust else KL_BATCH, n // BATCHES_PER_EPOCH)
    most, search = LENGTHS["diagonal" if shape == "spherical" and game.learns_radius else shape]
    usual = min(max(round(STEPS_PER_ROOT_ROW * math.sqrt(n)), FEWEST_STEPS), most)
    steps = game.steps or (game.epochs * math.ceil(n / batch) if game.epochs else usual)
    return Schedule(
        steps,
        batch,
        discriminator_rate=CLASS_RATE if game.discriminator in CLASSES else DISCRIMINATOR_RATE,
        generator_rate=GENERATOR_RATE,
        simultaneous=True,
        logit_penalty=TV_PENALTY if isinstance(game.score, ZeroOneRule) else 0.0,
        warm_up=steps // 20,
        average_from=int(steps * search),
        slow_at=(int(steps * search),),
        slow_by=0.5,
    )


def _published(game: Game, n: int) -> Schedule:
    """The settings of the code released with the two papers."""
    if game.for_scatter:
        epochs = 450
        rates, turns = ((0.05, 0.025), (5, 1)) if game.learns_radius else ((0.025, 0.1), (12, 3))
    else:
        epochs = 150
        rates, turns = ((0.1, 0.025), (1, 2)) if game.learns_radius else ((0.2, 0.02), (5, 1))
    steps = game.steps or math.ceil((game.epochs or epochs) * math.ceil(n / BATCH) / turns[0])
    # A shorter or longer run keeps the published proportions.
    epoch = steps / epochs
    return Schedule(
        steps,
        BATCH,
        *rates,
        *turns,
        minimax=game.for_scatter,
        average_from=int(steps - AVERAGED_EPOCHS * epoch),
        average_every=math.ceil(epoch),
        slow_at=(math.ceil(200 * epoch), math.ceil(400 * epoch)),
        slow_by=0.2,
    )
