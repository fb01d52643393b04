"""A table over the user's own data frame, computed by that frame's engine."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, NoReturn

import narwhals as nw
import numpy as np
from narwhals.dependencies import is_duckdb_relation, is_pandas_dataframe

from bayesbox.errors import InputError
from bayesbox.tabular.engine import Frame, fetch, holds_numbers, indicator, require_flat
from bayesbox.tabular.table import BadCell, Rows, T, Table


class FrameTable(Table):
    def __init__(self, data: Any) -> None:
        if isinstance(data, Mapping):
            data = _from_mapping(data)
        elif isinstance(data, nw.DataFrame | nw.LazyFrame):
            data = data.to_native()
        elif is_pandas_dataframe(data):
            in_index = [name for name in data.index.names if name not in (None, *data.columns)]
            data = data.reset_index(in_index) if in_index else data
        if is_pandas_dataframe(data) or is_duckdb_relation(data):
            names = list(data.columns)
        elif isinstance(
            frame := nw.from_native(data, pass_through=True), nw.DataFrame | nw.LazyFrame
        ):
            names = frame.collect_schema().names()
        else:
            raise InputError(
                "data must be a data frame (pandas, Polars, PyArrow, DuckDB, or Dask with"
                f" narwhals-dask installed), a dict of columns or a path; got {type(data).__name__}"
            )
        self._native = data
        self.columns = tuple(map(str, names))

    def _run(
        self, numbers: Mapping[str, str], labels: Mapping[str, str], work: Callable[[Rows], T]
    ) -> T:
        names = {**numbers, **labels}
        frame = self._select(names, numbers)
        schema = frame.collect_schema()
        for alias, name in names.items():
            require_flat(name, schema[alias])
            if alias in numbers and not holds_numbers(schema[alias]):
                for value in fetch(frame.select(alias), [alias]).values():
                    _refuse_text(name, value)
                frame = frame.with_columns(nw.lit(np.nan).alias(alias))
        is_single = all(schema[alias] == nw.Float32 for alias in numbers)
        floats = [alias for alias in names if alias in numbers or schema[alias].is_float()]
        frame = frame.with_columns(nw.col(alias).cast(nw.Float64) for alias in numbers)
        if not (frame.implementation.is_pandas_like() or frame.implementation.is_dask()):
            frame = frame.with_columns(nw.col(alias).fill_nan(None) for alias in floats)
        try:
            return work(Rows(self, frame, numbers, labels, is_single))
        except BadCell as bad:
            _refuse_cell(frame, bad, names[bad.column])

    def _select(self, names: Mapping[str, str], numbers: Mapping[str, str]) -> Frame:
        """Pick columns by position, since each engine gives some characters in names a meaning."""
        data = self._native
        positions = {alias: self.position(name) for alias, name in names.items()}
        frame: Frame
        if is_pandas_dataframe(data):
            picked = data.iloc[:, list(positions.values())].set_axis(list(names), axis=1)
            picked = picked.reset_index(drop=True)
            for alias, name in numbers.items():
                picked[alias] = _pandas_numbers(name, picked[alias])
            frame = nw.from_native(picked).lazy()
        elif is_duckdb_relation(data):
            # A date would come back as its midnight.
            casts = ["::VARCHAR" if str(kind) == "DATE" else "" for kind in data.types]
            picks = ", ".join(f"#{i + 1}{casts[i]} AS {alias}" for alias, i in positions.items())
            frame = nw.from_native(data.select(picks))
        else:
            frame = nw.from_native(data).lazy()
            frame = frame.select(nw.nth(i).alias(alias) for alias, i in positions.items())
        return frame


def _from_mapping(columns: Mapping[Any, Any]) -> Any:
    import pandas as pd

    try:
        return pd.DataFrame(dict(columns))
    except ValueError:
        shapes = ", ".join(f"{name!r} has shape {np.shape(v)}" for name, v in columns.items())
        raise InputError(f"data must hold columns of one length, but {shapes}") from None


def _pandas_numbers(name: str, column: Any) -> Any:
    """Plain floats from any of pandas' types, columns of Python objects included."""
    if column.dtype.kind not in "biuf":
        column = column.astype(object).where(column.notna(), None)
        _refuse_text(name, column)
    is_single = column.dtype.kind == "f" and getattr(column.dtype, "itemsize", 8) == 4
    return column.to_numpy(dtype=np.float32 if is_single else np.float64, na_value=np.nan)


def _refuse_text(name: str, values: Any) -> None:
    """Refuse a column with anything but numbers, quoting a word in preference to a numeral."""
    numeric = (Real, Decimal, np.bool_, type(None))
    others = [(i, value) for i, value in enumerate(values) if not isinstance(value, numeric)]
    if others:
        words = (cell for cell in others if str(cell[1]).strip("+-.0123456789eE "))
        index, value = next(words, others[0])
        raise InputError(
            f"column {name!r} must hold numbers; got {value!r:.60} at index {index}. Convert the"
            " column, or pass its file's path as data="
        )


def _refuse_cell(frame: Frame, bad: BadCell, name: str) -> NoReturn:
    index = np.argmax(fetch(frame.select(bad=indicator(bad.condition)))["bad"])
    (value,) = fetch(frame.filter(bad.condition).head(1), frame.columns)[bad.column]
    raise InputError(f"column {name!r} has {value!r:.60} at index {index}: {bad.rule}") from None
