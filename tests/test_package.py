import re
import subprocess
import sys
import tomllib
from pathlib import Path

import robustviz

ROOT = Path(__file__).parent.parent


def test_the_package_and_its_catalogue_load_neither_torch_nor_streamlit():
    code = "import sys, robustviz as rv; rv.list_estimators(), rv.scan; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=ROOT).split()
    assert "sklearn" in loaded
    assert not {"torch", "streamlit"} & set(loaded)


def test_every_public_name_resolves():
    assert all(callable(getattr(robustviz, name)) for name in robustviz.__all__)


def test_requirements_pin_exactly_the_declared_dependencies():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    pinned = re.findall(r"^([\w-]+)==\d", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    assert pinned == [re.match(r"[\w-]+", line)[0] for line in declared]


def test_streamlit_stays_on_this_computer():
    settings = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())
    assert settings["browser"]["gatherUsageStats"] is False
    assert settings["server"]["address"] == "127.0.0.1"
    assert set(settings["server"]["allowedHosts"]) == {"localhost", "127.0.0.1"}
