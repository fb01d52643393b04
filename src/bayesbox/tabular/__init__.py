"""Data frames and files, and the few sums that a test needs from them.

An analysis goes through three stages:

- `opening` makes a `Table`, over a data frame (`frames`) or a file (`files`). A file is `typed`
  or `text`, which `workbooks` become. Text has a `layout`, a `notation` and perhaps `strays`.
- The table prepares `Rows`, and their `engine` totals them by stored label, for `counts` or for
  `measurements` (by way of `sums`). Or `columns` fetches them whole.
- `grouping` tidies the `labels` and lays the totals out as a batch, and `scatter` pools them into
  the `moments` that a test takes.

Engines and readers are imported when a table is first opened, not with this package.
"""

from bayesbox.tabular.columns import Columns, read_columns
from bayesbox.tabular.labels import Factor
from bayesbox.tabular.opening import as_table, read_table
from bayesbox.tabular.table import Table

__all__ = ["Columns", "Factor", "Table", "as_table", "read_columns", "read_table"]
