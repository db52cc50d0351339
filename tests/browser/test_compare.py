import csv
import re

from playwright.sync_api import expect

CHART = "document.querySelector('.js-plotly-plot')"
LONG_STUDY = "/compare?n=20000&d=200&seed=7&compare_estimators=geometric-median&compare_repeats=10"


def status(page):
    return page.locator(".st-key-compare_status")


def fits_done(page):
    return int(re.search(r"(\d+) of", status(page).inner_text())[1])


def test_the_headline_fits_a_projector(visit):
    page = visit("/compare")
    expect(status(page)).to_contain_text("Stored results")
    page.wait_for_function(f"{CHART}?._fullData.some(t => t.name == 'JS-GAN' && t.y.length == 6)")
    expect(page.get_by_text("Error at d = 200")).to_be_in_viewport(ratio=1)


def test_results_stream_in_and_can_be_cancelled_and_saved(visit):
    page = visit(LONG_STUDY)
    curve = f"{CHART}?._fullData.find(trace => trace.name == 'Oracle' && trace.marker)"
    page.wait_for_function(f"{curve}?.y.length > 1")
    expect(status(page)).to_contain_text("Fitting")
    page.get_by_role("button", name="Cancel", exact=True).click()
    expect(status(page)).to_contain_text("Cancelled")
    done = fits_done(page)
    page.get_by_text("Take it away").click()
    page.wait_for_timeout(1000)
    with page.expect_download() as saved:
        page.get_by_role("button", name="Results (CSV)").click()
    with saved.value.path().open() as file:
        lines = list(csv.DictReader(file))
    assert 0 < done <= len(lines) < 120
    assert {line["estimator"] for line in lines} == {"geometric-median", "oracle"}
