"""A match to take away: its animation, its rows, and the Python that plays it again."""

from functools import partial

from robustviz.figures.gan import gan_animation
from robustviz.reports.experiment import fit_lines
from robustviz.studies.gan_match import Match
from robustviz.ui.gan.live import stage_of
from robustviz.ui.take_away import take_away


def match_exports(match: Match, watched: int, caption: str) -> None:
    stage = stage_of(match.scenario, match.for_scatter)
    animation = partial(gan_animation, match, stage, watched, caption)
    take_away(match.scenario, match_lines(match), animation, "A GAN in training")


def match_lines(match: Match) -> list[str]:
    """Lines that fit each contender to `sample` and print its error."""
    name, lines = "gan-scatter" if match.for_scatter else "js-gan", []
    for contender in match.contenders:
        fitting = fit_lines(name, match.parameters(contender), of_scatter=match.for_scatter)
        lines += ["", f"# {contender.label}", *fitting]
    return lines
