"""robustviz app"""

import typer

PASS_OPTIONS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}


def launch(context: typer.Context) -> None:
    """Open the app in a browser.

    Options go to `streamlit run`, as in: robustviz app --server.port 8600
    """
    from robustviz.ui.launcher import serve

    serve(context.args)
