"""Files to frames and back."""

from robustviz.tables.reader import load_table, read_table
from robustviz.tables.records import ReadOptions, Table, TableError

__all__ = ["ReadOptions", "Table", "TableError", "load_table", "read_table"]
