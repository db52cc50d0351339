"""The view of the five tables of Zhu's talk, from the stored run."""

import pandas as pd
import streamlit as st

from robustviz.figures.compare_tables import table_figure
from robustviz.studies.compare.published import TABLES, Cell, summaries_of
from robustviz.studies.compare.results import outcomes_of, stored, to_csv
from robustviz.studies.compare.summary import Summary
from robustviz.ui import address
from robustviz.ui.live_chart import live_chart
from robustviz.ui.plotly_library import Fill
from robustviz.ui.take_away import download


def tables_view() -> None:
    results = stored("tables")
    with st.sidebar:
        titles = {name: table["title"] for name, table in TABLES.items()}
        about = "In the order of the talk."
        name = address.choice("Table", "compare_table", titles, "location", about, st.radio)
        about = "Every fit of all five tables, with its command and hardware."
        download("Results (CSV)", lambda: to_csv(results), "tables.csv", about)
        st.caption(f"To recompute it: `robustviz reproduce {name}`")
    address.publish()
    outcomes = outcomes_of(results)
    ours, as_published = (summaries_of(name, recipe, outcomes) for recipe in ("fast", "published"))
    as_published = {cell: each for cell, each in as_published.items() if each.errors}
    st.markdown(TABLES[name]["about"])
    hardware = " and ".join(dict.fromkeys(origin.hardware for _, origin in results.values()))
    st.caption(
        f"Stored results, made by `robustviz reproduce` ({hardware}, one core). Bars are "
        "standard deviations. Published figures are the talk's. To agree is to be within two "
        "standard errors. "
        "Our GANs use the fast recipe, which is not the papers', unless they say so."
    )
    live_chart(table_figure(ours, as_published), "compare_chart", Fill(below=5))
    tallies = [f"Against the published error, ours is {_tally(ours)}"]
    if as_published:
        tallies.append(f"With the papers' GAN recipe it is {_tally(as_published)}")
    st.markdown(" ".join(tallies))
    lines = [_line(cell, each, "") for cell, each in ours.items()]
    lines += [_line(cell, each, ", papers' recipe") for cell, each in as_published.items()]
    frame = pd.DataFrame(lines).sort_values("Row", kind="stable")
    decimals = st.column_config.NumberColumn(format="%.4f")
    formats = dict.fromkeys(["Published", "Published sd", "Ours", "Our sd"], decimals)
    formats["CPU s"] = st.column_config.NumberColumn(format="%.2f")
    st.dataframe(frame, hide_index=True, height="content", column_config=formats, placeholder="")


def _tally(ours: dict[Cell, Summary]) -> str:
    verdicts = {cell: cell.verdict(each) for cell, each in ours.items()}
    lower, same, higher = (
        [cell for cell in ours if verdicts[cell] == verdict]
        for verdict in ("lower", "agrees", "higher")
    )
    rows: dict[str, list[str]] = {}
    for cell in higher:
        rows.setdefault(cell.column, []).append(str(cell.row))
    where = "; ".join(
        f"{column} (row{'s' * (len(numbers) > 1)} {', '.join(numbers)})"
        for column, numbers in rows.items()
    )
    return (
        f"lower in **{len(lower)}** cells, agrees in "
        f"**{len(same)}**, and is higher in **{len(higher)}**" + (f": {where}." if where else ".")
    )


def _line(cell: Cell, ours: Summary, recipe: str) -> dict[str, object]:
    published, published_sd = cell.published or (None, None)
    return {
        "Row": f"{cell.row}. {cell.row_label}",
        "Estimator": cell.column + recipe,
        "Published": published,
        "Published sd": published_sd,
        "Ours": ours.mean if ours.errors else None,
        "Our sd": ours.sd,
        "Repeats": len(ours.errors),
        "CPU s": ours.seconds if ours.errors else None,
        "Verdict": cell.verdict(ours),
    }
