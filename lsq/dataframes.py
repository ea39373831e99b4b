"""Column names, row labels and values of pandas, polars, Arrow and Dask tables.

Narwhals identifies and reads every table, and is imported when the first one is seen. pandas
objects are read directly, because narwhals has no sparse dtype and rejects repeated names.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cache, partial
from itertools import combinations
from typing import Any

import numpy as np

from lsq import linalg
from lsq.arrays import Array, Matrix
from lsq.dtypes import REAL_KINDS, check_real_dtype, check_real_values

TABLE_LIBRARIES = {"pandas", "polars", "pyarrow", "dask", "modin", "narwhals"}
MAX_LISTED_NAMES = 20
_MISSING_LABEL = object()


def _get_library(data: object) -> str | None:
    """Return the table library that defines the class of `data`, without importing anything."""
    cls: Any = type(data)
    return _get_class_library(cls)


@cache
def _get_class_library(cls: type) -> str | None:
    packages = (base.__module__.partition(".")[0] for base in cls.__mro__)
    return next((package for package in packages if package in TABLE_LIBRARIES), None)


def is_dask_collection(data: object) -> bool:
    """Return True for a Dask array, DataFrame or Series."""
    return _get_library(data) == "dask"


def is_pandas_table(data: object) -> bool:
    """Return True for an in-memory DataFrame or Series with row labels."""
    if _get_library(data) not in ("pandas", "modin"):
        return False
    from narwhals.dependencies import is_pandas_like_dataframe, is_pandas_like_series

    return is_pandas_like_dataframe(data) or is_pandas_like_series(data)


def is_table(data: object) -> bool:
    """Return True for an in-memory table, or a column of one."""
    return bool(_get_library(data)) and (is_pandas_table(data) or _to_narwhals(data) is not None)


def _to_narwhals(data: Any) -> Any:
    """Return a narwhals DataFrame or Series, or None if `data` is not an in-memory table."""
    if _get_library(data) in (None, "pandas", "dask"):
        return None
    import narwhals as nw

    table = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(table, nw.LazyFrame):
        # Separate queries for X and Y could return their rows in different orders.
        raise ValueError("A LazyFrame has no row order. Call .collect(), then select X and Y.")
    if isinstance(table, nw.DataFrame | nw.Series):
        return table
    return nw.from_arrow(data, backend="pyarrow") if hasattr(data, "column_names") else None


def get_column_names(data: Any) -> list[Hashable] | None:
    """Return the column names of a table or a named Series, and None for anything else."""
    if _get_library(data) is None:
        return None
    if is_dask_collection(data):
        data = data._meta  # an empty object of the type that the blocks have
    if is_pandas_table(data):
        if data.ndim == 2:
            return data.columns.tolist()
        return None if data.name is None else [data.name]
    if (table := _to_narwhals(data)) is None:
        return None
    if len(table.shape) == 2:
        return table.columns
    return [table.name] if table.name else None


def format_names(names: Sequence[object]) -> str:
    """Format column names for a message, truncating long names and long lists."""
    listed = [name[:40] if isinstance(name, str) else name for name in names[:MAX_LISTED_NAMES]]
    omitted_count = len(names) - len(listed)
    return ", ".join(map(repr, listed)) + f" and {omitted_count:,} more" * (omitted_count > 0)


def _make_keys(names: Iterable[Any]) -> list[Hashable]:
    """Replace NaN, NaT and NA, which do not equal themselves, by one comparable key."""
    return [n if isinstance(n, str) or (n == n) in {True} else _MISSING_LABEL for n in names]


def find_missing_names(names: Sequence[Hashable], available: Sequence[Hashable]) -> list[Hashable]:
    """Return the elements of `names` that are not in `available`."""
    keys = set(_make_keys(available))
    return [name for name, key in zip(names, _make_keys(names), strict=True) if key not in keys]


def select_columns[T](data: T, expected_names: Sequence[Hashable] | None, name: str) -> T:
    """Return the columns `expected_names` of a table, in that order.

    `data` is returned unchanged if it has no column names, or `expected_names` is None.

    Raises
    ------
    ValueError
        If an expected column is missing or its name is ambiguous.
    """
    actual_names = get_column_names(data)
    if expected_names is None or actual_names is None:
        return data
    actual_keys, expected_keys = _make_keys(actual_names), _make_keys(expected_names)
    if actual_keys == expected_keys:
        return data
    if missing_names := find_missing_names(expected_names, actual_names):
        raise ValueError(f"{name} lacks the columns [{format_names(missing_names)}].")
    counts = Counter(actual_keys) | Counter(expected_keys)
    pairs = zip(expected_keys, expected_names, strict=True)
    if repeated_names := {key: label for key, label in pairs if counts[key] > 1}:
        raise ValueError(
            f"The columns [{format_names([*repeated_names.values()])}] occur twice, "
            "so they cannot be matched by name."
        )
    index_of = {key: index for index, key in enumerate(actual_keys)}
    return _take_columns(data, [index_of[key] for key in expected_keys])


def _take_columns(table: Any, indices: list[int]) -> Any:
    # By index, because pandas takes a list of boolean labels for a row mask.
    if is_pandas_table(table):
        return table.iloc[:, indices]
    if is_dask_collection(table):
        meta = _take_columns(table._meta, indices)
        return table.map_partitions(partial(_take_columns, indices=indices), meta=meta)
    return _to_narwhals(table)[:, indices].to_native()


def slice_rows(data: Any, start: int, stop: int) -> Any:
    """Return rows `start` to `stop` of a table or an array, by position."""
    return data.iloc[start:stop] if is_pandas_table(data) else data[start:stop]


def get_row_labels(data: Any) -> Any:
    """Return the index of a pandas object, and None for anything else."""
    return data.index if is_pandas_table(data) else None


def is_default_index(index: Any) -> bool:
    """Return True if the labels are 0, 1, 2, …, which say nothing about the rows."""
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))


def check_row_labels(X: object, Y: object, weights: object = None) -> None:
    """Raise ValueError if row labels contradict pairing the rows by position."""
    if _get_library(Y) or _get_library(weights):  # a contradiction needs two tables
        inputs = {"X": X, "Y": Y, "weights": weights}
        check_indexes({name: get_row_labels(data) for name, data in inputs.items()})


def check_indexes(indexes: dict[str, Any]) -> None:
    """Reject two indexes that are permutations of each other, or non-default and unequal.

    None stands for no labels. Unequal lengths are left to the shape check.
    """
    labeled = [(name, index) for name, index in indexes.items() if index is not None]
    for (first_name, first), (second_name, second) in combinations(labeled, 2):
        if len(first) != len(second) or first.equals(second):
            continue
        if is_default_index(first) or is_default_index(second):
            is_unique = first.is_unique and second.is_unique
            if not (is_unique and first.nlevels == second.nlevels and first.isin(second).all()):
                continue
        first_keys, second_keys = _make_keys(first), _make_keys(second)
        pairs = enumerate(zip(first_keys, second_keys, strict=True))
        if (row := next((row for row, (a, b) in pairs if a != b), None)) is None:
            continue
        mismatch = "different row labels"
        if Counter(first_keys) == Counter(second_keys):
            mismatch = "the same row labels in different orders"
        raise ValueError(
            f"{first_name} and {second_name} have {mismatch}: row {row} is {first[row]} in "
            f"{first_name} and {second[row]} in {second_name}. To pair rows by label, select both "
            f"from one table. To pair them by position, as for lagged series, pass "
            f"{second_name}.to_numpy() (in Dask, {second_name}.values)."
        )


def get_column_dtypes(table: Any) -> list[np.dtype]:
    """Return a NumPy dtype for each column, with the precision of the table's own dtype."""
    if is_pandas_table(table):
        dtypes = table.dtypes.tolist() if table.ndim == 2 else [table.dtype]
        return [
            np.dtype(f"f{np.dtype(getattr(dtype, 'numpy_dtype', dtype.type)).itemsize}")
            if dtype.kind == "f"
            else np.dtype(float)
            for dtype in dtypes
        ]
    dtypes = _get_dtypes(_to_narwhals(table))
    return [np.dtype(str(dtype).lower() if dtype.is_float() else float) for dtype in dtypes]


