"""Rewrites the generated part of reproduced-tables.md: python docs/reproduced_tables.py"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from robustviz.studies.compare.published import TABLES, Cell, summaries_of
from robustviz.studies.compare.results import outcomes_of, stored
from robustviz.studies.compare.summary import Summary

PAGE = Path(__file__).with_name("reproduced-tables.md")
START, END = "<!-- generated from the stored run -->", "<!-- end of the generated part -->"
RECIPES = {"fast": "Ours", "published": "Ours, papers' recipe"}
MARKS = {"lower": "{} ↓", "higher": "**{} ↑**"}


def table(name: str) -> Iterator[str]:
    layout, outcomes = TABLES[name], outcomes_of(stored("tables"))
    runs = {recipe: summaries_of(name, recipe, outcomes) for recipe in RECIPES}
    columns = [column["label"] for column in layout["columns"]]
    yield f"### {layout['title']}\n\n{layout['about']}\n"
    yield f"| Row | Source | Repeats | {' | '.join(columns)} |"
    yield "|---|---|" + "--:|" * (len(columns) + 1)
    for number, row in enumerate(layout["rows"], start=1):
        cells = [cell for cell in runs["fast"] if cell.row == number]
        slide = [cell.published.text if cell.published else "" for cell in cells]
        yield f"| {number}. {row['label']} | Published | 10 | {' | '.join(slide)} |"
        for recipe, run in runs.items():
            ran = {cell: each for cell, each in run.items() if cell.row == number and each.errors}
            if ran:
                texts = {cell.column: _text(cell, each) for cell, each in ran.items()}
                figures = " | ".join(texts.get(column, "") for column in columns)
                repeats = min(len(each.errors) for each in ran.values())
                yield f"| | {RECIPES[recipe]} | {repeats} | {figures} |"
    yield ""


def commands() -> Iterator[str]:
    fits = Counter((origin.command, origin.hardware) for _, origin in stored("tables").values())
    yield "### Commands\n\n| Command | Fits | One core of |\n|---|--:|---|"
    for (command, hardware), count in fits.items():
        yield f"| `{command}` | {count} | {hardware} |"


def _text(cell: Cell, ours: Summary) -> str:
    return MARKS.get(cell.verdict(ours), "{}").format(ours.text)


def rewritten(page: str) -> str:
    lines = [*(line for name in TABLES for line in table(name)), *commands()]
    before, after = page.partition(START)[0], page.partition(END)[2]
    return "\n".join([before + START, "", *lines, "", END + after])


if __name__ == "__main__":
    PAGE.write_text(rewritten(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
