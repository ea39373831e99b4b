"""The normal-equations residual, in as much precision as is requested.

The unknown V is W with the intercept, if any, as a last row. Everything is computed from the
caller's own numbers, because centering or weighting them first would round them.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol, Self

import numpy as np

from lsq.arrays import Array, Indices, Matrix, dot_columns, scale_rows
from lsq.auto.extra_precision import DoubleDouble, SplitMatrix, two_product, two_sum
from lsq.linalg import RankTolerance, concatenate, multiply
from lsq.objectives.centering import Centering
from lsq.objectives.preprocessing import BlockFunction


class RefinableProblem(Protocol):
    """What refinement needs: a `Problem` in memory, or a stream that can be read again."""

    N: int
    n: int
    is_sparse: bool
    ridge: float | Array
    has_ridge: bool
    centering: Centering | None
    column_eps: float | Array

    @property
    def scales(self) -> Array: ...

    def map_reduce_rows[T](
        self, function: BlockFunction[T], combine: Callable[[T, T], T], row_count: int | None
    ) -> T: ...

    def select_columns(self, features: Indices, extra_targets: Indices) -> Self: ...

    def replace_ridge(self, ridge: float) -> Self: ...

    def get_rank_tolerance(self) -> RankTolerance: ...


class BlockResidual(NamedTuple):
    """The contribution of some rows to the normal-equations residual, and to each objective."""

    high: Array
    low: Array | float
    objectives: Array | float


def compute_normal_residual(
    problem: RefinableProblem,
    V: DoubleDouble | None,
    slice_count: int = 1,
    rhs_offset: DoubleDouble | None = None,
) -> tuple[Array, Array]:
    """Compute Xᵀ diag(weights) (Y − XV) − λW + rhs_offset, and each target's objective.

    A `slice_count` of 1 means float64, and V = None stands for zero.
    """
    n, has_intercept = problem.n, problem.centering is not None
    if slice_count == 1 or V is None:
        function, row_count = partial(_compute_float64, V, has_intercept), None
    else:
        function = partial(_compute_extended, V, has_intercept, slice_count)
        row_count = 4096 if problem.is_sparse else min(2**17 // n + 256, 4096)
    total = problem.map_reduce_rows(function, _add_residuals, row_count)
    if rhs_offset is not None:
        total = _add_residuals(total, BlockResidual(*rhs_offset, 0.0))
    g = total.high + total.low  # first, as the two may cancel down to the size of a tiny penalty
    objectives = np.asarray(total.objectives)
    if problem.has_ridge and V is not None:
        penalty = scale_rows(problem.ridge, V[0][:n])
        g[:n] -= penalty
        objectives = objectives + dot_columns(penalty, V[0][:n])
    return g, objectives


def multiply_gram(problem: RefinableProblem, W: Array) -> Array:
    """Compute (XᵀX + λI)W in float64 from the rows, for the centered, weighted X."""
    centering = problem.centering
    V = centering.append_intercept_row(W, np.zeros(W.shape[1])) if centering else W

    def compute_block(X: Matrix, Y: Array, weights: Array | None) -> BlockResidual:
        zeros = np.zeros((len(Y), W.shape[1]))
        return _compute_float64((V, 0.0), centering is not None, X, zeros, weights)

    g = problem.map_reduce_rows(compute_block, _add_residuals, None).high
    return scale_rows(problem.ridge, W) - (centering.eliminate_intercept(g) if centering else g)


def _add_residuals(a: BlockResidual, b: BlockResidual) -> BlockResidual:
    high, error = two_sum(a.high, b.high)
    return BlockResidual(high, a.low + (b.low + error), a.objectives + b.objectives)


def _compute_float64(
    V: DoubleDouble | None, has_intercept: bool, X: Matrix, Y: Array, weights: Array | None
) -> BlockResidual:
    r = Y
    if V is not None:
        r = multiply(X, V[0][: X.shape[1]])
        if has_intercept:
            r += V[0][-1]
        np.subtract(Y, r, out=r, order="F")  # a short inner loop over the targets is slow
    weighted = r if weights is None else weights[:, None] * r
    g = multiply(X.T, weighted)
    if has_intercept:
        g = np.concatenate([g, multiply(weighted.T, np.ones((len(r), 1))).T])
    return BlockResidual(g, 0.0, dot_columns(r, weighted))


def _compute_extended(
    V: DoubleDouble,
    has_intercept: bool,
    slice_count: int,
    X: Matrix,
    Y: Array,
    weights: Array | None,
) -> BlockResidual:
    split = SplitMatrix(append_constant_column(X, 1.0) if has_intercept else X, slice_count)
    fitted, fitted_low = split.matmat(*V)
    r, error = two_sum(Y, -fitted)
    r, r_low = two_sum(r, error - fitted_low)
    weighted, weighted_low = r, r_low
    if weights is not None:
        weighted, error = two_product(weights[:, None], r)
        weighted_low = error + weights[:, None] * r_low
    return BlockResidual(*split.rmatmat(weighted, weighted_low), dot_columns(r, weighted))


def append_constant_column(X: Matrix, value: float) -> Matrix:
    """Return X with one more column, whose entries all equal `value`."""
    return concatenate([X, np.full((X.shape[0], 1), value)], axis=1)