def _get_dtypes(table: Any) -> list[Any]:
    return table.schema.dtypes() if len(table.shape) == 2 else [table.dtype]


def convert_table(table: Any, name: str) -> Matrix:
    """Convert a table to float64, with NaN for missing values. Sparse columns give a CSR matrix.

    Raises
    ------
    ValueError
        If a column is not numeric. The message names the column.
    """
    if is_pandas_table(table):
        return _convert_pandas(table, name)
    table = _to_narwhals(table)
    if len(table.shape) == 1:
        return _convert_column(table, name)
    if table.implementation.is_polars() and all(dtype.is_float() for dtype in _get_dtypes(table)):
        return table.to_numpy().astype(float, copy=False)
    array = np.empty(table.shape, order="F")
    for index, column in enumerate(table.iter_columns()):
        array[:, index] = _convert_column(column, f"Column {column.name!r} of {name}")
    return array


def _convert_column(column: Any, name: str) -> Array:
    dtype = column.dtype
    if not (dtype.is_numeric() or dtype.is_boolean()):
        if str(dtype).startswith(("Categorical", "Enum")):
            raise ValueError(f"{name} is categorical. Encode it as indicator (dummy) columns.")
        if dtype.is_temporal() or dtype.is_nested():
            raise ValueError(f"{name} must hold real numbers, but holds {dtype}.")
        check_real_values(column.drop_nulls().to_list(), name)
    return np.asarray(column.to_numpy(), dtype=float)


