"""The entry point for fitting: validate, build the objective, dispatch, build the result."""

from time import perf_counter
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from lsq.api.minimizing import (
    make_initial_guess,
    resolve_method,
    run_method,
    warn_if_not_converged,
)
from lsq.arrays import Array, Mask
from lsq.auto.dispatch import evaluate_solution, solve_auto
from lsq.dataframes import get_column_names, is_dask_collection
from lsq.fit import Fit, make_fit
from lsq.iterative.method import Method
from lsq.iterative.stopping import Stop
from lsq.methods import DIRECT_SOLVERS, ITERATIVE_METHODS, METHODS
from lsq.objectives.least_squares import Problem
from lsq.options import check_bool, check_number
from lsq.results import DirectSolution, Result
from lsq.streaming.dask_backend import DaskSource
from lsq.streaming.solver import solve_stream
from lsq.validation import Data, check_magnitudes

METHOD_NAMES = list(METHODS)

type Start = Literal["zeros", "random"] | ArrayLike


def solve(
    X: Data,
    Y: Data,
    method: str | Method = "auto",
    *,
    ridge: float = 0.0,
    intercept: bool = False,
    weights: Data | None = None,
    start: Start | None = None,
    stop: Stop | None = None,
) -> Fit:
    """Find the W that minimises ‖XW − Y‖² + λ‖W‖².

    Parameters
    ----------
    X : array, table, sparse matrix, LinearOperator or Dask collection, N × n
        One row per sample. A table is a pandas, polars or Arrow one. A Dask X is reduced block by
        block, and needs method "auto". A LinearOperator needs a method that uses only products.
    Y : array, table, Series or Dask collection, N × m or N
        One column per target. Rows pair with those of X by position.
    method : str or method object
        "auto" returns an accurate solution, of minimum norm if there are many, or raises. The
        others do just what their chapters derive: the direct "normal", "qr" and "svd", and the
        iterative "steepest", "momentum", "sgd", "newton", "gauss-newton", "levenberg-marquardt",
        "lbfgs", "cg", "cgls" and "block-cg". To change an iterative method's settings, pass an
        object such as `LBFGS(memory=20)`.
    ridge : float
        The ridge parameter λ. The intercept is not penalised.
    intercept : bool
        Whether to fit a constant for each target as well.
    weights : array of N, optional
        Multiplies each row's squared error. A weight of zero drops the row.
    start : "zeros", "random" or array, optional
        For iterative methods. "random" is normal with σ = 0.01 and a fixed seed.
    stop : Stop, optional
        The stopping rule of an iterative method.

    Returns
    -------
    Fit
        The coefficients and intercept, with the status and history of the run.

    Raises
    ------
    ValueError
        If the data is not finite and numeric, the shapes disagree or an option is invalid. Also if
        pandas row labels contradict pairing by position: one index is a permutation of another, or
        two differ and neither is 0, 1, 2, …. Pass ``Y.to_numpy()`` to pair by position regardless.
    ConvergenceError
        If "auto" cannot reach an accurate solution.
    numpy.linalg.LinAlgError
        If "normal", "qr" or "svd" cannot find a minimiser.
    MemoryError
        If a dense matrix that the method needs would exceed `lsq.memory.LIMIT_BYTES`.

    Warns
    -----
    ConvergenceWarning
        If an iterative method stops before it has converged.

    See Also
    --------
    solve_chunks : Fit from an iterable of chunks.
    ridge_path : Choose λ by leave-one-out cross-validation.
    compare : Run several methods on one dataset.

    References
    ----------
    Å. Björck, *Numerical Methods for Least Squares Problems*, SIAM (1996).

    Examples
    --------
    >>> fit = solve([[0], [1], [2]], [1, 3, 5], intercept=True)
    >>> fit.W, fit.intercept, fit.predict([[10]])
    (array([2.]), 1.0, array([21.]))
    """
    start_time = perf_counter()
    _check_options(method, ridge, intercept, start, stop)
    names = get_column_names(X), get_column_names(Y)
    run = None
    if is_dask_collection(X):
        if method != "auto":
            raise ValueError('A Dask X needs method "auto". For another, call .compute() first.')
        solution = solve_stream(DaskSource(X, Y, weights), ridge, intercept)
    else:
        problem = Problem(X, Y, ridge=ridge, intercept=intercept, weights=weights)
        if is_direct_method(method):
            solution = _solve_direct(problem, str(method))
        else:
            solution, run = _solve_iterative(problem, method, start, stop, start_time)
    method_name = str(method) if run is None else run.method
    fit = make_fit(solution, method_name, start_time, ridge, intercept, *names, run)
    return warn_if_not_converged(fit)


