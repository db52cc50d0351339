"""What a cluster exposes, and what a scan survives."""

import os
import sys
from http.client import HTTPConnection

import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client
from joblib import Parallel, delayed

import robustviz as rv
from benchmarks.measure import MB, run_process
from robustviz.cli.cluster import KEPT_MEMORY, ClusterError, connected, local_cluster

COMMAND = [sys.executable, "-c", "from robustviz.cli import app; app()"]


def ports(*processes):
    sockets = [each for process in processes for each in process.net_connections()]
    return {each.laddr for each in sockets if each.status == psutil.CONN_LISTEN}


def test_a_local_cluster_is_closed_to_others():
    before = ports(psutil.Process())
    with local_cluster(2) as client:
        workers = [psutil.Process(pid) for pid in client.run(os.getpid).values()]
        assert {port.ip for port in ports(psutil.Process(), *workers) - before} == {"127.0.0.1"}
        peers = {each.raddr.ip for one in workers for each in one.net_connections() if each.raddr}
        assert peers == {"127.0.0.1"}

        pages = client.run(lambda dask_worker: dask_worker.http_server.port).values()
        for port in (client.cluster.scheduler.http_server.port, *pages):
            for page in ("/status", "/info/main/workers.html", "/json/counts.json", "/metrics"):
                browser = HTTPConnection("127.0.0.1", port)
                browser.request("GET", page)
                assert browser.getresponse().status == 404
                browser.close()

        keyless = f"tcp://127.0.0.1:{client.cluster.scheduler.port}"
        with pytest.raises(OSError):
            Client(keyless, timeout=1)
    assert not any(worker.is_running() for worker in workers)
    assert ports(psutil.Process()) <= before


def test_joblib_shares_the_scan_s_connection(cluster, parcels):
    frame = parcels(400)
    with connected(cluster.scheduler_address) as client:
        assert rv.scan(dd.from_pandas(frame, npartitions=2)).summary == rv.scan(frame).summary
        used = Parallel()(delayed(os.getpid)() for _ in range(8))
        assert set(used) <= set(client.run(os.getpid).values())


def test_a_scan_outlives_killed_workers(cluster, parcels, tmp_path):
    frame = parcels(3000)

    def read(k):
        """Whichever worker reads a partition for the 3rd time, or while writing, is killed."""
        with (tmp_path / f"reads-{k}").open("ab") as reads:
            reads.write(b".")
            turn = reads.tell()
        if (k, turn) == (1, 3) or (k == 2 and any(tmp_path.glob("kill-while-writing"))):
            (tmp_path / "kill-while-writing").unlink(missing_ok=True)
            (tmp_path / f"killed-{os.getpid()}").touch()
            psutil.Process().kill()
        return frame[750 * k : 750 * (k + 1)]

    with Client(cluster) as client:
        client.wait_for_workers(2)
        marked = rv.scan(dd.from_map(read, range(4), meta=frame[:0])).to_frame()
        (tmp_path / "kill-while-writing").touch()
        marked.to_parquet(tmp_path / "marked", write_index=False)
    assert len(list(tmp_path.glob("killed-*"))) == 2
    expected = rv.scan(frame).to_frame()
    found = pd.read_parquet(tmp_path / "marked")
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1e-3)


@pytest.mark.release
def test_a_task_that_kills_every_worker_is_explained(cluster):
    with (
        pytest.raises(ClusterError, match="memory"),
        connected(cluster.scheduler_address) as client,
    ):
        client.submit(lambda: psutil.Process().kill()).result()


@pytest.mark.release
def test_a_table_larger_than_the_memory_of_both_workers(start_cluster, tmp_path, monkeypatch):
    for name in KEPT_MEMORY:  # an earlier local cluster leaves them in the environment
        monkeypatch.delenv(name, raising=False)
    limit, files, rows, columns = 470e6, 60, 100_000, 20
    size = 8 * files * rows * columns
    assert size > 2 * limit
    (tmp_path / "in").mkdir()
    for k in range(files):
        values = np.random.default_rng(k).normal(50, 5, (rows, columns))
        values[k, k % columns] *= 10
        frame = pd.DataFrame(values).add_prefix("x")
        frame.to_parquet(tmp_path / f"in/{k}.parquet", use_dictionary=False)

    with start_cluster(memory_limit=int(limit)) as cluster:
        started = {name: nanny.pid for name, nanny in cluster.workers.items()}
        options = ["--out", str(tmp_path / "out"), "--scheduler", cluster.scheduler_address]
        _, gathered = run_process([*COMMAND, "scan", str(tmp_path / "in"), *options])
        assert {name: nanny.pid for name, nanny in cluster.workers.items()} == started
    assert gathered * MB < size * 2 / 3
    verdicts = pd.read_parquet(tmp_path / "out", columns=["verdict"]).verdict
    found = set(np.flatnonzero(verdicts != "ok"))
    assert len(verdicts) == files * rows
    assert found >= {k * rows + k for k in range(files)}
    whole = pd.concat(pd.read_parquet(tmp_path / f"in/{k}.parquet") for k in range(files))
    expected = set(rv.scan(whole).outliers)
    assert len(found & expected) > len(found | expected) / 2  # the two fit different samples
