"""Runs a lesson over the ordinary pages: each step is a link, which first asks and then shows."""

import re
from pathlib import Path

import streamlit as st

from robustviz.lessons import Lesson, LessonError, bundled_lessons, read_lesson
from robustviz.ui.address import LINK_FORMAT
from robustviz.ui.prose import prose

OWN = "own"
_OWN_LESSON = "lesson.own"
# While the class predicts, the page below the menu and the lesson is ready but not yet seen.
_PAGE = '[data-testid="stMainBlockContainer"] > * > :nth-child(n + 3)'
VEIL = f"<style>{_PAGE}, {_PAGE} * {{ visibility: hidden !important; }}</style>"


def lesson_doors() -> None:
    """A button for each lesson, and a way to open one's own."""
    with st.container(horizontal=True):
        for name, lesson in bundled_lessons().items():
            if st.button(lesson.title, type="primary", help=lesson.credit):
                _go_to(name, lesson, 1)
        with st.popover("Your own", help="Open a lesson that you wrote as a TOML file."):
            file = st.file_uploader("Lesson file", type="toml", help="See docs/lecturer.md.")
            if file is not None:
                try:
                    st.session_state[_OWN_LESSON] = read_lesson(file.getvalue())
                except LessonError as fault:
                    st.error(prose(str(fault)))
                else:
                    _go_to(OWN, st.session_state[_OWN_LESSON], 1)


def lesson_card() -> bool:
    """Draw the step that the address names, if it names one. Returns whether it did."""
    name, number = st.query_params.get("lesson"), st.query_params.get("step", "1")
    if name is None:
        return False
    lesson = st.session_state.get(_OWN_LESSON) if name == OWN else bundled_lessons().get(name)
    if lesson is None or number not in map(str, range(1, len(lesson.steps) + 1)):
        st.warning("The lesson or step of this link is not here, so the page is shown without it.")
        return False
    _draw(name, lesson, int(number), shown=st.query_params.get("shown") == "1")
    return True


def _draw(name: str, lesson: Lesson, number: int, shown: bool) -> None:
    step, last = lesson.steps[number - 1], number == len(lesson.steps)
    with st.container(horizontal=True, vertical_alignment="center", key="lesson-bar"):
        st.title(f"{number}/{len(lesson.steps)} · {_offline(step.title)}", anchor=False)
        with st.popover("Steps", help="Go to any step of the lesson."):
            for other, each in enumerate(lesson.steps, start=1):
                if st.button(f"{other}. {_offline(each.title)}", type="tertiary"):
                    _go_to(name, lesson, other)
        back = st.button(
            "Back", key="lesson-back", disabled=number == 1 and not shown, help="← or Page Up"
        )
        label = ("Finish" if last else "Next") if shown else "Show"
        forward = st.button(label, key="lesson-forward", type="primary", help="→ or Page Down")
    if forward and shown and last:
        st.switch_page("app.py")
    if forward and shown:
        _go_to(name, lesson, number + 1)
    if back and not shown:
        _go_to(name, lesson, number - 1, shown=True)
    if forward or back:
        st.query_params["shown"] = str(int(forward))
        st.rerun()

    if shown:
        st.markdown(_offline(step.answer))
        return
    with st.container(key="lesson-question"):
        st.html(VEIL)
        st.markdown(_offline(step.text))
        st.info(f"**Predict.** {_offline(step.predict)}")
        st.caption(_offline(f"{lesson.title}. {lesson.credit}"))


def lesson_keys() -> None:
    script = Path(__file__).with_name("lesson.js").read_text(encoding="utf-8")
    with st.container(key="scripts", width=1):
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def _go_to(name: str, lesson: Lesson, number: int, shown: bool = False) -> None:
    step = lesson.steps[number - 1]
    place = {"v": LINK_FORMAT, "lesson": name, "step": number, "shown": int(shown)}
    address = {key: str(value) for key, value in {**step.settings, **place}.items()}
    st.switch_page(f"pages/{step.page}.py", query_params=address)


def _offline(markdown: str) -> str:
    """The text with its images turned into links: a browser fetches an image unasked."""
    return re.sub(r"!+\[", "[", markdown)
