"""Robust estimation in high dimensions, and a scan that finds the wrong rows of a table."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from robustviz.audit import Audit as Audit
    from robustviz.audit import scan as scan
    from robustviz.contamination import Scenario as Scenario
    from robustviz.estimators.catalogue import list_estimators as list_estimators
    from robustviz.estimators.catalogue import make_estimator as make_estimator
    from robustviz.estimators.pca import RobustPCA as RobustPCA
    from robustviz.estimators.sever import Sever as Sever
    from robustviz.estimators.signatures import spectral_signatures as spectral_signatures
    from robustviz.tables import TableError as TableError
    from robustviz.tables import read_table as read_table

# In the app, a visitor's memory must return when they leave, and Arrow's own allocator keeps what
# their thread has freed. Arrow reads this when it loads, which is before any page can say so.
if "streamlit" in sys.modules:
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")

# Names load on first use, so that the command line pays only for the libraries it needs.
_HOMES = {
    "Audit": "audit",
    "scan": "audit",
    "Scenario": "contamination",
    "list_estimators": "estimators.catalogue",
    "make_estimator": "estimators.catalogue",
    "RobustPCA": "estimators.pca",
    "Sever": "estimators.sever",
    "spectral_signatures": "estimators.signatures",
    "TableError": "tables",
    "read_table": "tables",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'robustviz' has no attribute {name!r}")
    return getattr(import_module(f"robustviz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
