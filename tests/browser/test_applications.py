import re

from playwright.sync_api import expect


def metric(page, label):
    return page.get_by_test_id("stMetric").filter(has_text=label).get_by_test_id("stMetricValue")


def test_the_map_and_the_line_recover_step_by_step(visit):
    page = visit("/pca")
    expect(page.get_by_text(re.compile(r"the filter: 0\.\d° off"))).to_be_visible()
    expect(metric(page, "Angle of plain PCA")).to_be_in_viewport()
    page.get_by_role("button", name="Step back").click()
    expect(page.get_by_text(re.compile(r"the filter: [6-8]\d\.\d° off"))).to_be_visible()

    page.get_by_role("link", name="Poisoning", exact=True).click()
    expect(page.locator(".rv-tally")).to_contain_text("Poison removed: 0 of 100")
    page.get_by_role("slider", name="Step").press("End")
    expect(page.locator(".rv-tally")).to_contain_text("Poison removed: 100 of 100")
    expect(metric(page, "Error with the defence")).to_be_in_viewport()


def test_a_backdoor_is_planted_shown_and_removed(visit):
    page = visit("/backdoor")
    expect(page.get_by_text("Poison, also labelled 7").last).to_be_visible()
    expect(metric(page, "Attack success before")).to_have_text(re.compile(r"(9\d|100)\.\d%"))
    expect(metric(page, "Attack success after")).to_have_text(re.compile(r"^[0-4]\.\d%"))
    expect(page.get_by_role("button", name="Step forward")).to_have_count(1)
    for shown in ("The same with the trigger", "Learned representation", "All scores"):
        page.get_by_role("button", name="Step forward").click()
        expect(page.get_by_text(shown, exact=True)).to_be_visible()
