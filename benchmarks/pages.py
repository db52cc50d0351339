"""How long each page takes to draw its chart, and to answer a control, in a real browser."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.measure import print_table, timed
from benchmarks.serving import PROJECTOR, chromium, served
from robustviz.ui.frame import MENU

REPEATS = 3
CHART = "() => document.querySelector('.js-plotly-plot:not([data-old]) .main-svg')"
MARK_OLD = "charts => charts.forEach((chart) => (chart.dataset.old = 1))"
# Resolves once a chart has been drawn with other data than it holds now.
WATCH = """() => {
  const look = () => [...document.querySelectorAll('.js-plotly-plot')]
    .map((chart) => JSON.stringify(chart.data)).join();
  const before = look();
  window.changed = () => look() !== before && look();
}"""


def _by_link(page: Page, url: str) -> None:
    page.goto(url)
    page.wait_for_function(CHART)


def _by_menu(page: Page, label: str) -> None:
    page.get_by_role("link", name=label, exact=True).click()
    page.wait_for_function(CHART)


def _move_slider(page: Page) -> None:
    page.locator("input[type=range]:not(.rv-scrub):enabled").first.press("ArrowLeft")
    page.wait_for_function("changed()", polling=50)


def _settle(page: Page) -> None:
    page.wait_for_timeout(500)
    page.wait_for_selector("[data-test-script-state=notRunning]")


def _rows(browser: Browser, url: str) -> Iterator[list[object]]:
    page = browser.new_page(viewport=PROJECTOR)
    for script, label in MENU.items():
        address = url + ("" if script == "app.py" else script[len("pages") : -len(".py")])
        first = timed(partial(_by_link, page, address))[1]
        links, menus, controls = [], [], []
        for _ in range(REPEATS):
            _settle(page)
            links.append(timed(partial(_by_link, page, address))[1])
            _by_link(page, url + ("/depth" if label == "Filter" else "/filter"))
            _settle(page)
            page.locator(".js-plotly-plot").evaluate_all(MARK_OLD)
            menus.append(timed(partial(_by_menu, page, label))[1])
        has_slider = page.locator("input[type=range]:not(.rv-scrub):enabled:visible").count()
        for _ in range(REPEATS if has_slider else 0):
            _settle(page)
            page.evaluate(WATCH)
            controls.append(timed(partial(_move_slider, page))[1])
        yield [label, first, median(links), median(menus), median(controls) if controls else "–"]


def main() -> None:
    header = ["Page", "First visit to a new server", "From a link", "From the menu", "A slider"]
    with served() as server, chromium() as browser:
        print_table("Seconds until the chart is drawn", header, _rows(browser, server.url))


if __name__ == "__main__":
    main()
