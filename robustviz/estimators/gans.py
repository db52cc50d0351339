"""The GAN estimators of Zhu's talk. torch is loaded by the first `fit`, not by this import."""

import math
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state

from robustviz.estimators.base import Entry, Estimator, Seed, checked_sigma, too_few_rows
from robustviz.gan.game import Game
from robustviz.gan.history import History
from robustviz.gan.scores import ScoreName
from robustviz.gan.start import NoSpreadError
from robustviz.records import Matrix

if TYPE_CHECKING:
    from robustviz.gan.trainer import Trainer

MOST_COLUMNS = 2_000  # a step on a full shape multiplies d × d matrices


class GAN(Estimator):
    """Fits X = θ + ξ·U·A so that no discriminator can tell its rows from the data's.

    After `fit`: `location_`, and `trace_`, which holds the start and the path from it.

    Parameters
    ----------
    scoring_rule : "js", "tv", "kl", "quadratic", "boosting", or (a, b) for the beta family
    recipe : "fast", or "published" for plain networks and SGD
    discriminator : "auto" (the recipe's own), "fast", "linear" or "quadratic" (no hidden layer),
        "network", or one of the classes "T1" to "T4"
    hidden : the widths of the hidden layers, such as (200, 100); the recipe's if left out
    activation : "sigmoid", "relu" or "leaky-relu" in every hidden layer of a network
    shape : what A may be: "spherical", "diagonal", "full", or "auto" for the simplest that fits
    radius : "known" (that of the law `dof`) or "learned"
    dof : the Student law of the clean rows; Gaussian if left out. With a learned radius it only
        says how the scale is split between ξ and A.
    sigma : the known scale of spherical data. The published recipe takes it as the unit in which
        its learning rates are meant, whatever the shape.
    assume_centered : whether θ is known to be 0
    steps, epochs : the length of the run, in generator updates or in passes over the data
    device : where torch trains, such as "cuda"
    """

    _for_scatter: ClassVar[bool] = False

    def __init__(
        self,
        scoring_rule: ScoreName = "js",
        recipe: str = "fast",
        discriminator: str = "auto",
        hidden: tuple[int, ...] | None = None,
        activation: str | None = None,
        shape: str = "auto",
        radius: str = "known",
        dof: float | None = None,
        sigma: float | None = None,
        assume_centered: bool = False,
        steps: int | None = None,
        epochs: int | None = None,
        device: str = "cpu",
        random_state: Seed = None,
    ) -> None:
        self.scoring_rule, self.recipe = scoring_rule, recipe
        self.discriminator, self.hidden, self.activation = discriminator, hidden, activation
        self.shape, self.radius, self.dof, self.sigma = shape, radius, dof, sigma
        self.assume_centered, self.steps, self.epochs = assume_centered, steps, epochs
        self.device, self.random_state = device, random_state

    def declines(self, n: int, d: int) -> str | None:
        return f"takes at most {MOST_COLUMNS:,} columns" if d > MOST_COLUMNS else None

    def game(self) -> Game:
        settings: dict[str, Any] = self.get_params()
        del settings["device"], settings["random_state"]
        settings["dof"] = math.inf if self.dof is None else self.dof
        settings["sigma"] = checked_sigma(self.sigma)
        if self._for_scatter and self.shape == "auto":
            settings["shape"] = "full"
        return Game(**settings, for_scatter=self._for_scatter)

    def trainer(self, data: Matrix) -> "Trainer":
        """The game that `fit` plays, at its first step."""
        from robustviz.gan.trainer import Trainer

        seed = check_random_state(self.random_state).randint(2**31)
        return Trainer(data, self.game(), np.random.default_rng(seed), self.device)

    def _fit(self, data: Matrix) -> None:
        try:
            trainer = self.trainer(data)
        except NoSpreadError as point_mass:
            estimate = point_mass.estimate
            self.trace_ = History.at_rest(estimate)
        else:
            trainer.advance(trainer.schedule.steps)
            estimate, self.trace_ = trainer.estimate(), trainer.history()
        self.location_ = estimate.location
        if self._for_scatter:
            self.covariance_ = estimate.scatter


class ScatterGAN(GAN):
    """As `GAN`, and `covariance_` is the scatter AᵀA. Here the shape "auto" means "full"."""

    _for_scatter = True

    def declines(self, n: int, d: int) -> str | None:
        full = self.shape in ("auto", "full")
        return (too_few_rows(n, d) if full else None) or super().declines(n, d)


LOCATION_PAPER = "Gao, Liu, Yao and Zhu (2018), Robust Estimation and Generative Adversarial Nets"
SCATTER_PAPER = (
    "Gao, Yao and Zhu (2019), Generative Adversarial Nets for Robust Scatter Estimation: "
    "A Proper Scoring Rule Perspective"
)
FAST_RECIPE = (
    "The default recipe plays the paper's game with its own start, discriminator, optimiser and "
    "radial generator, and damps the outliers' pull; the theorem does not cover it."
)
RATE = "Squared error O(d/n + ε²) at the game's global optimum, which training may miss."
COST = "O(nd² + d³); about a quarter of the time where the rows are spherical"

ENTRIES = (
    Entry(
        "js-gan",
        "JS-GAN",
        GAN,
        "location",
        assumes="Gaussian rows",
        guarantee=RATE,
        cost=COST,
        reference=LOCATION_PAPER,
        departures=FAST_RECIPE,
    ),
    Entry(
        "tv-gan",
        "TV-GAN",
        GAN,
        "location",
        assumes="Gaussian rows",
        guarantee=RATE,
        cost=COST,
        reference=LOCATION_PAPER,
        departures=f"{FAST_RECIPE} A penalty on large logits keeps the sigmoid from saturating.",
        preset={"scoring_rule": "tv"},
    ),
    Entry(
        "kl-gan",
        "KL-GAN",
        GAN,
        "location",
        assumes="No outliers",
        guarantee="None: it lands on the maximum-likelihood estimate, the sample mean.",
        cost="O(nd²)",
        reference=LOCATION_PAPER,
        departures="The discriminator is linear, which is the model's own log density ratio.",
        robust=False,
        preset={"scoring_rule": "kl"},
    ),
    Entry(
        "js-gan-elliptical",
        "JS-GAN, elliptical",
        GAN,
        "location",
        assumes="Elliptical rows with any tail",
        guarantee=RATE,
        cost=COST,
        reference=LOCATION_PAPER,
        departures=FAST_RECIPE,
        preset={"radius": "learned"},
    ),
    Entry(
        "gan-scatter",
        "Scatter GAN",
        ScatterGAN,
        "scatter",
        assumes="Gaussian rows, or Student rows with a known dof",
        guarantee=RATE,
        cost="O(nd² + d³)",
        reference=SCATTER_PAPER,
        departures=FAST_RECIPE,
    ),
    Entry(
        "gan-scatter-elliptical",
        "Scatter GAN, elliptical",
        ScatterGAN,
        "scatter",
        assumes="Elliptical rows with any tail; dof only fixes the scale",
        guarantee=RATE,
        cost="O(nd² + d³)",
        reference=SCATTER_PAPER,
        departures=f"{FAST_RECIPE} The scale is calibrated on the radius's lower quartile.",
        preset={"radius": "learned"},
    ),
)
