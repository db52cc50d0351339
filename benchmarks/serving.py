"""The real app on loopback and a real browser, for the benchmarks and the browser tests."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, ViewportSize, sync_playwright

ROOT = Path(__file__).parent.parent
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PROJECTOR = ViewportSize(width=1366, height=768)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run", "app.py")
START_SECONDS = 60


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@contextmanager
def served(command: Sequence[str] = STREAMLIT_RUN, folder: Path = ROOT) -> Iterator[Server]:
    """Run `command` in `folder` on a free port, until the block ends."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--server.headless=true", f"--server.port={port}"]
    with subprocess.Popen([*command, *options], cwd=folder, stdout=subprocess.DEVNULL) as process:
        try:
            _wait_for(port)
            yield Server(f"http://127.0.0.1:{port}", process.pid)
        finally:
            process.kill()


def _wait_for(port: int) -> None:
    for _ in range(START_SECONDS * 10):
        with socket.socket() as caller:
            if caller.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise TimeoutError("The server did not start.")
