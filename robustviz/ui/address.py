"""Controls whose values live in the page's address, and follow the viewer from page to page.

The address holds stable keys and values, defaults included, so a link outlives a change of
wording or of default. A key means the same thing on every page.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from robustviz.ui.prose import literal

Value = TypeVar("Value")
Number = TypeVar("Number", int, float)

LINK_FORMAT = "1"
# In the visitor's session: what they asked for, by link or by hand; the address as last seen;
# whether a control has just moved; and what the controls drawn since then hold and refused.
_ASKED, _SEEN, _MOVED = "address.asked", "address.seen", "address.moved"
_SHOWN, _REFUSED = "address.shown", "address.refused"


def choice(
    label: str,
    key: str,
    options: Mapping[str, str],
    default: str,
    help: str,
    widget: Callable[..., Any] = st.selectbox,
    **extra: Any,
) -> str:
    """One of `options`, which maps the values in the address to their labels."""
    value = linked_choice(key, default, options)
    widget(label, list(options), format_func=options.get, help=help, **bound(key, value), **extra)
    return value


def slider(label: str, key: str, stops: Sequence[Number], default: Number, help: str) -> Number:
    """A number on a slider with these stops. A link may also give one between them."""
    value = linked_number(key, default, stops[0], stops[-1])
    options: list[float] = sorted({*stops, value})
    st.select_slider(label, options, format_func="{:,g}".format, help=help, **bound(key, value))
    return value


def whole_number(label: str, key: str, low: int, high: int, default: int, help: str) -> int:
    value = linked_number(key, default, low, high)
    st.number_input(label, low, high, help=help, **bound(key, value))
    return value


def linked_choice(key: str, default: str, options: Collection[str]) -> str:
    return linked(key, default, str, options.__contains__, f"one of {', '.join(options)}")


def linked_number(key: str, default: Number, low: float, high: float) -> Number:
    kind = "a whole number" if isinstance(default, int) else "a number"
    wanted = f"{kind} from {low:,.10g} to {high:,.10g}"
    return linked(key, default, type(default), lambda value: low <= value <= high, wanted)


def linked(
    key: str,
    default: Value,
    parse: Callable[[str], Value],
    allows: Callable[[Value], bool],
    wanted: str,
    to_text: Callable[[Value], str] = str,
) -> Value:
    """The value that the viewer asked for, or `default` if they did not or it is not allowed."""
    text = _asked().get(key)
    try:
        value = default if text is None else parse(text)
        if not allows(value):
            raise ValueError(text)
    except ValueError:
        value = default
        given, used = (literal(each[:60]) for each in (f"{key}={text}", to_text(default)))
        note = f"{given} is not {wanted} here, so {used} is used."
        st.session_state.setdefault(_REFUSED, []).append(note)
    carry(key, to_text(value))
    return value


def carry(key: str, value: object) -> None:
    """Have the next `publish` write this into the address."""
    st.session_state.setdefault(_SHOWN, {})[key] = str(value)


def bound(key: str, value: Any, to_text: Callable[[Any], str] = str) -> dict[str, Any]:
    """The keywords that make a widget show `value`, and hand its changes to the address."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: ask({key: to_text(st.session_state[key])})}


def ask(values: Mapping[str, object]) -> None:
    """Set linked controls, from a callback or before they are drawn."""
    st.session_state[_MOVED] = True
    _asked().update({key: str(value) for key, value in values.items()})


def publish(hold: bool = False) -> None:
    """Write the controls drawn so far into the address, and say what was refused.

    `hold` leaves the address as it is, in the middle of a gesture that would flood the history.
    """
    shown = {"v": LINK_FORMAT, **st.session_state.pop(_SHOWN, {})}
    refused = st.session_state.pop(_REFUSED, [])
    if _asked().get("v", LINK_FORMAT) != LINK_FORMAT:
        refused.append("This link has a format that this version does not know; it may differ.")
    if not hold and not shown.items() <= st.query_params.to_dict().items():
        st.query_params.update(shown)  # in one go: each update is an entry in the history
    st.session_state[_SEEN], st.session_state[_MOVED] = st.query_params.to_dict(), False
    # Always one element, so that a note's coming and going does not remount the charts below.
    notes = st.empty()
    if refused:
        notes.warning("  \n".join(dict.fromkeys(refused)))


def _asked() -> dict[str, str]:
    state, address = st.session_state, st.query_params.to_dict()
    # While a control moves, the browser's address lags behind; it is not a new link.
    if address and address != state.get(_SEEN) and not state.get(_MOVED):
        state[_ASKED], state[_SEEN] = dict(address), address
    return state.setdefault(_ASKED, {})
