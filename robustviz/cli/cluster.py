"""The connection to a Dask scheduler, for every command that takes --scheduler."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from joblib import parallel_config

CONNECT_SECONDS = 10


class ClusterError(Exception):
    """The cluster cannot be used. The message names the cause, on one line."""


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A Dask client, to whose workers joblib's tasks go meanwhile."""
    try:
        from distributed import Client
    except ImportError:
        raise ClusterError("--scheduler needs Dask: pip install 'robustviz[dask]'") from None
    if not address.strip():  # Dask would start a cluster of its own
        raise ClusterError("--scheduler needs an address, such as tcp://127.0.0.1:8786.")
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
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
        with parallel_config(backend="dask", client=client):
            yield client
