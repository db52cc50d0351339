"""The package as a user gets it: in a new environment, far from the checkout."""

import json
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_wine

from benchmarks.serving import ROOT, served
from robustviz.lessons import PAGES

pytestmark = pytest.mark.release


def run(*command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with an empty environment, and the sources as a git repository of their own."""
    home = tmp_path_factory.mktemp("home")
    shutil.copytree(
        ROOT, home / "source", ignore=shutil.ignore_patterns(".venv", ".git", ".*cache")
    )
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Sources"]):
        run("git", *command, folder=home / "source")
    run(sys.executable, "-m", "venv", "env", folder=home)
    return home


@pytest.fixture(scope="module", params=["wheel", "git"])
def command(request, home):
    """The installed `robustviz`. The second install reuses the dependencies of the first."""
    pip, source = home / "env/bin/pip", f"git+{(home / 'source').as_uri()}"
    if request.param == "wheel":
        run(pip, "wheel", "--no-deps", "./source", folder=home)
        [source] = home.glob("robustviz-*.whl")
    run(pip, "install", "--constraint", "source/requirements.txt", source, folder=home)
    yield home / "env/bin/robustviz"
    run(pip, "uninstall", "--yes", "robustviz", folder=home)


def test_it_scans_a_real_file(command, home, tmp_path):
    wine = load_wine(as_frame=True).data
    wine.loc[17, "alcohol"] *= 10
    wine.to_csv(tmp_path / "wine.csv", index=False)
    found = run(command, "scan", "wine.csv", "--json", "--report", "report.html", folder=tmp_path)
    assert 17 in json.loads(found)["outliers"]
    assert "alcohol" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert list(home.glob("env/lib/*/site-packages/robustviz/py.typed"))


def test_it_serves_every_page_on_loopback_alone(command, visit, tmp_path):
    with served([command, "app"], tmp_path) as server:
        for name in ("", *PAGES):
            page = visit(f"{server.url}/{name}")
            expect(page.locator(".main-svg").first).to_be_visible()
            expect(page.get_by_test_id("stException")).to_have_count(0)
            page.goto("about:blank")
        listening = psutil.Process(server.pid).net_connections()
        assert {each.laddr.ip for each in listening} == {urlsplit(server.url).hostname}
