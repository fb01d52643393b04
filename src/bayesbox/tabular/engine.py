"""The two things asked of a frame's engine: aggregate by group, and hand the result over."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from bayesbox.errors import InputError
from bayesbox.tabular.table import BadCell, NotFinite, Rows

Frame: TypeAlias = nw.LazyFrame[Any]
Fetched: TypeAlias = dict[str, NDArray[Any]]


def fetch(frame: Frame, labels: Sequence[str] = ()) -> Fetched:
    """Compute a frame. `labels` come as objects with None for null, the rest as doubles."""
    columns: dict[str, Any]
    if frame.implementation.is_duckdb():
        # Collecting through narwhals would need PyArrow, or the time it takes to import pandas.
        columns = frame.to_native().fetchnumpy()
    else:
        columns = {
            series.name: np.ma.array(
                np.fromiter(series.to_list(), object)
                if series.name in labels
                else series.to_numpy(),
                mask=series.is_null().to_numpy(),
            )
            for series in frame.collect().iter_columns()
        }
    fetched = {}
    for name, column in columns.items():
        kind, null = (object, None) if name in labels else (np.float64, np.nan)
        present = ~np.ma.getmaskarray(column)
        fetched[name] = np.full(len(column), null, dtype=kind)
        fetched[name][present] = np.ma.getdata(column)[present]
    return fetched


def aggregate(
    frame: Frame,
    keys: Sequence[str],
    *,
    sums: Mapping[str, nw.Expr],
    maxima: Mapping[str, nw.Expr],
) -> Frame:
    """Sums and maxima, which ignore nulls and which every engine can split among its workers."""
    # Dask and PyArrow aggregate only plain columns, and only by at least one key.
    keys = keys or ["everything"]
    terms = frame.with_columns(everything=nw.lit(0)).select(*keys, **sums, **maxima)
    return terms.group_by(keys).agg(
        *(nw.col(name).sum() for name in sums), *(nw.col(name).max() for name in maxima)
    )


def tally(
    frame: Frame,
    keys: Sequence[str],
    *,
    sums: Mapping[str, nw.Expr] = {},
    maxima: Mapping[str, nw.Expr] = {},
    forbidden: Sequence[BadCell] = (),
) -> Fetched:
    """Aggregate, count the `rows` of each group, and check cells, all in one pass."""
    checks = {f"check{i}": indicator(bad.condition) for i, bad in enumerate(forbidden)}
    sums = {**sums, **checks, "rows": nw.lit(1.0)}
    with np.errstate(all="ignore"):
        totals = fetch(aggregate(frame, keys, sums=sums, maxima=maxima), keys)
    for name, bad in zip(checks, forbidden, strict=True):
        if totals.pop(name).any():
            raise bad
    for name in sums.keys() - checks:
        # Some engines give null for the sum of no values.
        totals[name] = np.nan_to_num(totals[name], posinf=np.inf, neginf=-np.inf)
    return totals


def indicator(condition: nw.Expr) -> nw.Expr:
    """1 where a condition holds, and 0 where it fails or is null."""
    return condition.fill_null(False).cast(nw.Float64)


def infinities(rows: Rows) -> list[NotFinite]:
    rule = "values must be finite; correct the cell, or empty it to have its row dropped"
    return [NotFinite(x, nw.col(x).abs() == np.inf, rule) for x in rows.numbers]


def complete(columns: Sequence[str]) -> nw.Expr:
    return ~nw.any_horizontal(*(nw.col(name).is_null() for name in columns), ignore_nulls=False)


def holds_numbers(dtype: nw.dtypes.DType) -> bool:
    return dtype.is_numeric() or dtype == nw.Boolean


def require_flat(name: str, dtype: nw.dtypes.DType) -> None:
    if dtype.is_nested():
        raise InputError(f"column {name!r} must hold one value a row; got {dtype}")
