"""The command line. Each command imports its libraries when it runs, so --help is instant."""

import typer

from robustviz.cli import launch, reproduce, scan

app = typer.Typer(
    help="Find the wrong rows of a table, and see robust estimation at work.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("app", context_settings=launch.PASS_OPTIONS_ON)(launch.launch)
app.command("scan")(scan.scan)
app.command("reproduce")(reproduce.reproduce)
