"""Data frames and files, and the few sums that a test needs from them.

Engines and readers are imported when a table is first opened, not with this package.
"""

from bayesbox.tabular.columns import Columns, read_columns
from bayesbox.tabular.labels import Factor
from bayesbox.tabular.opening import as_table, read_table
from bayesbox.tabular.table import Table

__all__ = ["Columns", "Factor", "Table", "as_table", "read_columns", "read_table"]
