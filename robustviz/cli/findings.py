"""A scan's findings on the terminal, for a person or for a program."""

import json
import sys
from dataclasses import asdict

import typer

from robustviz.reports.analysis import Analysis

MOST_PRINTED = 20


def say(text: str, err: bool = False) -> None:
    """One line. A cell may hold line breaks, escape codes, or letters that the terminal lacks."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    line = "".join(character if character.isprintable() else " " for character in text)
    typer.echo(line.encode(encoding, "backslashreplace").decode(encoding), err=err)


def print_text(analysis: Analysis) -> None:
    audit = analysis.audit
    say(audit.summary)
    for group in audit.group_details:
        say(group.description)
    if not len(audit.outliers):
        return
    say("")
    worst = audit.worst_first[:MOST_PRINTED]
    for name, reason in zip(analysis.row_names(worst), audit.reasons[worst], strict=True):
        say(f"  {name}: {reason}")
    if more := len(audit.outliers) - len(worst):
        say(f"  and {more:,} more, which --out or --json lists")
    say("")
    say(audit.impact.headline)


def print_json(analysis: Analysis) -> None:
    audit, table = analysis.audit, analysis.table
    findings = {
        "rows": len(audit),
        "columns": audit.columns,
        "outliers": audit.outliers.tolist(),
        "groups": [rows.tolist() for rows in audit.groups],
        "summary": audit.summary,
        "outlier_lines": table.lines[audit.outliers].tolist(),
        "outlier_reasons": audit.reasons[audit.outliers].tolist(),
        "group_descriptions": [group.description for group in audit.group_details],
        "left_out": audit.left_out,
        "notes": analysis.notes,
        "read_as": asdict(table.options),
    }
    typer.echo(json.dumps(findings))
