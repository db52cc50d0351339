import json
import re

import pytest

from robustviz.lessons import PAGES, LessonError, bundled_lessons, read_lesson
from robustviz.ui.frame import MENU

STEPS = [
    pytest.param(name, number, step, id=f"{name}-{number}")
    for name, lesson in bundled_lessons().items()
    for number, step in enumerate(lesson.steps, start=1)
]
OWN = b"""
title = "Mine"
[[step]]
title = "One"
page = "filter"
text = "![picture](http://127.0.0.1:9/x.png)"
predict = "Well?"
answer = "So."
settings = { d = 3 }
"""


def strings_in(value):
    """The texts of a chart without their tags, however deep in JSON they lie."""
    if isinstance(value, str) and value.startswith('{"'):
        value = json.loads(value)
    if isinstance(value, str):
        yield re.sub(r"<[^>]*>", " ", value)
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings_in(each)


def words_on(page):
    """Everything that the page says, in order, with the text inside its charts."""
    for element in page.main:
        if element.type == "metric":
            yield f"{element.label} {element.value}"
        elif element.type == "bidi_component":
            yield from strings_in(element.proto.json)
        elif isinstance(getattr(element, "value", None), str):
            yield element.value


@pytest.mark.parametrize(("name", "number", "step"), STEPS)
def test_a_step_shows_the_numbers_that_it_claims(open_page, name, number, step):
    settings = {key: str(value) for key, value in step.settings.items()}
    page = open_page(step.page, lesson=name, step=str(number), shown="1", **settings)
    assert not page.exception
    assert not page.warning
    assert step.answer in [each.value for each in page.markdown]
    said = "\n".join(text for text in words_on(page) if text != step.answer)

    assert step.claims
    for claim in step.claims:
        assert claim.value in map(float, re.findall(r"\d+(?:\.\d+)?", step.answer))
        found = re.findall(claim.after + r"\W{0,6}(\d[\d,]*(?:\.\d+)?)", said)
        assert found, f"the page never says {claim.after!r} before a number"
        shown = float(found[-1].replace(",", ""))
        assert shown == pytest.approx(claim.value, rel=claim.within), claim.after


def test_a_step_asks_before_it_shows(open_page):
    step = bundled_lessons()["filtering"].steps[0]
    page = open_page(step.page, lesson="filtering", step="1")
    assert step.predict in page.info[0].value
    assert step.answer not in [each.value for each in page.markdown]
    page.button(key="lesson-forward").click().run()
    assert step.answer in [each.value for each in page.markdown]


@pytest.mark.parametrize("place", [{"lesson": "x"}, {"lesson": "filtering", "step": "99"}])
def test_a_link_to_no_step_says_so(open_page, place):
    assert "not here" in open_page("filter", **place).warning[0].value


def test_a_lecturers_own_lesson_runs_and_fetches_no_picture(open_page):
    page = open_page()
    page.file_uploader[0].upload("mine.toml", OWN).run()
    assert "One" in page.title[0].value
    assert page.select_slider(key="d").value == 3
    assert "[picture](http://127.0.0.1:9/x.png)" in [each.value for each in page.markdown]


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"\xff\xfe", "not TOML"),
        (b"title = ", "not TOML"),
        (b'title = "x"', r"no \[\[step\]\]"),
        (OWN.replace(b'"filter"', b'"../app"'), "Step 1 needs a page"),
        (OWN.replace(b"predict", b"ask"), "Step 1 needs a text called predict"),
        (OWN + b"claims = [{ value = 1 }]", "Step 1 has a claim"),
        (OWN * 2000, "bytes at most"),
    ],
)
def test_a_faulty_lesson_gets_its_cause(raw, cause):
    with pytest.raises(LessonError, match=cause):
        read_lesson(raw)


def test_a_lesson_may_use_every_page():
    assert {f"pages/{page}.py" for page in PAGES} == set(MENU) - {"app.py"}
