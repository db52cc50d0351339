import re

from playwright.sync_api import expect

# Streamlit may replace a component, and the chart is then out of the page for a moment.
CHART = "document.querySelector('.js-plotly-plot')?"


def status(page):
    return page.locator(".st-key-gan_status")


def step(page):
    """The line is blank for a moment during a rerun."""
    words = status(page).get_by_text(re.compile(r"tep \d+")).inner_text()
    return int(re.search(r"tep (\d+)", words)[1])


def press(page, name):
    page.get_by_role("button", name=name, exact=True).locator("visible=true").click()


def wait_until_drawn(page, at_least):
    """The error curve in the browser has reached this step."""
    curve = f"{CHART}._fullData?.find(trace => trace.name.startsWith('GAN <b>'))"
    page.wait_for_function(f"{curve}?.x.at(-1) >= {at_least}")


def test_live_training_pauses_steps_keeps_its_zoom_and_finishes(visit):
    page = visit("/gan?n=100")
    expect(page.locator(".scatterlayer .point").first).to_be_visible()
    arena = page.locator(".nsewdrag").first.bounding_box()
    page.mouse.move(arena["x"] + 80, arena["y"] + 80)
    page.mouse.down()
    page.mouse.move(arena["x"] + 260, arena["y"] + 260, steps=4)
    page.mouse.up()
    width = f"(([low, high]) => high - low)({CHART}._fullLayout.xaxis.range ?? [])"
    page.wait_for_function(f"{width} < 8")

    page.get_by_text("Slow motion").click()
    press(page, "Run")
    wait_until_drawn(page, 4)
    expect(page.locator(".heatmaplayer image")).to_be_visible()
    press(page, "Pause")
    expect(page.locator(".st-key-gan_step button:visible")).to_be_enabled()
    page.wait_for_timeout(700)
    paused_at = step(page)
    page.wait_for_timeout(1000)
    assert step(page) == paused_at
    page.keyboard.press("ArrowRight")
    expect(status(page)).to_contain_text(f"Step {paused_at + 1} of")

    page.get_by_text("Slow motion").click()
    press(page, "Run")
    expect(status(page)).to_contain_text("Finished")
    wait_until_drawn(page, step(page))
    page.wait_for_function(f"{width} < 8")
    press(page, "Reset")
    expect(status(page)).to_contain_text("Press Run")
    expect(page.locator(".heatmaplayer image")).to_have_count(0)


def test_a_trained_link_exports_a_file_that_plays_alone(visit, tmp_path):
    page = visit("/gan?n=20&gan_trained=1")
    expect(status(page)).to_contain_text("Finished")
    last = step(page)
    page.get_by_text("Take it away").click()
    with page.expect_download() as download:
        press(page, "Animation (HTML)")
    download.value.save_as(file := tmp_path / "run.html")

    page.goto(file.as_uri())
    page.locator(".rv-scrub").press("End")
    expect(page.locator(".rv-title")).to_have_text(f"Finished at step {last}")
    wait_until_drawn(page, last)
    expect(page.locator(".heatmaplayer image")).to_be_visible()


def test_the_lower_bound_plays_up_to_the_divergence(visit):
    page = visit("/gan?gan_view=scoring")
    expect(page.locator(".rv-caption")).to_contain_text(": 0% of the true divergence")
    page.locator(".rv-scrub").press("End")
    expect(page.locator(".rv-caption")).to_contain_text(": 100% of the true divergence")