def _convert_pandas(table: Any, name: str) -> Matrix:
    dtypes = table.dtypes.tolist() if table.ndim == 2 else [table.dtype]
    if all(isinstance(dtype, np.dtype) and dtype.kind in REAL_KINDS for dtype in dtypes):
        return table.to_numpy(dtype=float)
    if table.ndim == 1:
        return _convert_pandas_column(table, name)
    columns = [(f"Column {label!r} of {name}", column) for label, column in table.items()]
    if len(table) and any(map(_is_zero_filled, dtypes)):
        return _convert_sparse_columns(columns, len(table))
    array = np.empty(table.shape, order="F")
    for index, (description, column) in enumerate(columns):
        array[:, index] = _convert_pandas_column(column, description)
    return array


def _convert_pandas_column(column: Any, name: str) -> Array:
    if column.dtype.name == "category":
        raise ValueError(f"{name} is categorical. Encode it with pandas.get_dummies.")
    if column.dtype.kind == "O":
        check_real_values(column.dropna(), name)
        return column.to_numpy(dtype=object, na_value=np.nan).astype(float)
    check_real_dtype(column.dtype, name)
    return column.to_numpy(dtype=float, na_value=np.nan)


def _is_zero_filled(dtype: Any) -> bool:
    """Return True for a numeric pandas SparseDtype whose implicit entries are zero."""
    return dtype.kind in REAL_KINDS and getattr(dtype, "fill_value", None) in {0}


def _convert_sparse_columns(columns: list[tuple[str, Any]], row_count: int) -> Matrix:
    rows, values = [], []
    for description, column in columns:
        if _is_zero_filled(column.dtype):
            rows.append(column.array.sp_index.to_int_index().indices)
            values.append(column.array.sp_values)
        else:
            dense_values = _convert_pandas_column(column, description)
            rows.append(np.flatnonzero(dense_values))
            values.append(dense_values[rows[-1]])
    # A zero added to the last entry fixes the shape, even if the last row or column is empty.
    rows[-1] = np.concatenate([rows[-1], [row_count - 1]])
    values[-1] = np.concatenate([values[-1], [0]])
    column_indices = np.repeat(np.arange(len(rows), dtype=np.int32), [len(part) for part in rows])
    coordinates = np.concatenate(rows, dtype=np.int32), column_indices
    return linalg.to_csr((np.concatenate(values, dtype=float), coordinates))
