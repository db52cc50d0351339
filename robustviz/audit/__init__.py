"""An analyst's table in, findings out: which rows are wrong, why, and whether it matters."""

from robustviz.audit.faults import Fault
from robustviz.audit.groups import Contrast, Explanation, Group
from robustviz.audit.impact import Impact
from robustviz.audit.result import Audit, Verdict
from robustviz.audit.scanning import SENSITIVITY_RANGE, scan
from robustviz.audit.views import Distances, Replay, View

__all__ = [
    "SENSITIVITY_RANGE",
    "Audit",
    "Contrast",
    "Distances",
    "Explanation",
    "Fault",
    "Group",
    "Impact",
    "Replay",
    "Verdict",
    "View",
    "scan",
]
