import numpy as np
import pandas as pd
import pytest

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="session")
def start_cluster():
    """Two worker processes on loopback."""

    def start(**options):
        return distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            **options,
        )

    return start


@pytest.fixture(scope="module")
def cluster(start_cluster):
    with start_cluster() as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster) as client:
        yield client


@pytest.fixture(scope="session")
def parcels():
    """Makes a table with a group, slips, gaps, faulty cells, an ID and text."""

    def make(rows=6000, seed=0):
        rng = np.random.default_rng(seed)
        length, is_crate = rng.normal(50, 5, rows), rng.random(rows) < 0.12
        frame = pd.DataFrame(
            {
                "id": np.arange(rows) + 7000,
                "length": length,
                "width": 0.6 * length + rng.normal(0, 1, rows) + 14 * is_crate,
                "weight": rng.lognormal(2, 0.4, rows),
                "items": rng.poisson(30, rows),
                "declared": (2 * length + rng.normal(0, 3, rows)).round(1).astype(str),
                "kind": np.where(is_crate, "crate", "box"),
                "depot": rng.choice(["north", "south", "west"], rows),
                "remark": [f"parcel no. {row}" for row in range(rows)],
            }
        )
        frame.loc[rng.random(rows) < 0.03, "weight"] = np.nan
        frame.loc[rng.choice(rows, rows // 200), "length"] *= 10
        frame.loc[[5, rows - 5], "declared"] = ["ask Ann", "lost"]
        frame.loc[rows // 2, "weight"], frame.loc[rows // 3, "width"] = -999, np.inf
        frame.loc[[11, rows - 11], "depot"] = ["moon", None]
        return frame

    return make
