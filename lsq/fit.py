"""A fitted linear model."""

from __future__ import annotations  # or inspect.signature fails on the names for type checkers

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np

from lsq import linalg
from lsq.arrays import Array, to_2d
from lsq.dataframes import get_row_labels, is_dask_collection, select_columns
from lsq.results import BaseResult, DirectSolution, History, Result, Status
from lsq.streaming.dask_graph import is_dask_table, rechunk_to_whole_rows
from lsq.validation import Data, check_finite, to_float_array

if TYPE_CHECKING:
    import dask.array as da
    import pandas as pd

MAX_REPR_FEATURES, MAX_REPR_TARGETS, LABEL_WIDTH = 10, 4, 24
PREDICT_BLOCK_ELEMENT_COUNT = 2**18


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Fit(BaseResult):
    """The outcome of `lsq.solve`. Printing it gives a short summary.

    Attributes
    ----------
    W : array, n × m, or n for a one-dimensional Y
        The coefficients.
    intercept : array of m, or a float
        Zero unless one was fitted.
    rank : int or None
        The rank of X, after centring if there is an intercept. A ridge above rounding level
        makes it n. It is None where the method cannot tell.
    condition : float or None
        From "auto": an estimate of the condition number of the independent columns, each scaled
        to unit norm.
    method, route : str
        The requested method, and the algorithm that it selected.
    status : `Status`
        Why the method stopped.
    history : `History`
        The objective, gradient norm and elapsed time at each iteration.
    features, target_names : list or None
        The column names, if X or Y had any.
    ridge : float, or array of m
        The ridge parameter λ of the fit.
    has_intercept : bool
        Whether an intercept was fitted.

    See Also
    --------
    solve, compute_statistics

    Examples
    --------
    >>> import pandas as pd
    >>> from lsq import solve
    >>> X = pd.DataFrame({"load": [1, 2, 3, 4], "speed": [1, 0, 0, 1]})
    >>> fit = solve(X, 2 * X["load"] - X["speed"])
    >>> fit.coefficients.round(9).to_dict()
    {'load': 2.0, 'speed': -1.0}
    """

    W: Array
    intercept: Array | float
    route: str
    rank: int | None = None
    condition: float | None = None
    features: Sequence[Hashable] | None = None
    target_names: Sequence[Hashable] | None = None
    ridge: Array | float = 0.0
    has_intercept: bool = False

    def __post_init__(self) -> None:
        if self.W.ndim == 1:
            object.__setattr__(self, "intercept", np.asarray(self.intercept).item())

    def predict(self, X: Data) -> Array | pd.DataFrame | pd.Series | da.Array:
        """Compute XW + intercept.

        Parameters
        ----------
        X : array, table, sparse matrix, LinearOperator or Dask collection, N × n
            If the fit has feature names, a table's columns are matched by name, and its other
            columns are ignored.

        Returns
        -------
        array, N × m or N
            A pandas X that was matched by name gives a DataFrame or Series with its index. A Dask
            X gives a lazy Dask array. To keep a Dask DataFrame's row labels, which identify its
            rows after a shuffle, use ``X.map_partitions(fit.predict)``.

        Raises
        ------
        ValueError
            If X lacks a feature, has the wrong shape or is not finite and numeric.
        """
        if is_dask_collection(X):
            return self._predict_lazily(X)
        prediction, index = self._predict_array(X), get_row_labels(X)
        if self.features is None or index is None:
            return prediction
        return self._to_pandas(prediction, index)

    def _predict_array(self, X: Any) -> Array:
        if linalg.is_operator(X):
            self._check_shape(X.shape)
            return X @ self.W + self.intercept
        if len(getattr(X, "shape", ())) == 2:
            X = select_columns(X, self.features, "X")
        values = to_float_array(X, "X", keep_dtype=True)
        self._check_shape(values.shape)
        if not isinstance(values, np.ndarray):
            check_finite(values, "X", X)
            return values @ self.W + self.intercept
        # Block by block, so that a float32 memmap is never converted as a whole.
        prediction = np.empty((len(values), *self.W.shape[1:]))
        block_row_count = max(256, PREDICT_BLOCK_ELEMENT_COUNT // len(self.W))
        for start in range(0, len(values), block_row_count):
            block = values[start : start + block_row_count].astype(float, copy=False)
            check_finite(block, "X", X, first_row=start)
            prediction[start : start + block_row_count] = block @ self.W + self.intercept
        return prediction

    def _predict_lazily(self, X: Any) -> da.Array:
        meta = np.empty((0, *self.W.shape[1:]))
        if is_dask_table(X):
            self._predict_array(X._meta)  # check the names and dtypes now
            return X.map_partitions(self._predict_array, meta=meta, enforce_metadata=False)
        X = rechunk_to_whole_rows(X)
        self._check_shape(X.shape)
        chunks = (X.chunks[0], *((size,) for size in self.W.shape[1:]))
        drop_axis = [1] * (self.W.ndim == 1)
        return X.map_blocks(self._predict_array, chunks=chunks, drop_axis=drop_axis, meta=meta)

    def _check_shape(self, shape: tuple[int, ...]) -> None:
        if len(shape) != 2 or shape[1] != len(self.W):
            raise ValueError(
                f"X must have 2 dimensions and {len(self.W)} columns, as in the fit, "
                f"but has shape {shape}."
            )

    @property
    def coefficients(self) -> pd.DataFrame | pd.Series:
        """W as a pandas table, by feature and target; a Series for a one-dimensional Y."""
        return self._to_pandas(self.W, self.features)

    def _to_pandas(self, values: Array, index: Any) -> Any:
        import pandas as pd

        if values.ndim == 2:
            return pd.DataFrame(values, index=index, columns=self.target_names)
        return pd.Series(values, index=index, name=(self.target_names or [None])[0])

    def __repr__(self) -> str:
        n, m = to_2d(self.W).shape
        is_deficient = self.rank is not None and self.rank < n
        fields = [f"{n:,} feature{'s' * (n != 1)}", f"{m:,} target{'s' * (m != 1)}"]
        fields += [] if self.rank is None else [f"rank {self.rank:,}"]
        fields += [] if self.condition is None else [f"condition ≈ {self.condition:.2g}"]
        label = self.method if self.route == self.method else f"{self.method} ({self.route})"
        termination = (
            self.format_termination() if self.iterations or not self.converged else "solved"
        )
        lines = [f"Fit by {label}: {termination}"]
        lines += [", ".join([*fields, f"objective {self.objective:.6g}"])]
        if is_deficient:
            lines += [f"Rank deficient ({self.rank:,} of {n:,}): other coefficients fit as well."]
        lines += [] if self.converged else [self.status.advice]
        return "\n".join([*lines, "", *self._format_coefficients()])

    def _format_coefficients(self) -> list[str]:
        W = to_2d(self.W)
        n, m = W.shape
        features = self.features or [f"x{i}" for i in range(n)]
        rows = list(zip(features, W[:MAX_REPR_FEATURES], strict=False))
        if np.any(self.intercept):
            rows.append(("(intercept)", np.atleast_1d(self.intercept)))
        cells = [["", *(self.target_names or [f"y{j}" for j in range(m)])[:MAX_REPR_TARGETS]]]
        cells += [[name, *(f"{w:.6g}" for w in row[:MAX_REPR_TARGETS])] for name, row in rows]
        text = [[_truncate_label(str(cell)) for cell in row] for row in cells]
        widths = [max(map(len, column)) for column in zip(*text, strict=True)]
        lines = [
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:], strict=False)])
            for row in text
        ]
        if n > MAX_REPR_FEATURES or m > MAX_REPR_TARGETS:
            lines.append(f"… and more: see .coefficients for all {n:,} × {m:,}")
        return lines


