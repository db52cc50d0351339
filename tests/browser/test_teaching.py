import re

from playwright.sync_api import expect

PLOT = ".nsewdrag[data-subplot=xy]"


def board_point(page, x, y):
    """The screen position of a point of the board, which spans −5..13 by −6..6."""
    expect(page.locator(PLOT)).to_be_visible()
    # Plotly replaces this element on each redraw, so it is found and measured in one go.
    box = page.evaluate("(plot) => document.querySelector(plot).getBoundingClientRect()", PLOT)
    return box["x"] + box["width"] * (x + 5) / 18, box["y"] + box["height"] * (6 - y) / 12


def test_dragging_and_painting_stay_within_the_budget(visit):
    page = visit("/adversary?v=1&eps=0.05&moves=0_8.00_4.00")
    expect(page.get_by_text(re.compile(r"Errors: .*JS-GAN"))).to_be_visible()

    page.mouse.move(*board_point(page, 8, 4))
    page.mouse.down()
    page.mouse.move(*board_point(page, 10, -4), steps=5)
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"moves=0_(9\.9|10\.0)\d_-(3\.9|4\.0)\d(&|$)"))

    page.mouse.move(*board_point(page, 12, 4))
    page.mouse.down()
    expect(page.get_by_text("15 of your 15 moves spent")).to_be_visible()
    # The quick estimators answer while the button is still down, and the GAN after it.
    expect(
        page.get_by_text(re.compile(r"Errors: Mean 0\.[567]\d.*Filter 0\.[01]\d$"))
    ).to_be_visible()
    page.mouse.up()
    expect(page.get_by_text(re.compile(r"Errors: .*JS-GAN"))).to_be_visible()

    page.get_by_role("button", name="Start again").click()
    expect(page.get_by_text("0 of your 15 moves spent")).to_be_visible()


def test_a_lesson_asks_shows_and_moves_on_by_key(visit):
    page = visit("/")
    page.get_by_role("button", name="Filtering").click()
    expect(page.get_by_text("Predict.")).to_be_visible()
    chart = page.get_by_text("All rows together")
    expect(chart).to_be_attached()
    expect(chart).to_be_hidden()
    expect(page.locator(".katex").first).to_be_visible()

    page.keyboard.press("ArrowRight")
    expect(chart).to_be_visible()
    expect(page.get_by_role("button", name="Next")).to_be_visible()
    page.keyboard.press("PageDown")
    expect(page).to_have_url(re.compile("step=2"))
    expect(page.get_by_text("Predict.")).to_be_visible()


def test_presenting_enlarges_the_type_and_still_fits(visit):
    page = visit("/filter")
    expect(page.locator(".rv-running").first).to_be_visible()
    page.get_by_text("Present", exact=True).click()
    expect(page.locator("html")).to_have_css("font-size", "20px")
    expect(page.get_by_text("Dimension, d")).not_to_be_in_viewport()
    expect(page.locator(".rv-listing li").last).to_be_in_viewport(ratio=1)
    expect(page).to_have_url(re.compile("present=1"))


def test_a_run_and_its_figure_can_be_taken_away(visit, tmp_path):
    page = visit("/filter")
    for kind, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        page.locator(".rv-chart").hover()
        with page.expect_download() as saved:
            page.get_by_role("button", name=f"Save as {kind}").click()
        assert saved.value.path().read_bytes().startswith(start)

    page.get_by_text("Take it away").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Animation (HTML)").click()
    saved.value.save_as(tmp_path / "run.html")
    exported = visit((tmp_path / "run.html").as_uri())
    exported.get_by_role("button", name="Step forward").click()
    expect(exported.locator(".rv-caption")).to_contain_text("The cut takes")
    expect(exported.get_by_text("About to go")).to_be_visible()
