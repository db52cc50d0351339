"""Runs a match in front of the viewer, a few steps on each tick of a timer."""

from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from robustviz.contamination import Scenario
from robustviz.figures.gan import gan_figure
from robustviz.figures.gan_arena import window
from robustviz.studies.gan_match import Match, Stage, set_stage
from robustviz.studies.gan_race import Race
from robustviz.ui import address
from robustviz.ui.gan.controls import trained_control, watch_control
from robustviz.ui.live_chart import live_chart
from robustviz.ui.plotly_library import Fill
from robustviz.ui.scenario import sample_of

# A faster timer gives hardly more frames, and makes clicks wait.
TICK_SECONDS = 0.22
TRAINING_SECONDS = 0.1
_PLAY = "gan.play"


@dataclass
class Play:
    """A visitor's one match, whose trainers go with the next match or with the session.

    The buttons' callbacks set values and never flip them: under a timer one can fire twice.
    """

    match: Match
    race: Race | None = None
    running: bool = False
    skipped: bool = False
    """Whether "Skip to the end" has been obeyed, so that Run and Reset can start over."""

    @property
    def done(self) -> bool:
        return self.race is not None and self.race.done

    def run(self) -> None:
        if self.done:
            self.reset()
        self.running = True

    def pause(self) -> None:
        self.running = False

    def reset(self) -> None:
        self.race, self.running = None, False

    def switch_to(self, match: Match) -> None:
        if match != self.match:
            self.match, self.skipped = match, False
            self.reset()

    def begun(self, stage: Stage, status: DeltaGenerator) -> Race:
        if self.race is None:
            with status, st.spinner("Starting…"):  # the first game loads PyTorch
                self.race = Race(self.match, stage)
        return self.race

    def skip(self, stage: Stage, status: DeltaGenerator) -> None:
        race = self.begun(stage, status)
        while not race.done:
            status.progress(race.step / race.length)
            race.advance(race.stride)
        self.running, self.skipped = False, True


@st.cache_resource(max_entries=8, ttl=600, show_spinner=False)
def stage_of(scenario: Scenario, for_scatter: bool) -> Stage:
    return set_stage(sample_of(scenario), for_scatter)


def live_match(match: Match) -> int:
    """Draw the buttons and the game. Gives the contender that is watched."""
    play = st.session_state.setdefault(_PLAY, Play(match))
    play.switch_to(match)
    stage = stage_of(match.scenario, match.for_scatter)
    with st.container(horizontal=True, vertical_alignment="center"):
        buttons = st.container(horizontal=True, width="content", gap="xsmall")
        slow = st.toggle("Slow motion", help="One step a frame.")
        trained, watched = trained_control(), watch_control(match)
        status = st.container(key="gan_status").empty()
    address.publish()
    with buttons:
        stepped = _buttons(play)
    if stepped:
        play.begun(stage, status).advance(1)

    @st.fragment(run_every=TICK_SECONDS if play.running else None)
    def tick() -> None:
        if play.running:
            race = play.begun(stage, status)
            race.advance(1 if slow else race.stride, TRAINING_SECONDS)
        _draw(play, stage, watched, status)
        if play.running and play.done:
            play.pause()
            st.rerun()  # only a full run stops the timer

    tick()
    if trained and not play.skipped:  # only now, so that there is a picture to look at meanwhile
        play.skip(stage, status)
        st.rerun()
    play.skipped = trained
    return watched


def _buttons(play: Play) -> bool:
    """Returns whether Step was pressed."""
    label, action = ("Pause", play.pause) if play.running else ("Run", play.run)
    st.button(label, type="primary", width=76, on_click=action, help="Train, or stop training.")
    asking = st.query_params.get("shown") == "0"  # a lesson's question has the arrow keys
    stepped = st.button(
        "Step",
        key="gan_step",
        disabled=play.running or play.done,
        shortcut=None if asking else "Right",
        help="One move of each player.",
    )
    st.button("Reset", on_click=play.reset, help="Back to the start, with the same seed.")
    return stepped


def _draw(play: Play, stage: Stage, watched: int, status: DeltaGenerator) -> None:
    position, words = None, "Press Run to train"
    if race := play.race:
        position, words = race.position(watched, *window(stage).grid()), race.progress
        failed = [each for each in position.standings if each.failure]
        words = " ".join(f"{each.label}: {each.failure}" for each in failed) or words
    status.markdown(words)
    figure = gan_figure(stage, position)
    figure["layout"]["uirevision"] = repr(play.match.scenario)
    live_chart(figure, "gan_chart", Fill(below=0.5))
