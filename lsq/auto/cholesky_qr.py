"""QR factorization at nearly the speed of a Gram matrix, by preconditioned Cholesky QR.

The factor R of the earlier rows makes later rows X R⁻¹ nearly orthonormal. Their Gram matrix is
then well conditioned, so its Cholesky factorization loses no accuracy. Where that fails, the rows
get Householder reflections instead.
"""

import numpy as np

from lsq import linalg
from lsq.arrays import Array, compute_column_norms, dot_columns, to_2d
from lsq.direct.qr import append_ridge_rows, append_rows, check_factor_size
from lsq.linalg import ReducedQR, multiply
from lsq.objectives.least_squares import Problem

MIN_INITIAL_ROW_COUNT, INITIAL_ROWS_PER_COLUMN = 2048, 1.5
SEGMENT_GROWTH = 32  # how many times more rows a factor may precondition than it has seen
BLOCK_ROW_COUNT = 1024
MAX_GRAM_CONDITION = 32.0  # of the matrix whose Gram matrix is factorized
MAX_UNPRECONDITIONED_CONDITION = 4.0
MAX_PRECONDITIONER_CONDITION = 1e12
MAX_CANCELLATION = 1e3  # in the residual sum of squares


def compute_cholesky_qr(problem: Problem) -> ReducedQR:
    """Compute R and QᵀY, with the ridge as n more rows."""
    check_factor_size(problem)
    end = max(MIN_INITIAL_ROW_COUNT, int(INITIAL_ROWS_PER_COLUMN * problem.n))
    end = problem.N if 2 * end > problem.N else end
    factors = append_rows(None, problem, range(end))
    while end < problem.N:
        rows = range(end, min(SEGMENT_GROWTH * end, problem.N))
        with np.errstate(all="ignore"):  # an overflow fails the tests of accuracy
            updated = _try_cholesky_update(factors, problem, rows)
        factors, end = updated or append_rows(factors, problem, rows), rows.stop
    return append_ridge_rows(factors, problem.ridge) if problem.has_ridge else factors


def _estimate_condition(R: Array) -> float:
    scales = compute_column_norms(R)
    is_in_range = 0 < scales.min() <= scales.max() < np.inf
    return linalg.estimate_condition(R, scales) if is_in_range else np.inf


def _try_cholesky_update(factors: ReducedQR, problem: Problem, rows: range) -> ReducedQR | None:
    """Return the factors with the rows added, or None if that would lose accuracy."""
    R, QtY, residual_squares = factors
    if (condition := _estimate_condition(R)) > MAX_PRECONDITIONER_CONDITION:
        return None
    precondition = condition > MAX_UNPRECONDITIONED_CONDITION
    G = np.zeros(R.shape, order="F")
    if precondition:  # in the unknown Z = RW, the earlier rows are the identity
        Z = QtY
        np.fill_diagonal(G, 1.0)
    else:
        Z = linalg.solve_triangular(R, QtY)
        linalg.accumulate_gram(G, R)
    # Working with the residual E of the current solution Z avoids cancellation.
    Y, BtE, squares = to_2d(problem.targets), np.zeros_like(Z), np.zeros(Z.shape[1])
    for start in rows[::BLOCK_ROW_COUNT]:
        block = slice(start, min(start + BLOCK_ROW_COUNT, rows.stop))
        B = problem.get_dense_design_rows(block)
        B = linalg.divide_by_triangular(B, R) if precondition else B
        E = Y[block] - multiply(B, Z)
        linalg.accumulate_gram(G, B)
        BtE += multiply(B.T, E)
        squares += dot_columns(E, E)
    S = linalg.try_cholesky(G)
    if S is None or _estimate_condition(S) > MAX_GRAM_CONDITION:
        return None
    correction = linalg.solve_triangular(S, BtE, transpose=True)
    residual_squares = residual_squares + (squares - dot_columns(correction, correction))
    if not (squares <= MAX_CANCELLATION * residual_squares).all():
        return None
    R = linalg.multiply_triangular(S, R) if precondition else S
    return ReducedQR(R, multiply(S, Z) + correction, residual_squares)
