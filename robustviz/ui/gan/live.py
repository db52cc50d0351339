"""Runs a match in front of the viewer, a few steps on each tick of a timer."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from robustviz.contamination import Scenario
from robustviz.figures.gan import gan_figure
from robustviz.figures.gan_arena import window
from robustviz.studies.gan_match import Match, Stage, set_stage
from robustviz.studies.gan_race import Race
from robustviz.ui.live_chart import live_chart
from robustviz.ui.plotly_library import Fill
from robustviz.ui.scenario import sample_of

# A faster timer gives hardly more frames, and makes clicks wait.
TICK_SECONDS = 0.22
TRAINING_SECONDS = 0.1
# A frame plays this share of the steps so far: the moves are early, and the averaging is late.
PACE = 1 / 8
# In the visitor's session: the match on screen, its race once begun, and whether it is running.
_MATCH, _RACE, _RUNNING, _REFUSAL = "gan.match", "gan.race", "gan.running", "gan.refusal"


@st.cache_resource(max_entries=8, ttl=600, show_spinner=False)
def stage_of(scenario: Scenario, for_scatter: bool) -> Stage:
    return set_stage(sample_of(scenario), for_scatter)


def live_match(match: Match, watched: int) -> None:
    state = st.session_state
    if state.get(_MATCH) != match:
        state[_MATCH] = match
        _reset()
    stage, running = stage_of(match.scenario, match.for_scatter), state[_RUNNING]
    with st.container(horizontal=True, vertical_alignment="center"):
        # Each callback sets a value and never flips one: under a timer it can fire twice.
        if running:
            st.button("Pause", type="primary", width=84, on_click=_set_running, args=[False])
        else:
            st.button("Run", type="primary", width=84, on_click=_run)
        finished = state[_RACE] is not None and state[_RACE].done
        stepped = st.button("Step", disabled=running or finished, help="One move of each player.")
        st.button("Reset", on_click=_reset, help="Back to the start, with the same seed.")
        slow = st.toggle("Slow motion", help="One step a frame.")
        status = st.container(key="gan_status").empty()
    if (running or stepped) and state[_RACE] is None:
        with status, st.spinner("Loading PyTorch…"):
            _begin(match, stage)
    if stepped and state[_RACE]:
        state[_RACE].advance(1)

    @st.fragment(run_every=TICK_SECONDS if running else None)
    def tick() -> None:
        race = state[_RACE]
        if race and state[_RUNNING]:
            race.advance(1 if slow else max(2, int(PACE * race.step)), TRAINING_SECONDS)
        _draw(stage, race, watched, revision=repr(match.scenario), status=status)
        if state[_RUNNING] and (race is None or race.done):
            _set_running(False)
            st.rerun()  # only a full run stops the timer

    tick()


def _draw(
    stage: Stage, race: Race | None, watched: int, revision: str, status: DeltaGenerator
) -> None:
    if race is None:
        figure, words = gan_figure(stage), st.session_state[_REFUSAL] or "Press Run to train."
    else:
        position = race.position(watched, *window(stage).grid())
        figure = gan_figure(stage, position, race.length)
        words = f"{'Finished at step' if race.done else 'Step'} {race.step} of {race.length}."
        words += "".join(
            f" {each.label}: {each.failure}" for each in position.standings if each.failure
        )
    status.markdown(words)
    figure["layout"]["uirevision"] = revision
    live_chart(figure, "gan_chart", Fill(below=0.5))


def _begin(match: Match, stage: Stage) -> None:
    try:
        st.session_state[_RACE] = Race(match, stage)
    except ValueError as refusal:
        st.session_state[_REFUSAL] = f"This game cannot run on this scenario. {refusal}"


def _set_running(running: bool) -> None:
    st.session_state[_RUNNING] = running


def _run() -> None:
    race = st.session_state[_RACE]
    if race and race.done:
        _reset()
    _set_running(True)


def _reset() -> None:
    st.session_state.update({_RACE: None, _RUNNING: False, _REFUSAL: ""})
