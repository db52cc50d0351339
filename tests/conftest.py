import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants
from threadpoolctl import threadpool_limits

ROOT = Path(__file__).parent.parent

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")
# Hypothesis also draws on the constants of whichever modules are loaded, so the examples would
# depend on which tests ran earlier in the same process.
providers._get_local_constants = Constants

# The suite runs one process a core, so more threads would only wait for each other.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
threadpool_limits(1)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of test data that may not be redistributed."""
    if not (folder := os.environ.get("ROBUSTVIZ_DATA")):
        pytest.skip("set ROBUSTVIZ_DATA to the folder of unlicensed test data")
    return Path(folder)


@pytest.fixture
def open_page(monkeypatch):
    """Run a page without a browser: open_page("filter", eps="0.1") gives its AppTest."""
    from streamlit.testing.v1 import AppTest

    # Streamlit leaves the page as __main__, which any worker process would then run.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])

    def open_(name=None, **query):
        app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
        if name:
            app.switch_page(f"pages/{name}.py")
        app.query_params.update(query)
        return app.run()

    return open_
