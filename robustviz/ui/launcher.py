"""Starting the app from any folder."""

from collections.abc import Sequence
from pathlib import Path

from streamlit.web import cli

PACKAGE = Path(__file__).parent.parent


def app_script() -> Path:
    """The copy inside an installed package, or else the checkout's."""
    installed = PACKAGE / "_app" / "app.py"
    return installed if installed.exists() else PACKAGE.parent / "app.py"


def serve(options: Sequence[str]) -> None:
    """Streamlit reads the safe settings from the folder of the script."""
    cli.main(["run", str(app_script()), *options], prog_name="streamlit")
