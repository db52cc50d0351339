from docs.catalogue_tables import PAGE, rebuilt


def test_the_tables_in_the_docs_are_current():
    page = PAGE.read_text(encoding="utf-8")
    assert page == rebuilt(page), "run: python docs/catalogue_tables.py"
