"""Which game is played: the model, the score, the discriminator and the recipe."""

import math
from dataclasses import dataclass
from numbers import Integral

from robustviz.gan.scores import Score, ScoreName, score_named

RECIPES = ("fast", "published")
SHAPES = ("auto", "spherical", "diagonal", "full")
RADII = ("known", "learned")
CLASSES = ("T1", "T2", "T3", "T4")
DISCRIMINATORS = ("auto", "fast", "linear", "quadratic", "network", *CLASSES)
ACTIVATIONS = ("sigmoid", "relu", "leaky-relu")


@dataclass(frozen=True)
class Game:
    """The model is X = θ + ξ·U·A, with U uniform on the unit sphere and ξ ≥ 0 the radius.

    The estimators in `robustviz.estimators.gans` describe each field.
    """

    scoring_rule: ScoreName = "js"
    recipe: str = "fast"
    discriminator: str = "auto"
    hidden: tuple[int, ...] | None = None
    activation: str | None = None
    shape: str = "auto"
    radius: str = "known"
    dof: float = math.inf
    sigma: float | None = None
    assume_centered: bool = False
    steps: int | None = None
    epochs: int | None = None
    for_scatter: bool = False
    """Whether the scatter is what is wanted; the papers then train differently."""

    def __post_init__(self) -> None:
        score_named(self.scoring_rule)
        for name, options in [
            ("recipe", RECIPES),
            ("shape", SHAPES),
            ("radius", RADII),
            ("discriminator", DISCRIMINATORS),
            ("activation", (None, *ACTIVATIONS)),
        ]:
            if getattr(self, name) not in options:
                raise ValueError(f"{name} must be one of {options}; got {getattr(self, name)!r}.")
        if not self.dof >= 0.5:
            raise ValueError(f"dof must be at least 0.5; got {self.dof!r}.")
        if self.discriminator == "fast" and self.recipe != "fast":
            raise ValueError('discriminator="fast" needs recipe="fast".')
        for name in ("steps", "epochs"):
            if (count := getattr(self, name)) is not None and not _is_count(count):
                raise ValueError(f"{name} takes a whole number above 0; got {count!r}.")
        widths = () if self.hidden is None else self.hidden
        if not (isinstance(widths, tuple | list) and all(map(_is_count, widths))):
            raise ValueError(f"hidden takes widths such as (200, 100); got {self.hidden!r}.")

    @property
    def score(self) -> Score:
        return score_named(self.scoring_rule)

    @property
    def learns_radius(self) -> bool:
        return self.radius == "learned"

    @property
    def discriminator_kind(self) -> str:
        """`discriminator`, with "auto" settled."""
        if self.discriminator != "auto":
            return self.discriminator
        if not self.score.robust:
            # KL gives maximum likelihood once the class holds the model's log density ratios.
            return "quadratic" if self.for_scatter or self.shape == "full" else "linear"
        layered = self.activation or (self.hidden is not None and len(self.hidden) != 1)
        return "fast" if self.recipe == "fast" and not layered else "network"


def _is_count(value: object) -> bool:
    return isinstance(value, Integral) and int(value) > 0
