import re

from playwright.sync_api import expect


def test_the_viewer_turns_the_half_plane_and_drags_the_point(visit):
    page = visit("/depth?v=1&point=own&point_x=-2&point_y=-3&angle=30")
    depth = page.get_by_test_id("stMetricValue").first
    expect(depth).to_have_text("0.0%")
    expect(page.get_by_text(re.compile(r"4\d\d of 500 rows|500 of 500 rows"))).to_be_visible()

    def centre_of(mark):
        box = page.locator(".subplot.xy .scatterlayer .trace").nth(mark).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    (x, y), median = centre_of(-1), centre_of(-2)
    page.mouse.move(x + 60, y)
    page.mouse.down()
    page.mouse.move(x - 40, y + 40, steps=4)
    # The count follows while the button is down, and the address only when it is up.
    expect(page.get_by_text(re.compile(r"^0 of 500 rows"))).to_be_visible()
    expect(page).to_have_url(re.compile("angle=30"))
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"angle=22[3-7]"))

    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(*median, steps=4)
    page.mouse.up()
    expect(depth).to_have_text(re.compile(r"4[2-5]\.\d%"))
    expect(page).to_have_url(re.compile(r"point_x=0\.[34]"))
    expect(page.get_by_text("Depths and regions are exact")).to_be_in_viewport(ratio=1)

    page.get_by_text("Take it away").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Animation (HTML)").click()
    assert saved.value.path().read_text(encoding="utf-8").count("rows are in this half") == 36
