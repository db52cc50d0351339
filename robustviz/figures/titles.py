"""The titles of panels, as annotations. Pass users' text through `theme.plain` first."""

from typing import Any


def title(text: str, panel: int | str = "") -> dict[str, Any]:
    """Centred above the axes of this panel."""
    place = {"xref": f"x{panel} domain", "yref": f"y{panel} domain", "x": 0.5, "y": 1}
    return {"text": f"<b>{text}</b>", "yanchor": "bottom", "showarrow": False, **place}


def heading(title: str, left: float, bottom: float = 1) -> dict[str, Any]:
    """Flush left, at this place on the paper."""
    place = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
    return {"text": f"<b>{title}</b>", "x": left, "y": bottom, "showarrow": False, **place}


def panel_title(title: str, subtitle: str, domain: tuple[float, float]) -> dict[str, Any]:
    """Large, on two lines, over the middle of `domain`. It needs a deeper top margin."""
    place = {"xref": "paper", "yref": "paper", "y": 1, "xanchor": "center", "yanchor": "bottom"}
    text = f'<span style="font-size:120%"><b>{title}</b><br>{subtitle}</span>'
    return {"text": text, "x": sum(domain) / 2, "showarrow": False, **place}
