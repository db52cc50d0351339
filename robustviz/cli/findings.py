"""A scan's findings on the terminal, for a person or for a program."""

import json
import sys
from typing import TYPE_CHECKING, NamedTuple

import typer

if TYPE_CHECKING:
    from robustviz.audit import Audit
    from robustviz.audit.partitioned import PartitionedAudit


class Printout(NamedTuple):
    """Made in full before any is shown, so that a failure prints its cause alone."""

    notes: list[str]
    lines: list[str]

    def show(self) -> None:
        for note in self.notes:
            say(note, err=True)
        for line in self.lines:
            say(line)


def say(text: str, err: bool = False) -> None:
    """One line. A cell may hold line breaks, escape codes, or letters that the terminal lacks."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    if not text.isprintable():
        text = "".join(character if character.isprintable() else " " for character in text)
    typer.echo(text.encode(encoding, "backslashreplace").decode(encoding), err=err)


def as_text(
    audit: "Audit | PartitionedAudit", notes: list[str], worst: list[str], reasons: list[str]
) -> Printout:
    """`worst` has the names of the worst outliers."""
    lines = [audit.summary, *(group.description for group in audit.group_details)]
    if worst:
        lines += ["", *(f"  {name}: {why}" for name, why in zip(worst, reasons, strict=True))]
        if more := audit.outlier_count - len(worst):
            lines.append(f"  and {more:,} more, which --out or --json lists")
        lines += ["", audit.impact.headline]
    return Printout(notes, lines)


def as_json(
    audit: "Audit | PartitionedAudit", notes: list[str], with_rows: bool = True, **more: object
) -> Printout:
    findings = {
        "rows": len(audit),
        "columns": audit.columns,
        "outliers": audit.outliers.tolist() if with_rows else None,
        "groups": [rows.tolist() for rows in audit.groups] if with_rows else None,
        "summary": audit.summary,
        "outlier_count": audit.outlier_count,
        "outlier_reasons": audit.outlier_reasons if with_rows else None,
        "group_sizes": audit.group_sizes,
        "group_descriptions": [group.description for group in audit.group_details],
        "left_out": audit.left_out,
        "notes": notes,
    }
    return Printout(notes, [json.dumps(findings | more)])
