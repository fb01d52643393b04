"""The same columns in every kind of frame."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest


def _dask(columns):
    import dask.dataframe as dd

    return dd.from_pandas(pd.DataFrame(columns), npartitions=2)


def _categorical(columns):
    # Some versions of pandas warn as they try an infinite value as an integer.
    with np.errstate(invalid="ignore"):
        frame = pd.DataFrame(columns).convert_dtypes().set_axis([0] * len(pd.DataFrame(columns)))
    return frame.astype(dict.fromkeys(frame.select_dtypes("string"), "category"))


ENGINES = {
    "dict": dict,
    "pandas": pd.DataFrame,
    "pandas-categorical": _categorical,
    "polars": lambda columns: pl.DataFrame(columns, strict=False),
    "polars-lazy": lambda columns: pl.LazyFrame(columns, strict=False),
    "pyarrow": pa.table,
    "duckdb": lambda columns: duckdb.from_arrow(pa.table(columns)),
    "dask": _dask,
}

every_engine = pytest.mark.parametrize("frame", ENGINES.values(), ids=ENGINES)
