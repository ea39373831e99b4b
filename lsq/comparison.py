"""The report's experiment on any data: every method from every start."""

from __future__ import annotations  # or inspect.signature fails on the names for type checkers

import math
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np

from lsq.api.fitting import Start, check_method, is_direct_method, solve
from lsq.api.minimizing import make_initial_guess, resolve_stop
from lsq.arrays import Array, Matrix, to_2d
from lsq.dataframes import get_column_names, is_dask_collection, select_columns
from lsq.fit import Fit
from lsq.iterative.method import Method
from lsq.iterative.stopping import Stop
from lsq.objectives.least_squares import Problem
from lsq.results import ConvergenceWarning
from lsq.streaming.blocks import count_rows, locate_errors
from lsq.streaming.dask_graph import load_in_memory
from lsq.validation import Data

if TYPE_CHECKING:
    from lsq.comparison_table import Comparison
    from lsq.datasets import Dataset

DATASET_FIELDS = ("X_train", "Y_train", "X_test", "Y_test")
DEFAULT_METHODS = ("auto", "steepest", "sgd", "newton", "lbfgs", "cg")
NO_START = "none"


def compare(
    data: Dataset | Sequence[Data],
    methods: str | Method | Iterable[str | Method] | Mapping[str, str | Method] | None = None,
    starts: str | Sequence[str] | Mapping[str, Start] = ("zeros", "random"),
    stop: Stop | None = None,
    *,
    ridge: float = 0.0,
    intercept: bool = False,
) -> Comparison:
    """Fit the training set by each method from each start, and score each fit on the test set.

    Bad data or options raise before anything runs. After that, a method that fails gets a row
    with its message, and one that does not converge says so in its row and gives no warning.

    Parameters
    ----------
    data : Dataset or tuple
        Anything with the attributes X_train, Y_train, X_test and Y_test, or those four in that
        order. They may be whatever `solve` takes. Tables' columns are matched by name.
    methods : list or mapping, optional
        Names or method objects, or a mapping from your own labels to them. The default is
        "auto", "steepest", "sgd", "newton", "lbfgs" and "cg".
    starts : list or mapping
        "zeros" and "random", or a mapping from labels to these or to arrays. A direct method runs
        once, and its start reads "none".
    stop : Stop, optional
        For the iterative methods.
    ridge, intercept
        As for `solve`.

    Returns
    -------
    Comparison
        A pandas DataFrame with a row for each run and the columns method, start, test_mse (the
        mean over rows and targets), objective, iterations, seconds (the method's own set-up
        included) and status. `table.fits[method, start]` is a row's `Fit`, and
        `table.convergence()` draws the runs.

    Raises
    ------
    ValueError
        If the data or an option is invalid, or the test set's columns differ from the training
        set's.

    See Also
    --------
    solve : One run.
    lsq.datasets.split : Make a dataset from a table or a CSV file.

    Examples
    --------
    >>> from lsq.datasets import students
    >>> table = compare(students(), ["qr", "newton"])
    >>> table[["method", "start", "test_mse", "iterations", "status"]].round(5)
       method   start  test_mse  iterations     status
    0      qr    none  35.07725           0  converged
    1  newton   zeros  35.07725           1  converged
    2  newton  random  35.07725           1  converged
    """
    from lsq.comparison_table import Comparison

    labeled_methods = _label_methods(DEFAULT_METHODS if methods is None else methods)
    stop = resolve_stop(stop)
    X, Y, X_test, Y_test = _unpack_dataset(data)
    X, Y, _ = load_in_memory(X, Y)
    shape = Problem(X, Y, ridge=ridge, intercept=intercept).shape
    X_test, Y_test = _validate_test_set(X, Y, X_test, Y_test)
    labeled_starts = _label_starts(starts, shape)
    names: dict[str, Any] = {
        "features": get_column_names(X) or list(getattr(data, "feature_names", ())) or None,
        "target_names": get_column_names(Y) or list(getattr(data, "target_names", ())) or None,
    }

    rows, fits = [], {}
    for label, method in labeled_methods.items():
        runs: dict[str, Any] = {
            name: {"start": W, "stop": stop} for name, W in labeled_starts.items()
        }
        for start, options in ({NO_START: {}} if is_direct_method(method) else runs).items():
            row: dict[str, Any] = {"method": label, "start": start}
            start_time = perf_counter()
            try:  # from the caller's data, so that its dtypes count and no run reuses another's XᵀX
                with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                    fit = solve(X, Y, method, ridge=ridge, intercept=intercept, **options)
            except Exception as error:
                reason = str(error) or type(error).__name__
                row |= {"seconds": perf_counter() - start_time, "status": f"failed: {reason}"}
            else:
                row |= _compute_metrics(fit, X_test, Y_test)
                fits[label, start] = replace(fit, **names)
            rows.append(row)
    return Comparison.from_runs(rows, fits, str(getattr(data, "name", "")))


