"""The comparisons that /compare opens on. Their results are stored, so they are drawn at once."""

from dataclasses import dataclass, replace

from robustviz.contamination import Scenario
from robustviz.studies.compare.attacks import AttackMatrix, AttackSearch
from robustviz.studies.compare.study import Study
from robustviz.studies.compare.sweep import Sweep


@dataclass(frozen=True)
class Preset:
    title: str
    what_to_see: str
    sweep: Sweep
    rates: tuple[str, ...] = ()
    axis: str = "auto"
    """The value "excess" takes the oracle's error off, as the first talk's plots do."""


# The truth is away from the origin, so that no estimator gains by guessing 0.
BASE = Scenario(model="huber", outliers="shift", eps=0.2, n=10_000, d=20, distance=5.0, offset=10.0)
HIDDEN = replace(BASE, model="strong", attack="hidden", eps=0.1)
RIVALS = ("mean", "coordinate-median", "filter", "js-gan")
MATRIX_RIVALS = ("sample-covariance", "mve", "dimension-halving-scatter")
MATRIX_FILTERS = ("filter-covariance-gaussian", "filter-covariance")

PRESETS = {
    "dimension": Preset(
        "Dimension",
        "Bad rows hide at the clean rows' own distance from the centre. The medians' error grows "
        "like √d, while that of the filter and the GAN does not.",
        Sweep(
            replace(HIDDEN, n=20_000, d=200),
            "d",
            ("coordinate-median", "geometric-median", "filter", "js-gan"),
        ),
        ("median",),
    ),
    "share": Preset(
        "Share ε",
        "An adversary pushes all d medians at once. Up to ε = 0.3 the filters and the GAN stay "
        "near the rates of the talks, in which d does not appear.",
        Sweep(
            replace(HIDDEN, attack="median", n=20_000),
            "eps",
            ("coordinate-median", "filter-gaussian", "filter", "js-gan"),
        ),
        ("minimax", "bounded", "moments", "gaussian", "covariance"),
    ),
    "rows": Preset(
        "Rows",
        "More rows cure noise, but not bias: the mean and the median level off, while the filter "
        "and the GAN follow the oracle down.",
        Sweep(replace(BASE, n=50_000), "n", RIVALS),
        ("minimax",),
    ),
    "distance": Preset(
        "Distance",
        "Far outliers ruin the mean and are easy for a robust estimator. Its worst case is near, "
        "where they overlap the clean rows.",
        Sweep(
            BASE, "distance", ("mean", "coordinate-median", "filter-bounded", "filter", "js-gan")
        ),
        ("minimax",),
    ),
    "tails": Preset(
        "Heavy tails",
        "The clean rows follow a Student law. As its tails grow heavier, the estimators that "
        "assume a Gaussian fall behind the elliptical GAN.",
        Sweep(
            replace(BASE, law="t"),
            "dof",
            ("coordinate-median", "filter-gaussian", "filter", "js-gan", "js-gan-elliptical"),
        ),
    ),
    "mean": Preset(
        "Li: mean",
        "The first talk's unknown mean, with its noise and its n = 10d/ε², in fewer columns than "
        "its 100 to 400. The tuned filter adds almost nothing to the oracle's error.",
        Sweep(
            replace(BASE, outliers="cube", eps=0.1, n=70_000, d=70),
            "d",
            ("mean", "geometric-median", "dimension-halving", "filter-gaussian", "filter"),
        ),
        axis="excess",
    ),
    "covariance": Preset(
        "Li: covariance",
        "The first talk's unknown covariance, with n = d/2ε² and every bad row at the centre. "
        "They shrink the covariance, and no search for far rows finds them.",
        Sweep(
            replace(BASE, outliers="point", distance=0.0, eps=0.05, d=50),
            "d",
            MATRIX_RIVALS + MATRIX_FILTERS,
            measure="whitened",
        ),
        axis="excess",
    ),
    "skewed": Preset(
        "Li: skewed",
        "The first talk's skewed covariance: one clean direction is stretched (here tenfold in "
        "variance), and the bad rows stretch another far more.",
        Sweep(
            replace(BASE, outliers="lattice", scatter="spiked", eps=0.05, d=50),
            "d",
            MATRIX_RIVALS + MATRIX_FILTERS,
            measure="whitened",
        ),
    ),
}
SEARCH = AttackSearch(BASE, "filter")
MATRIX = AttackMatrix(replace(BASE, n=2000))


def stored_studies() -> list[Study]:
    sweeps = [preset.sweep for preset in PRESETS.values()]
    return [*sweeps, SEARCH, MATRIX, replace(MATRIX, measure="operator")]
