"""Twenty visitors on one server: some upload, some train, and then all leave."""

import re
import time

import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.measure import MB
from benchmarks.serving import STREAMLIT_RUN, served
from robustviz.ui.housekeeping import SWEEP_SECONDS

pytestmark = pytest.mark.release

UPLOADERS, TRAINERS = 12, 8
ROWS, COLUMNS = 100_000, 10
CROWDED_MS = 300_000
RECONNECT_SECONDS = 20
GAN_ERROR = """() => document.querySelector('.js-plotly-plot').data
    .find((trace) => trace.name?.startsWith('GAN <b>')).name"""


def file_of(visitor):
    """A table whose size, column names and one wrong cell are this visitor's alone."""
    rows = np.random.default_rng(visitor).normal(50, 5, (ROWS + visitor, COLUMNS)).round(4)
    rows[visitor, 0] = 7000 + visitor
    frame = pd.DataFrame(rows, columns=[f"owner{visitor}x{column}" for column in range(COLUMNS)])
    content = frame.to_csv(index=False).encode()
    return {"name": f"owner{visitor}x.csv", "mimeType": "text/csv", "buffer": content}


def hold_class(visit, url, uploaders, trainers):
    """Everybody arrives, then everybody starts at once. Returns their pages."""
    uploading, training = [], []
    for address in ["your_data"] * uploaders + [f"gan?seed={i // 2}" for i in range(trainers)]:
        page = visit(f"{url}/{address}")
        page.set_default_timeout(CROWDED_MS)
        page.locator(".main-svg").first.wait_for()
        (uploading if address == "your_data" else training).append(page)
    for page in training:
        page.get_by_role("button", name="Run", exact=True).click()
    for visitor, page in enumerate(uploading):
        page.locator("input[type=file]").set_input_files(file_of(visitor))
    for visitor, page in enumerate(uploading):
        verdict = page.locator(".st-key-verdict")
        expect(verdict).to_contain_text(f"of {ROWS + visitor:,} rows", timeout=CROWDED_MS)
        reason = f"owner{visitor}x0 is 7,?{visitor:03}"
        expect(page.locator("canvas td", has_text=re.compile(reason))).to_be_attached()
        assert set(re.findall(r"owner(\d+)x", page.content())) == {str(visitor)}
    for page in training:
        expect(page.locator(".st-key-gan_status")).to_contain_text("Finished", timeout=CROWDED_MS)
    return uploading, training


def leave(pages):
    for page in pages:
        expect(page.get_by_test_id("stException")).to_have_count(0)
        page.goto("about:blank")
    time.sleep(RECONNECT_SECONDS + 2 * SWEEP_SECONDS)


def test_a_class_shares_a_server_and_nothing_else(visit):
    command = [*STREAMLIT_RUN, f"--server.disconnectedSessionTTL={RECONNECT_SECONDS}"]
    with served(command) as server:
        memory = psutil.Process(server.pid).memory_info
        [uploader], [alone] = hold_class(visit, server.url, 1, 1)  # loads every library
        alone.wait_for_timeout(2000)
        undisturbed = alone.evaluate(GAN_ERROR)
        leave([uploader, alone])
        before = memory().rss

        uploading, training = hold_class(visit, server.url, UPLOADERS, TRAINERS)
        crowded = memory().rss
        training[-1].wait_for_timeout(2000)
        errors = [page.evaluate(GAN_ERROR) for page in training]
        assert errors[0] == undisturbed
        assert errors[::2] == errors[1::2]  # neighbours share a seed
        assert len(set(errors)) > 1
        assert not any(re.search(r"owner\d+x", page.content()) for page in training)

        leave(uploading + training)
        after = memory().rss
    print(f"MB before, in and after the class: {[round(x / MB) for x in (before, crowded, after)]}")
    assert crowded - before > UPLOADERS * ROWS * COLUMNS * 8
    assert after - before < (crowded - before) / 4
