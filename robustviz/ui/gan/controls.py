"""The controls that choose what is played: an experiment, or the viewer's own game."""

from dataclasses import asdict, replace
from typing import Any

import streamlit as st

from robustviz.contamination import Scenario
from robustviz.gan.scores import SCORES, ScoreName
from robustviz.studies.gan_experiments import EXPERIMENTS
from robustviz.studies.gan_match import Contender, Match
from robustviz.ui import address
from robustviz.ui.scenario import scenario_controls

OWN, SCORING = "own", "scoring"
VIEW, TRAINED = "gan_view", "gan_trained"
VIEWS = {
    OWN: "Your game",
    **{name: experiment.title for name, experiment in EXPERIMENTS.items()},
    SCORING: "Scoring rules",
}
OWN_SCENARIO = Scenario(d=2)
# Beyond these a step of the published networks, or the rivals' errors, keep the viewer waiting.
MAX_DIMENSION, MAX_CELLS = 100, 1_000_000
PUBLISHED_STEPS = 300  # the papers count epochs, which at lecture size are too few steps

RULES = {**{name: score.label for name, score in SCORES.items()}, "beta": "Beta family"}
POWERS = [-0.75, -0.5, 0.0, 0.5, 1.0, 2.0, 4.0, 8.0]
GENERATORS = {
    "location": "Location: z + θ",
    "elliptical": "Location, any tail: g(ξ)U + θ",
    "scatter": "Scatter: Az + θ",
    "elliptical-scatter": "Scatter, any tail: g(ξ)AU + θ",
}
DISCRIMINATORS: dict[str, tuple[str, dict[str, Any]]] = {
    "auto": ("The recipe's own", {}),
    "linear": ("No hidden layer", {"discriminator": "linear"}),
    "relu": ("One ReLU layer", {"hidden": (20,), "activation": "relu"}),
    "sigmoid": ("One sigmoid layer", {"hidden": (20,), "activation": "sigmoid"}),
    "deep": ("Three ReLU layers", {"hidden": (40, 20, 10), "activation": "relu"}),
    "T1": ("T1: sigmoids, no bias", {"discriminator": "T1"}),
    "T2": ("T2: ReLUs, no bias", {"discriminator": "T2"}),
    "T3": ("T3: sigmoids with bias", {"discriminator": "T3"}),
    "T4": ("T4: ReLUs, then sigmoids", {"discriminator": "T4"}),
}


def linked_view() -> str:
    return address.linked_choice(VIEW, OWN, VIEWS)


def view_control(view: str) -> None:
    st.session_state[VIEW] = view
    st.pills(
        "Experiment",
        list(VIEWS),
        format_func=VIEWS.__getitem__,
        required=True,
        key=VIEW,
        on_change=_enter_view,
        help="Your own game, an experiment that makes one point of the talk, or the scoring rules.",
        label_visibility="collapsed",
    )


def _enter_view() -> None:
    """An experiment makes its point on its own scenario, which the viewer may then change."""
    view = st.session_state[VIEW]
    scenario = asdict(EXPERIMENTS[view].match.scenario) if view in EXPERIMENTS else {}
    address.ask({VIEW: view, "gan_watch": 0, **scenario})


def rule_control() -> ScoreName:
    about = "What the discriminator is paid, and so which divergence the generator lowers."
    rule = address.choice("Score", "gan_score", RULES, "js", about)
    if rule != "beta":
        return rule
    about = "(0, 0) is the log score, (1, 1) the quadratic and (−½, −½) boosting."
    a, b = (address.slider(f"Power {name}", f"gan_{name}", POWERS, 2.0, about) for name in "ab")
    return a, b


def match_controls(view: str) -> Match:
    """Draw the sidebar and publish the address."""
    match = _own_match() if view == OWN else EXPERIMENTS[view].match
    centred = any(each.parameters.get("assume_centered") for each in match.contenders)
    fixed = ("offset",) if centred else ()
    scenario = scenario_controls(match.scenario, fixed, MAX_DIMENSION, MAX_CELLS)
    return replace(match, scenario=scenario)


def watch_control(match: Match) -> int:
    """Which contender's discriminator and rows are drawn."""
    if len(match.contenders) == 1:
        return 0
    labels = {str(place): f"Watch {each.label}" for place, each in enumerate(match.contenders)}
    about = "All the games train together. This one's discriminator and rows are drawn."
    style: dict[str, Any] = {"label_visibility": "collapsed", "width": 210}
    return int(address.choice("Watch", "gan_watch", labels, "0", about, **style))


def trained_control() -> bool:
    """Whether a game is shown at its end as soon as it is set up."""
    trained = linked_trained()
    about = "Train at once, here and after every change. Run still replays the game."
    st.toggle("Skip to the end", help=about, **address.bound(TRAINED, trained, "{:d}".format))
    return trained


def _own_match() -> Match:
    with st.sidebar:
        parameters: dict[str, Any] = {"scoring_rule": rule_control()}
        about = "What is learned. A location learns a shape A too, if the rows are not round."
        generator = address.choice("Generator", "gan_generator", GENERATORS, "location", about)
        for_scatter = generator.endswith("scatter")
        parameters["radius"] = "learned" if generator.startswith("elliptical") else "known"
        with st.expander("Advanced: the game"):
            parameters |= _advanced(for_scatter)
    return Match(OWN_SCENARIO, (Contender("GAN", parameters),), for_scatter)


def _advanced(for_scatter: bool) -> dict[str, Any]:
    labels = {name: label for name, (label, _) in DISCRIMINATORS.items()}
    about = "The class of functions that tries to tell real rows from generated ones."
    name = address.choice("Discriminator", "gan_discriminator", labels, "auto", about)
    parameters = dict(DISCRIMINATORS[name][1])
    recipes = {"fast": "Fast", "published": "As published"}
    about = f"The papers train plain networks by SGD; here for {PUBLISHED_STEPS} steps."
    recipe = address.choice("Recipe", "gan_recipe", recipes, "fast", about, st.radio)
    if recipe == "published":
        parameters |= {"recipe": recipe, "steps": PUBLISHED_STEPS}
    if for_scatter:
        centres = {"learned": "Learned", "known": "Known to be 0"}
        about = "The paper's G1 and G2 know the centre; G3 and G4 learn it."
        centre = address.choice("Centre", "gan_centre", centres, "learned", about, st.radio)
        parameters["assume_centered"] = centre == "known"
    return parameters


def linked_trained() -> bool:
    return address.linked_choice(TRAINED, "0", ("0", "1")) == "1"
