"""Sentences that quote users' text, made safe for the places where Streamlit reads Markdown."""

import re
from collections.abc import Iterable
from html import escape
from itertools import groupby

# A word or a number, with the punctuation of a sentence. Nothing of this form is Markdown.
_PLAIN_WORD = re.compile(r"""["'(]?[-−]?[^\W_]+(?:[.,][0-9]+|[-–'’][^\W_]+)*%?["')]?[,.;:?]?""")


def prose(sentence: str) -> str:
    """The sentence with every run of other words set as code, where it stays as typed."""
    runs = groupby(sentence.split(), key=lambda word: bool(_PLAIN_WORD.fullmatch(word)))
    return " ".join(" ".join(run) if plain else literal(" ".join(run)) for plain, run in runs)


def as_list(sentences: Iterable[str]) -> str:
    """A bulleted list for `st.html`."""
    items = "".join(f"<li>{escape(sentence)}</li>" for sentence in sentences)
    return f'<ul style="font-size: 0.875rem; margin: 0">{items}</ul>'


def literal(text: object) -> str:
    """Users' text as a Markdown code span, in which no link, image or formula can act."""
    flat = " ".join(str(text).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", flat)), default=0))
    return f"{fence} {flat} {fence}"
