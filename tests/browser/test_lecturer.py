import re

from playwright.sync_api import expect


def test_the_lecturers_first_five_minutes(visit):
    page = visit("/")
    expect(page.locator(".main-svg").first).to_be_visible()
    page.get_by_role("link", name="Contamination", exact=True).click()
    expect(page.get_by_text("All rows together")).to_be_visible()

    # In 500 dimensions the outliers stand out only along the top eigenvector.
    page.get_by_role("slider", name="Dimension, d").press("End")
    expect(page).to_have_url(re.compile(r"[?&]d=500"))
    shares = page.get_by_text(re.compile("of outliers stand out"))
    expect(shares).to_have_text([re.compile(r"^\d%"), re.compile(r"^\d%"), re.compile(r"^9\d%")])

    page.get_by_role("link", name="Filter", exact=True).click()
    title, running = page.locator(".rv-title"), page.locator(".rv-running")
    expect(title).to_contain_text("look")
    expect(page).to_have_url(re.compile(r"/filter\?.*d=500"))
    expect(running.first).to_contain_text("top eigenpair")

    page.get_by_role("button", name="Step forward").click()
    expect(title).to_contain_text("cut")
    expect(running).to_contain_text("Otherwise remove")
    expect(page.locator(".rv-tally")).to_contain_text(re.compile(r"Bad rows removed: 3\d\d of 400"))
    page.keyboard.press("ArrowLeft")
    expect(title).to_contain_text("look")

    page.get_by_role("button", name="Play").click()
    expect(page.locator(".rv-caption")).to_contain_text("Stopped")
    expect(page.get_by_role("button", name="Play")).to_be_visible()

    # The link opens the same picture for somebody else.
    other = visit(page.url)
    other.get_by_role("button", name="Play").click()
    expect(other.locator(".rv-caption")).to_have_text(page.locator(".rv-caption").inner_text())


def test_pause_holds_the_frame(visit):
    page = visit("/filter?v=1&rule=filter-bounded&outliers=clusters&distance=30&d=2")
    # Both presses at once, so that a slow machine cannot play to the end between them.
    page.get_by_role("button", name="Play").evaluate("play => { play.click(); play.click() }")
    held = page.locator(".rv-title").inner_text()
    page.wait_for_timeout(2000)
    assert page.locator(".rv-title").inner_text() == held
    assert "stop" not in held
