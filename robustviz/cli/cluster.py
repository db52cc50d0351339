"""A Dask cluster for the commands: the one at --scheduler, or one on this computer."""

import asyncio
import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from tempfile import TemporaryDirectory
from typing import Any

CONNECT_SECONDS = 10
# A local cluster has a worker for each core, as long as each gets this much memory.
WORKER_BYTES = 2_000_000_000
# Dask always opens HTTP ports, even without a dashboard. With no routes they serve nothing.
NO_PAGES: dict[str, list[str]] = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}
# Dask makes glibc hand back every freed block, and half of a scan's time goes to page faults.
KEPT_MEMORY = {"MALLOC_TRIM_THRESHOLD_": 2**26, "MALLOC_MMAP_THRESHOLD_": 2**25}
WORKER_ENVIRONMENT = "distributed.nanny.pre-spawn-environ"
# Ctrl-C reaches every process of the terminal. The command then stops its workers in good order.
IGNORE_CTRL_C = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"


class ClusterError(Exception):
    """The cluster cannot be used. The message names the cause, on one line."""


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A Dask client, to whose workers joblib's tasks go meanwhile."""
    _load_dask("--scheduler", "distributed")
    from distributed import Client
    from joblib import parallel_config

    if not address.strip():  # Dask would start a cluster of its own
        raise ClusterError("--scheduler needs an address, such as tcp://127.0.0.1:8786.")
    try:
        asyncio.run(asyncio.wait_for(_greet(address), CONNECT_SECONDS))
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0] or f"nothing came within {CONNECT_SECONDS} s."
        raise ClusterError(f"No Dask scheduler answers at {address}: {cause}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise ClusterError(f"The Dask scheduler at {address} has no workers.") from None
        # joblib would wait for ever on a task that a worker cannot load.
        ours = version("robustviz")
        if any(
            each != ours for each in client.run(version, "robustviz", on_error="return").values()
        ):
            raise ClusterError(f"Every worker of {address} needs robustviz {ours} installed.")
        with parallel_config(backend="dask", client=client), _explaining_losses():
            yield client


@contextmanager
def local_cluster(most_workers: int) -> Iterator[Any]:
    """A client of new workers on loopback. Keys made for this run keep other users out."""
    _load_dask("A folder", "distributed", "cryptography")
    import dask
    from dask.system import CPU_COUNT
    from distributed import Client, LocalCluster
    from distributed.system import MEMORY_LIMIT

    with (
        TemporaryDirectory(prefix="robustviz-", ignore_cleanup_errors=True) as private,
        dask.config.set({**NO_PAGES, "temporary-directory": private}),
        dask.config.set({WORKER_ENVIRONMENT: dask.config.get(WORKER_ENVIRONMENT) | KEPT_MEMORY}),
        LocalCluster(
            n_workers=max(1, min(most_workers, CPU_COUNT, MEMORY_LIMIT // WORKER_BYTES)),
            threads_per_worker=1,
            host="127.0.0.1",
            security=True,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            preload=[IGNORE_CTRL_C],
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster) as client,
        _explaining_losses(),
    ):
        yield client


async def _greet(address: str) -> None:
    """A client waits for ever, whatever its timeout, on a port that accepts and stays silent."""
    from distributed import Security, rpc

    async with rpc(address, connection_args=Security().get_connection_args("client")) as peer:
        if (await peer.identity()).get("type") != "Scheduler":
            raise ValueError("this is a worker's address.")


def _load_dask(user: str, *packages: str) -> None:
    if not all(map(find_spec, packages)):
        raise ClusterError(f"{user} needs Dask: pip install 'robustviz[dask]'")
    import_module("distributed")  # which sets up its loggers
    # They would repeat each error, with its traceback.
    for name in ("distributed", "distributed.client", "asyncio"):
        logging.getLogger(name).setLevel(logging.CRITICAL)


@contextmanager
def _explaining_losses() -> Iterator[None]:
    from distributed import KilledWorker
    from distributed.client import ClosedClientError
    from distributed.comm import CommClosedError

    try:
        yield
    except KilledWorker as error:
        cause = "One task ended every worker that tried it, most likely for lack of memory."
        raise ClusterError(cause) from error
    except (CancelledError, ClosedClientError, CommClosedError) as error:
        raise ClusterError("The connection to the Dask scheduler was lost.") from error