def _truncate_label(label: str) -> str:
    """Shorten a label in the middle, because long names often differ only at one end."""
    half = LABEL_WIDTH // 2
    return label if len(label) <= LABEL_WIDTH else f"{label[: half - 1]}…{label[-half:]}"


def make_fit(
    solution: DirectSolution,
    method: str,
    start_time: float,
    ridge: float | Array,
    has_intercept: bool,
    features: Sequence[Hashable] | None = None,
    target_names: Sequence[Hashable] | None = None,
    run: Result | None = None,
) -> Fit:
    """Build a `Fit`. Without an iterative `run`, its history is the one record of `solution`."""
    record = [solution.objective], [solution.gradient_norm], [perf_counter() - start_time]
    objective, gradient_norm, seconds = np.array(record)
    history = History(np.zeros(1, dtype=int), objective, gradient_norm, seconds, np.empty(0))
    return Fit(
        W=solution.W,
        intercept=solution.intercept,
        method=method,
        route=solution.route,
        rank=solution.rank,
        condition=solution.condition,
        status=Status.CONVERGED if run is None else run.status,
        history=history if run is None else run.history,
        features=features,
        target_names=target_names,
        ridge=ridge if isinstance(ridge, np.ndarray) else float(ridge),
        has_intercept=bool(has_intercept),
    )