def _compute_metrics(fit: Fit, X_test: Matrix, Y_test: Array) -> dict[str, Any]:
    with np.errstate(over="ignore", invalid="ignore"):  # a run may have diverged
        errors = to_2d(np.asarray(fit.predict(X_test))) - Y_test
        test_mse = float(np.mean(errors**2))
    return {
        "test_mse": test_mse,
        "objective": fit.objective,
        "iterations": fit.iterations,
        "seconds": float(fit.history.seconds[-1]),
        "status": str(fit.status),
    }


def _label_methods(methods: Any) -> dict[str, Any]:
    """Label each method by its name, or by its settings too if another has the same name."""
    if not isinstance(methods, Mapping):
        is_collection = isinstance(methods, Iterable) and not isinstance(methods, str)
        listed = list(methods) if is_collection else [methods]
        names = [str(getattr(method, "name", method)) for method in listed]
        counts = Counter(names)
        methods = {
            name if counts[name] == 1 else _format_method(method): method
            for name, method in zip(names, listed, strict=True)
        }
    if not methods:
        raise ValueError("methods is empty, so there is nothing to compare.")
    for method in methods.values():
        check_method(method)
    return {str(label): method for label, method in methods.items()}


def _format_method(value: Any) -> str:
    """Return a method's constructor call, omitting the settings that have their defaults."""
    if not is_dataclass(value):
        return str(value)
    settings = ((field.name, getattr(value, field.name), field.default) for field in fields(value))
    changed = [
        f"{name}={_format_method(v)}" for name, v, default in settings if repr(v) != repr(default)
    ]
    return f"{type(value).__name__}({', '.join(changed)})"


def _label_starts(starts: Any, shape: tuple[int, ...]) -> dict[str, Array]:
    if not isinstance(starts, Mapping):
        listed = starts if isinstance(starts, list | tuple) else [starts]
        if not all(isinstance(start, str) for start in listed):
            raise ValueError('A start that is not a name needs a label: starts={"warm": W}.')
        starts = {start: start for start in listed}
    if not starts:
        raise ValueError('starts is empty. Give at least one, such as "zeros".')
    return {str(label): make_initial_guess(start, shape) for label, start in starts.items()}


def _unpack_dataset(data: Any) -> tuple[Any, ...]:
    if all(hasattr(data, part) for part in DATASET_FIELDS):
        return tuple(getattr(data, part) for part in DATASET_FIELDS)
    if not (isinstance(data, tuple | list) and len(data) == len(DATASET_FIELDS)):
        raise ValueError(
            f"data must be a Dataset or the tuple ({', '.join(DATASET_FIELDS)}). "
            "lsq.datasets.split(frame, targets) makes a Dataset from a table or a CSV file."
        )
    # A Dask collection's row count may be unknown.
    counts = [None if is_dask_collection(part) else count_rows(part) for part in data]
    if None not in counts and counts[0] == counts[2] != counts[1] == counts[3]:
        raise ValueError(
            f"data must be in the order {', '.join(DATASET_FIELDS)}. The numbers of rows suggest "
            "the order of train_test_split: swap the middle two."
        )
    return tuple(data)


def _validate_test_set(X: Any, Y: Any, X_test: Any, Y_test: Any) -> tuple[Any, Array]:
    """Return the test set, with its columns in the order of the training set's."""
    X_test, Y_test, _ = load_in_memory(X_test, Y_test)
    X_test = select_columns(X_test, get_column_names(X), "X_test")
    Y_test = select_columns(Y_test, get_column_names(Y), "Y_test")
    with locate_errors("the test set"):
        test = Problem(X_test, Y_test)
    for name, train_part, test_part in (("X", X, test.X), ("Y", Y, test.Y)):
        expected, actual = (math.prod(np.shape(M)[1:]) for M in (train_part, test_part))
        if actual != expected:
            raise ValueError(f"{name}_test has {actual} columns, but {name}_train has {expected}.")
    return test.X, to_2d(test.Y)
