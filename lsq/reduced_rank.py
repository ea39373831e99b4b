"""Reduced-rank regression: least squares with a bound on the rank of W."""

from time import perf_counter

import numpy as np

from lsq.arrays import Array
from lsq.auto.dispatch import evaluate_solution, solve_auto
from lsq.dataframes import get_column_names
from lsq.fit import Fit, make_fit
from lsq.linalg import compute_svd, multiply
from lsq.objectives.least_squares import Problem
from lsq.options import check_integer
from lsq.validation import Data


def solve_reduced_rank(
    X: Data,
    Y: Data,
    rank: int,
    *,
    ridge: float = 0.0,
    intercept: bool = False,
    weights: Data | None = None,
) -> Fit:
    """Find the W of at most the given rank that minimises ‖XW − Y‖² + λ‖W‖².

    All targets are then predicted from the same `rank` linear combinations of the features. The
    constraint couples the targets, so the result depends on their units: scale them alike first.

    Parameters
    ----------
    X : array, DataFrame or sparse matrix, shape (N, n)
        One row a sample. The columns may be linearly dependent.
    Y : array, DataFrame or Series, shape (N, m) or (N,)
        One column a target.
    rank : int
        The largest rank allowed for W, at least 0. From min(n, m) upwards it constrains nothing.
    ridge : float
        The penalty parameter λ.
    intercept : bool
        Whether to fit a constant for each target. It is neither penalised nor constrained.
    weights : array, shape (N,), optional
        Multiplies each row's squared error.

    Returns
    -------
    Fit
        Its `rank` and `condition` describe X, as for `solve`. If X is rank deficient, W has the
        least norm among the matrices that give the same fitted values.

    Raises
    ------
    ValueError
        If `rank` is not an integer >= 0, or the other arguments are invalid for `solve`.

    See Also
    --------
    solve : The unconstrained fit.

    References
    ----------
    A. J. Izenman, "Reduced-rank regression for the multivariate linear model", *Journal of
    Multivariate Analysis* 5 (1975), 248–264.

    Examples
    --------
    >>> fit = solve_reduced_rank([[1, 0], [0, 1]], [[3, 0], [0, 1]], rank=1)
    >>> fit.W.round(9) + 0, fit.objective
    (array([[3., 0.],
           [0., 0.]]), 1.0)
    """
    start_time = perf_counter()
    check_integer("rank", rank, 0)
    problem = Problem(X, Y, ridge=ridge, intercept=intercept, weights=weights)
    solution = solve_auto(problem)
    if rank < min(solution.W.shape):
        W = reduce_rank(problem, solution.W, rank)
        solution = evaluate_solution(problem, solution._replace(W=W))
        route = f"{solution.route}, projected to rank {rank}"
        solution = solution._replace(intercept=problem.best_intercept(W), route=route)
    solution = solution._replace(W=solution.W.reshape(problem.shape))
    names = get_column_names(X), get_column_names(Y)
    return make_fit(solution, "reduced-rank", start_time, ridge, intercept, *names)


def reduce_rank(problem: Problem, W: Array, rank: int) -> Array:
    """Project W onto the leading right singular vectors of its fitted values.

    Parameters
    ----------
    problem : Problem
        The objective.
    W : ndarray, shape (n, m)
        Its unconstrained minimiser.
    rank : int
        The bound on the rank.

    Returns
    -------
    ndarray, shape (n, m)
        The minimiser among the matrices of at most that rank.

    See Also
    --------
    lsq.solve_reduced_rank : Validates the data, and computes W first.
    """
    X = problem.design  # centred and weighted
    F = np.vstack([multiply(X, W), np.sqrt(problem.ridge) * W])  # with penalty rows
    _, _, Vt = compute_svd(F)
    V = Vt[:rank].T
    return W @ V @ V.T
