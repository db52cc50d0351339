import csv
import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from robustviz.tables.examples import EXAMPLES

# Were any of these obeyed, the browser would ask this app's own server for /planted.
MARKUP = [
    "![x](/planted) **b** $x^2$",
    "<img src=/planted><a href='/planted'>a</a>",
    "</script><script>fetch('/planted')</script>",
    "=HYPERLINK(1) `![x](/planted)",
]


def upload(page, name, content):
    expect(page.get_by_text("Most revealing view")).to_be_visible()
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).locator("visible=true").click()
    return Path(started.value.path()).read_bytes()


def press(page, label):
    page.get_by_role("button", name=label).locator("visible=true").click()


def test_the_analysts_first_five_minutes(visit):
    saved_in_germany = EXAMPLES["mistyped"].content().replace(b",", b";").replace(b".", b",")
    page = visit("/your_data")
    upload(page, "field notes.csv", b"Season 2007\n\n" + saved_in_germany)
    verdict = page.locator(".st-key-verdict")
    expect(verdict).to_contain_text(re.compile(r"field notes\.csv \d of 344 rows"))
    expect(verdict).to_contain_text("Gentoo")
    expect(verdict).to_contain_text("Left out line 1 above the table")
    found = int(re.search(r"(\d) of 344", verdict.inner_text())[1])
    expect(page.locator("canvas td", has_text="bill_length_mm is 386")).to_be_attached()

    # A click on the row that is farthest from the bulk rings it in all three views.
    places = page.locator(".subplot.x3y3 .point").evaluate_all(
        "points => points.map((point) => point.getBoundingClientRect().toJSON())"
    )
    top = min(places, key=lambda place: place["y"])
    page.mouse.click(top["x"] + top["width"] / 2, top["y"] + top["height"] / 2, delay=100)
    expect(page.get_by_text(re.compile("line 17: bill_length_mm is 386"))).to_be_attached()
    rings = page.locator(".subplot .point[style*='stroke: rgb(230, 159, 0)']")
    expect(rings).to_have_count(3)
    press(page, "Keep")
    expect(verdict).to_contain_text(f"{found - 1} of 344")

    # A lasso round the whole of that view fills the list.
    expect(rings).to_have_count(0)
    box = page.evaluate(
        "document.querySelector('.x3y3 .nsewdrag').getBoundingClientRect().toJSON()"
    )
    left, top, right, foot = box["left"] + 1, box["top"] + 1, box["right"], box["bottom"]
    page.mouse.move(left, top)
    page.mouse.down()
    for corner in ((right, top), (right, foot), (left, foot)):
        page.mouse.move(*corner)
    page.mouse.up()
    expect(page.get_by_text(re.compile(r"^3\d\d selected"))).to_be_visible()
    press(page, "Deselect")
    expect(page.get_by_text("Undo my decisions").first).to_be_visible()

    open_tab(page, "Cell map")
    expect(page.get_by_text("Code for missing")).to_be_visible()
    open_tab(page, "Does it matter?")
    expect(page.get_by_text("Without the outliers", exact=True)).to_be_visible()
    open_tab(page, "Watch the filter")
    page.get_by_role("button", name="Step forward").click()
    expect(page.locator(".rv-title")).to_contain_text("cut")

    open_tab(page, "Download")
    cleaned = download(page, "Table without outliers").splitlines()
    assert len(cleaned) == 345 - (found - 1)
    assert set(cleaned) < set(saved_in_germany.splitlines())
    assert b"kept by you" in download(page, "Table with verdicts")

    # The link carries nothing of the file to somebody else.
    expect(visit(page.url).locator(".st-key-verdict")).to_contain_text("penguins.csv")


def test_markup_in_names_and_ids_stays_text(visit, tmp_path):
    data = np.random.default_rng(0).normal(size=(120, 2)).round(2)
    data[:40, 0] += 12
    data[50, 1] = 90
    frame = pd.DataFrame(dict(zip(MARKUP, data.T, strict=False)))
    frame[MARKUP[2]] = np.where(np.arange(120) < 40, MARKUP[0], MARKUP[1])
    frame[MARKUP[3]] = [f"{MARKUP[row % 4]} {row}" for row in range(120)]
    page, requests = visit("/your_data"), []
    page.context.on("request", lambda request: requests.append(request.url))
    upload(page, "![x](planted) <img src=planted>.csv", frame.to_csv(index=False).encode())

    def assert_inert():
        assert page.locator("[href*=planted], [src*=planted], .katex").count() == 0
        assert [url for url in requests if url.endswith("/planted")] == []

    expect(page.locator(".st-key-verdict")).to_contain_text("![x](planted) <img src=planted>")
    expect(page.locator(".st-key-verdict")).to_contain_text(MARKUP[0])
    landmarks = {
        "Rows": page.locator(".x2title").filter(has_text="<img src=/planted>"),
        "Cell map": page.locator(".ytick").filter(has_text="</script>"),
        "Does it matter?": page.locator(".ytick").filter(has_text="![x](/planted)").first,
        "Watch the filter": page.locator(".rv-chart .xtitle, .rv-chart .ytitle").first,
        "Download": page.get_by_text("The Python lines"),
    }
    for tab, landmark in landmarks.items():
        open_tab(page, tab)
        expect(landmark).to_be_visible()
        assert_inert()

    cells = csv.reader(io.StringIO(download(page, "Table with verdicts").decode()))
    assert not [cell for row in cells for cell in row if cell.startswith("=")]
    (report := tmp_path / "report.html").write_bytes(download(page, "Report"))
    requests.clear()
    page.goto(report.as_uri())
    expect(page.get_by_text("Most revealing view")).to_be_visible()
    expect(page.locator("#findings")).to_contain_text(MARKUP[1])
    assert_inert()
    assert requests == [report.as_uri()]
