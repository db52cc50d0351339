"""Guided lessons, read from TOML files. docs/lecturer.md describes the format."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

PAGES = (
    "contamination",
    "adversary",
    "filter",
    "depth",
    "gan",
    "compare",
    "pca",
    "poisoning",
    "backdoor",
    "your_data",
)
MAX_BYTES = 200_000


class LessonError(ValueError):
    """The file is not a lesson; the message says why."""


@dataclass(frozen=True)
class Claim:
    """A number that the answer quotes, and the words that the page puts before it."""

    after: str
    value: float
    within: float = 0.1
    """The share by which the page may differ."""


@dataclass(frozen=True)
class LessonStep:
    title: str
    page: str
    text: str
    predict: str
    answer: str
    settings: dict[str, Any] = field(default_factory=dict)
    """The keys and values of the page's address."""
    claims: tuple[Claim, ...] = ()


@dataclass(frozen=True)
class Lesson:
    title: str
    credit: str
    steps: tuple[LessonStep, ...]


def read_lesson(raw: bytes) -> Lesson:
    if len(raw) > MAX_BYTES:
        raise LessonError(f"A lesson may have {MAX_BYTES:,} bytes at most.")
    try:
        document = tomllib.loads(raw.decode("utf-8-sig"))
    except ValueError as fault:
        raise LessonError(f"The file is not TOML in UTF-8: {fault}") from None
    steps = document.get("step")
    if not isinstance(steps, list) or not steps:
        raise LessonError("The file has no [[step]].")
    return Lesson(
        _text(document, "title", "The lesson"),
        str(document.get("credit", "")),
        tuple(_step(table, f"Step {number}") for number, table in enumerate(steps, start=1)),
    )


@cache
def bundled_lessons() -> dict[str, Lesson]:
    """The lessons beside this file, by the name that their links carry."""
    found = sorted(files(__name__).iterdir(), key=lambda each: each.name)
    return {
        each.name.removesuffix(".toml"): read_lesson(each.read_bytes())
        for each in found
        if each.name.endswith(".toml")
    }


def _step(table: Any, name: str) -> LessonStep:
    keys = ("title", "page", "text", "predict", "answer")
    title, page, text, predict, answer = (_text(table, key, name) for key in keys)
    if page not in PAGES:
        raise LessonError(f"{name} needs a page from {', '.join(PAGES)}.")
    settings = table.get("settings", {})
    if not isinstance(settings, dict):
        raise LessonError(f"{name} needs its settings as a table, such as {{ d = 2 }}.")
    try:
        claims = tuple(Claim(**claim) for claim in table.get("claims", ()))
    except TypeError:
        raise LessonError(f"{name} has a claim that is not {{ after, value, within }}.") from None
    return LessonStep(title, page, text, predict, answer, settings, claims)


def _text(table: Any, key: str, name: str) -> str:
    if not isinstance(table, dict) or not isinstance(table.get(key), str):
        raise LessonError(f"{name} needs a text called {key}.")
    return str(table[key]).strip()
