"""The analyst's report: one HTML file that needs no network."""

from plotly.offline import get_plotlyjs

from robustviz.audit import Fault
from robustviz.figures import audit_cells, audit_views
from robustviz.figures.animation import PLAYER_JS, to_json
from robustviz.reports.analysis import Analysis
from robustviz.reports.statistics import EXPLANATION, impact_table
from robustviz.reports.templating import TEMPLATES

# A report is for reading; the marked table has every row.
MOST_ROWS = 500


def html_report(analysis: Analysis) -> str:
    table, audit = analysis.table, analysis.audit
    explained = audit_cells.rows_to_explain(audit)
    rows = explained[:MOST_ROWS]
    columns = audit_cells.mapped_columns(audit, rows)
    typed = table.as_typed(rows, [audit.columns[column] for column in columns])
    findings = [
        {
            "name": name,
            "reason": audit.reasons[row],
            "cells": list(zip(cells, audit.cell_map[row, columns].tolist(), strict=True)),
        }
        for row, name, cells in zip(rows, analysis.row_names(rows), typed.to_numpy(), strict=True)
    ]
    pair = audit_views.telling_pair(audit)
    figures = {"views": audit_views.linked_views(audit, table.lines, table.line_word, pair)}
    if len(audit.outliers) and len(audit.columns) > 1:
        figures["correlations"] = audit_cells.correlations(audit.impact)
    faults = sorted({Fault(code) for finding in findings for _, code in finding["cells"]})

    return TEMPLATES.get_template("analyst.html").render(
        analysis=analysis,
        audit=audit,
        findings=findings,
        unlisted=len(explained) - len(rows),
        columns=list(typed.columns),
        looks={int(fault): audit_cells.CELL_LOOKS[fault] for fault in faults if fault},
        statistics=impact_table(audit),
        explanation=EXPLANATION,
        how_to_read=audit_views.HOW_TO_READ,
        thinning=audit_views.Drawn.of(audit).note,
        charts=list(figures),
        figures=to_json(figures),
        library=get_plotlyjs(),
        drawing=PLAYER_JS,
    )