def _check_options(
    method: str | Method, ridge: float, intercept: bool, start: Start | None, stop: Stop | None
) -> None:
    check_method(method)
    check_number("ridge", ridge)
    check_bool("intercept", intercept)
    if is_direct_method(method) and (start is not None or stop is not None):
        raise ValueError(f'start and stop are for iterative methods, and "{method}" is not one.')


def check_method(method: object) -> None:
    """Raise ValueError unless `method` is a registered name or a method object."""
    if not (isinstance(method, Method) or (isinstance(method, str) and method in METHODS)):
        raise ValueError(
            f"method must be one of {METHOD_NAMES} or an object such as lsq.LBFGS(), "
            f"not {method!r}."
        )


def is_direct_method(method: str | Method) -> bool:
    """Return True for "auto" and the other methods that take no `start` or `stop`."""
    return isinstance(method, str) and method not in ITERATIVE_METHODS


def _solve_direct(problem: Problem, method: str) -> DirectSolution:
    if method == "auto":
        solution = solve_auto(problem)
        return solution._replace(W=solution.W.reshape(problem.shape))
    # With an intercept, a constant column is redundant, and its coefficient is 0.
    problem, keep_mask = _drop_columns(problem, problem.find_constant_columns())
    if method == "normal":
        check_magnitudes(problem.get_magnitudes(), method)
    with np.errstate(over="ignore", invalid="ignore"):
        W, rank = DIRECT_SOLVERS[method](problem)
    if not np.isfinite(W).all():
        raise np.linalg.LinAlgError(f'Method "{method}" overflowed. Rescale, or use "auto".')
    solution = DirectSolution(W, problem.best_intercept(W), method, np.nan, np.nan, rank)
    return evaluate_solution(problem, solution)._replace(W=_restore_dropped_rows(W, keep_mask))


def _solve_iterative(
    problem: Problem,
    method: str | Method,
    start: Start | None,
    stop: Stop | None,
    start_time: float,
) -> tuple[DirectSolution, Result]:
    # A constant column's coefficient starts at 0 and stays there. A factorization must omit it.
    constant_mask = problem.find_constant_columns()
    W = make_initial_guess(start, problem.shape)
    W[constant_mask] = 0
    problem, keep_mask = _drop_columns(problem, constant_mask & resolve_method(method).factorises)
    run = run_method(problem, method, W[keep_mask], stop, start_time)
    full_W, intercept = _restore_dropped_rows(run.x, keep_mask), problem.best_intercept(run.x)
    gradient_norm = float(run.history.gradient_norm[-1])
    return DirectSolution(full_W, intercept, run.method, run.objective, gradient_norm), run


def _drop_columns(problem: Problem, drop_mask: Mask) -> tuple[Problem, Mask]:
    """Return the problem without those columns, unless none would remain, and `keep_mask`."""
    if drop_mask.all() or not drop_mask.any():
        return problem, np.ones(problem.n, dtype=bool)
    return problem.select_columns(np.flatnonzero(~drop_mask)), ~drop_mask


def _restore_dropped_rows(W: Array, keep_mask: Mask) -> Array:
    """Return W with a row of zeros for each dropped column."""
    full_W = np.zeros((len(keep_mask), *W.shape[1:]))
    full_W[keep_mask] = W
    return full_W
