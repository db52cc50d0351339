"""A file that is replaced or removed leaves the memory, though the visitor stays."""

import gc
import weakref

import pytest
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager

from robustviz.tables.examples import EXAMPLES

UPLOADS = {
    "your_data": "analyst",
    "pca": "pca_upload",
    "poisoning": "poisoning_upload",
    "backdoor": "backdoor_upload",
}


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("your_data", {}),
        ("your_data", {"data_tab": "opinion"}),
        ("pca", {}),
        ("poisoning", {}),
        ("backdoor", {"source_digit": "1", "target_digit": "1"}),
    ],
)
def test_nothing_holds_a_file_that_has_gone(open_page, name, query):
    page, key, watched = open_page(name, **query), UPLOADS[name], []
    for file_name in ("first.csv", "second.csv"):
        uploader = page.file_uploader(key=f"{key}_file").clear()
        uploader.upload(file_name, EXAMPLES["mistyped"].content()).run()
        upload = page.session_state[key]
        watched += map(weakref.ref, (upload, upload.table.frame, upload.keep))
    del upload
    page.file_uploader(key=f"{key}_file").clear().run()
    gc.collect()
    assert not page.exception
    assert [each() for each in watched] == [None] * len(watched)


def test_a_reading_option_still_reaches_the_file(open_page):
    page = open_page("your_data")
    page.file_uploader(key="analyst_file").upload("t.csv", EXAMPLES["mistyped"].content()).run()
    upload = page.session_state["analyst"]
    page.number_input(key=f"header_line_{upload.reading_id}").set_value(0).run()
    assert upload.given.header_line == 0
    page.button(key=f"reset_{upload.reading_id}").click().run()
    assert upload.given.header_line is None


def test_forgetting_after_a_trip_to_another_page_frees_streamlits_copy(open_page, monkeypatch):
    freed = []
    monkeypatch.setattr(MemoryUploadedFileManager, "remove_file", lambda *a: freed.append(a[-1]))
    page = open_page("your_data")
    page.file_uploader(key="analyst_file").upload("t.csv", EXAMPLES["mistyped"].content()).run()
    file_id = page.file_uploader(key="analyst_file").value.file_id
    page.switch_page("pages/contamination.py").run().switch_page("pages/your_data.py").run()
    page.button(key="analyst_forget").click().run()
    assert freed == [file_id]
    assert "analyst" not in page.session_state
