"""Callbacks that do not keep a visitor's table alive.

Streamlit holds the callback, arguments and `format_func` of every widget that a session has ever
drawn. If one refers to a table, that table stays in memory after the file is replaced or removed.
"""

from collections.abc import Callable
from typing import Any
from weakref import WeakMethod


def weakly(method: Callable[..., None]) -> Callable[..., None]:
    """A bound method as a callback, which does nothing once its object has gone."""
    reference = WeakMethod(method)

    def call(*arguments: Any) -> None:
        if alive := reference():
            alive(*arguments)

    return call
