"""Matches that each make one point of Zhu's talk. tests/gan checks that each of them does."""

from dataclasses import dataclass
from typing import Any

from robustviz.contamination import Scenario
from robustviz.gan.game import CLASSES
from robustviz.studies.gan_match import Contender, Match


@dataclass(frozen=True)
class Experiment:
    title: str
    what_to_see: str
    match: Match


def _contenders(shared: dict[str, Any], own: dict[str, dict[str, Any]]) -> tuple[Contender, ...]:
    return tuple(Contender(label, shared | parameters) for label, parameters in own.items())


_KL, _JS, _TV = ({"scoring_rule": rule} for rule in ("kl", "js", "tv"))
_PUBLISHED = {"recipe": "published"}

EXPERIMENTS = {
    "divergences": Experiment(
        "KL, JS or TV",
        "KL must explain every row, so its ellipse stretches over the outliers and its centre "
        "lands on the sample mean. JS and TV pay only a bounded price for giving the outliers up, "
        "and settle on the clean cloud.",
        Match(
            Scenario(d=2, distance=6.0),
            _contenders({"shape": "full"}, {"JS": _JS, "TV": _TV, "KL": _KL}),
        ),
    ),
    "hidden-layer": Experiment(
        "Hidden layer",
        "With no hidden layer the discriminator can only compare means, so even JS ends on the "
        "sample mean. One hidden layer can fence the outliers off, and the generator finds the "
        "clean centre.",
        Match(
            Scenario(d=2, distance=6.0),
            _contenders(
                {"sigma": 1.0},
                {
                    "No layer": {"discriminator": "linear"},
                    "One layer": {"discriminator": "network"},
                },
            ),
        ),
    ),
    "classes": Experiment(
        "T1 to T4",
        "T1 is blind to the spread of centred rows and stays at its start, while T2's unbounded "
        "ReLUs let distant outliers inflate the ellipse. T3 adds biases and T4 a sigmoid layer, "
        "and both shrink towards the true scatter.",
        Match(
            Scenario(d=2, n=5000, eps=0.3, outliers="scattered", distance=50.0),
            _contenders(
                {"assume_centered": True, "steps": 800},
                {name: {"discriminator": name} for name in CLASSES},
            ),
            for_scatter=True,
        ),
    ),
    "far-outliers": Experiment(
        "Far outliers",
        "Trained as published, a TV discriminator with no hidden layer locks onto the far outliers "
        "and saturates, so the estimate stalls near its start (the talk reports an error of 2.77). "
        "With a hidden layer it creeps in, while JS and the fast TV arrive sooner and end closer.",
        Match(
            Scenario(d=100, n=5000, distance=50.0),
            _contenders(
                {"sigma": 1.0},
                {
                    "TV, no layer": _PUBLISHED | _TV | {"discriminator": "linear"},
                    "TV, one layer": _PUBLISHED | _TV,
                    "JS, one layer": _PUBLISHED,
                    "Fast TV": _TV,
                },
            ),
        ),
    ),
    "heavy-tails": Experiment(
        "Cauchy data",
        "A Gaussian generator cannot make Cauchy's long tail, so the discriminator always wins and "
        "its objective stays high. The elliptical generator learns the radius as well, and ends "
        "about twice as close, beside the oracle.",
        Match(
            Scenario(d=20, n=20_000, law="cauchy", outliers="cauchy", distance=7.0),
            _contenders({"steps": 500}, {"Gaussian": {}, "Elliptical": {"radius": "learned"}}),
        ),
    ),
    "near-outliers": Experiment(
        "Near outliers",
        "Outliers this close look like clean rows, so both GANs, the filter and the mean all end "
        "far above the oracle. This is the ε term of the rate, which more rows do not shrink.",
        Match(Scenario(d=2, n=20_000, distance=1.0), _contenders({}, {"JS": _JS, "TV": _TV})),
    ),
}
