"""Simulated genotypes whose allele frequencies drift across Europe. No real person is in them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from robustviz.filtering.principal import principal_axes
from robustviz.records import Matrix

# Rough longitude and latitude of the middle, and the number of people drawn from there.
COUNTRIES = {
    "Portugal": (-8.2, 39.6, 70),
    "Spain": (-3.2, 40.2, 120),
    "France": (2.4, 46.8, 130),
    "Ireland": (-8.0, 53.2, 60),
    "Britain": (-1.8, 53.0, 120),
    "Germany": (10.2, 51.0, 130),
    "Switzerland": (8.2, 46.8, 60),
    "Italy": (12.8, 42.5, 130),
    "Greece": (22.5, 39.0, 60),
    "Serbia": (20.8, 44.0, 50),
    "Hungary": (19.3, 47.2, 50),
    "Romania": (25.5, 45.8, 50),
    "Poland": (19.4, 52.0, 90),
    "Ukraine": (31.0, 49.5, 60),
    "Latvia": (24.8, 56.8, 40),
    "Norway": (8.8, 60.5, 50),
    "Sweden": (15.5, 59.0, 60),
    "Finland": (25.5, 62.0, 50),
}
MARKERS = 1500
COMPONENTS = 20  # as in the published table
KM_PER_DEGREE, HOME_RANGE_KM = 111, 110
# Frequencies drift as random waves over the map. Shorter waves bend the recovered map, and a
# smaller drift (in log-odds) blurs it.
WAVE_KM, DRIFT = 2500, 0.9


@dataclass(frozen=True)
class People:
    components: Matrix
    """The leading principal components of their genotypes."""
    countries: NDArray[np.str_]
    homes: Matrix
    """Kilometres east and north."""


def simulate_people(seed: int = 0) -> People:
    rng = np.random.default_rng(seed)
    longitude, latitude, counts = np.transpose(list(COUNTRIES.values()))
    east = (longitude - longitude.mean()) * np.cos(np.radians(latitude))
    middles = KM_PER_DEGREE * np.column_stack([east, latitude - latitude.mean()])
    country = np.repeat(np.arange(len(COUNTRIES)), counts.astype(int))
    homes = rng.normal(middles[country], HOME_RANGE_KM)

    waves = rng.normal(0, 1 / WAVE_KM, (2, MARKERS))
    phases = (homes @ waves + rng.uniform(0, 2 * np.pi, MARKERS)).astype(np.float32)
    ancestral = logit(rng.uniform(0.1, 0.9, MARKERS)).astype(np.float32)
    frequencies = expit(ancestral + DRIFT * np.sin(phases))
    genotypes = (rng.random((2, *phases.shape), np.float32) < frequencies).sum(0, np.float32)
    centred = genotypes - genotypes.mean(axis=0)
    components = centred @ principal_axes(centred, COMPONENTS)[1]
    return People(components.astype(np.float64), np.array(list(COUNTRIES))[country], homes)
