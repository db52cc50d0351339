"""How long each page takes to draw its chart, and to answer a control, in a real browser."""

from collections.abc import Iterator, Mapping
from functools import partial
from statistics import median

from playwright.sync_api import Page

from benchmarks.measure import print_table, timed
from benchmarks.serving import PROJECTOR, chromium, served
from robustviz.ui.frame import MENU

REPEATS = 3
SLIDERS = "input[type=range]:not(.rv-scrub):enabled"
CHART = "() => document.querySelector('.js-plotly-plot:not([data-old]) .main-svg')"
MARK_OLD = "charts => charts.forEach((chart) => (chart.dataset.old = 1))"
# Resolves once the charts or the figures under them are not what they are now.
WATCH = """() => {
  const look = () => [...document.querySelectorAll('.js-plotly-plot')]
    .map(({ data, layout }) => JSON.stringify([data, layout?.shapes, layout?.annotations])).join()
    + [...document.querySelectorAll('[data-testid=stMetricValue]')].map((each) => each.innerText);
  const before = look();
  window.changed = () => look() !== before && look();
}"""
COUNTED_SECONDS = 2
COUNT_FRAMES = """(seconds) => new Promise((done) => {
  let frames = 0;
  document.querySelector('.js-plotly-plot').on('plotly_react', () => frames++);
  setTimeout(() => done(frames), 1000 * seconds);
})"""
# Timed in the page, from the press itself: Playwright first waits for a button to hold still.
TIME_PAUSE = """(button) => new Promise((done) => {
  const began = performance.now();
  button.click();
  setInterval(() => document.querySelector('.st-key-gan_step button:enabled')
    && done((performance.now() - began) / 1000), 10);
})"""


def _by_link(page: Page, url: str) -> None:
    page.goto(url)
    page.wait_for_function(CHART)


def _by_menu(page: Page, label: str) -> None:
    page.get_by_role("link", name=label, exact=True).click()
    page.wait_for_function(CHART)


def _move_slider(page: Page) -> None:
    page.locator(SLIDERS).first.press("ArrowRight")
    page.wait_for_function("changed()", polling=50)


def _settle(page: Page) -> None:
    page.wait_for_timeout(500)
    page.wait_for_selector("[data-test-script-state=notRunning]")


def _training(page: Page, url: str) -> list[float]:
    """Frames a second while a GAN trains, and the seconds that Pause takes."""
    _by_link(page, f"{url}/gan")
    page.get_by_role("button", name="Run", exact=True).click()
    page.locator(".heatmaplayer image").wait_for()
    frames = page.evaluate(COUNT_FRAMES, COUNTED_SECONDS)
    paused = page.get_by_role("button", name="Pause", exact=True).evaluate(TIME_PAUSE)
    return [frames / COUNTED_SECONDS, paused]


def _rows(page: Page, url: str, menu: Mapping[str, str]) -> Iterator[list[object]]:
    for script, label in menu.items():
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
        sliders = page.locator(f"{SLIDERS}:visible")
        for _ in range(REPEATS if sliders.count() else 0):
            _settle(page)
            if sliders.first.input_value() == sliders.first.get_attribute("max"):
                break
            page.evaluate(WATCH)
            controls.append(timed(partial(_move_slider, page))[1])
        yield [label, first, median(links), median(menus), median(controls) if controls else "–"]


def main(menu: Mapping[str, str] = MENU) -> None:
    header = ["Page", "First visit to a new server", "From a link", "From the menu", "A slider"]
    with served() as server, chromium() as browser:
        page = browser.new_page(viewport=PROJECTOR)
        print_table("Seconds until the chart is drawn", header, _rows(page, server.url, menu))
        header = ["Frames a second", "Seconds to pause"]
        print_table("Live training", header, [_training(page, server.url)])


if __name__ == "__main__":
    main()
