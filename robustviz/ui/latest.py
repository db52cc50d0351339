"""A visitor's latest result of each kind. It stays in their session, never in a shared cache."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st

Result = TypeVar("Result")


class Latest:
    """Holds one result in each slot, until its inputs change."""

    def __init__(self) -> None:
        self._slots: dict[str, tuple[Hashable, Any]] = {}

    def __call__(self, slot: str, inputs: Hashable, make: Callable[[], Result]) -> Result:
        if slot not in self._slots or self._slots[slot][0] != inputs:
            self._slots.pop(slot, None)  # first, so that memory never holds both
            self._slots[slot] = inputs, make()
        return self._slots[slot][1]


def remembered(slot: str, inputs: Hashable, make: Callable[[], Result]) -> Result:
    """The latest result of the whole session."""
    return st.session_state.setdefault("latest", Latest())(slot, inputs, make)
