"""Choose from a sample of the rows whether to form XᵀX in float32, in float64 or not at all.

A wrong choice costs only time: every factor is tested before refinement uses it.
"""

import math
from functools import partial, reduce
from itertools import batched

import numpy as np

from lsq import linalg
from lsq.arrays import Array
from lsq.auto.residuals import multiply_gram
from lsq.objectives.least_squares import Problem

FLOAT32_EPS = float(np.finfo(np.float32).eps)
MAX_FLOAT32_RATE = 1e-2  # a step of refinement must gain two digits
MAX_MEASURED_RATE, PROBE_TOLERANCE = 0.1, 1e-4
# Below these sizes, forming XᵀX is too small a part of the cost.
MIN_COLUMN_COUNT, MIN_ROWS_PER_COLUMN, MIN_COLUMNS_PER_TARGET = 1024, 4, 8
MAX_MAGNITUDE = 1e15  # its square is within float32's range
SAMPLE_ROWS_PER_COLUMN = 1.125
SAMPLE_CONDITION_MULTIPLE = 8  # a nearly square sample is worse conditioned than all the rows
REFINEMENT_REDUCTION = 1e-10  # of the error, as the pessimistic estimate of the rate counts it
MAX_UNTESTED_CONDITION = 1e7  # above this prediction, test whether float64 would fail too
PIVOT_SHIFT, SMALL_PIVOT_RANGE = 1e-13, (1e-11, 1e-9)  # for the scaled sample
BLOCK_ROW_COUNT = 1024
BLOCKS_PER_SUM = 16  # more than this in one float32 sum would add to its rounding error


def is_worth_sampling(problem: Problem) -> bool:
    """Return True if forming XᵀX dominates the cost, and X is within float32's range."""
    return bool(
        problem.n >= max(MIN_COLUMN_COUNT, MIN_COLUMNS_PER_TARGET * problem.shifted_Y.shape[1])
        and MIN_ROWS_PER_COLUMN * problem.n <= problem.N
        and not problem.is_sparse
        and problem.cached_gram is None
        and problem.scales.min() > 1 / MAX_MAGNITUDE
        and problem.scales.max() < MAX_MAGNITUDE
    )


def estimate_float32_contraction_rate(condition: float) -> float:
    """Estimate the factor by which refining with a float32 factor shrinks the error."""
    return FLOAT32_EPS * condition * condition


def measure_contraction_rate(problem: Problem, R: Array) -> float:
    """Refine a random error in float64 until it vanishes, and return the slowest step's rate.

    Biased rounding can make dependent columns look independent in float32. The error's component
    along their null vector, which is of order 1, then does not shrink.
    """
    scales = problem.scales[:, None]
    error = np.random.default_rng(0).standard_normal(scales.shape) / scales
    norm, rate = float(np.linalg.norm(scales * error)), 0.0
    while norm > PROBE_TOLERANCE and rate <= MAX_MEASURED_RATE:
        error -= linalg.solve_cholesky(R, multiply_gram(problem, error))
        norm, previous_norm = float(np.linalg.norm(scales * error)), norm
        rate = max(rate, norm / previous_norm)
    return rate


class RowSample:
    """The first rows of a problem, slightly more of them than it has columns."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.rows = problem, slice(0, int(SAMPLE_ROWS_PER_COLUMN * problem.n))
        fraction = self.rows.stop / problem.N
        self.scales = problem.scales * fraction**0.5
        self.ridge = fraction * np.broadcast_to(problem.ridge, problem.n)
        starts = range(self.rows.stop, problem.N, BLOCK_ROW_COUNT)
        self.remaining_blocks = [slice(start, start + BLOCK_ROW_COUNT) for start in starts]
        self.predicted_condition = self._predict_condition()

    def _predict_condition(self) -> float:
        """Predict the κ of X by extrapolating log κ from an eighth and a quarter of the columns."""
        problem, size = self.problem, self.problem.n // 4
        G = np.diag(self.ridge[:size]).T
        block = problem.weigh(problem.get_shifted_rows(self.rows)[:, :size], self.rows)
        linalg.accumulate_gram(G, block)
        if (R := linalg.try_cholesky(G)) is None:
            return math.inf
        eighth, quarter = (
            linalg.estimate_condition(np.asfortranarray(R[:k, :k]), self.scales[:k])
            for k in (size // 2, size)
        )
        return quarter * max(quarter / eighth, 1.0) ** 6 / SAMPLE_CONDITION_MULTIPLE

    def try_float32_gram(self) -> Array | None:
        """Return the upper triangle of XᵀX + λI to float32 precision, or None if it cannot pay."""
        problem = self.problem
        # A step of refinement costs 4m / n of XᵀX. Extra steps may use half of float32's saving.
        solve_count = 2 + problem.n // (16 * problem.shifted_Y.shape[1])
        max_rate = min(MAX_FLOAT32_RATE, REFINEMENT_REDUCTION ** (1 / solve_count))
        if not estimate_float32_contraction_rate(self.predicted_condition) <= max_rate:
            return None
        G = problem.accumulate_gram([self.rows], dtype=np.float32)
        if self._compute_pivots(G, 0.0).min() < FLOAT32_EPS / MAX_FLOAT32_RATE:
            return None  # a dependency among the later columns
        first, *others = batched(self.remaining_blocks, BLOCKS_PER_SUM, strict=False)
        sums = (problem.accumulate_gram(blocks, dtype=np.float32) for blocks in others)
        G = reduce(partial(np.add, dtype=float), sums, problem.accumulate_gram(first, G))
        return problem.finish_gram(G)

    def try_float64_gram(self) -> Array | None:
        """Return the upper triangle of XᵀX + λI, or None if X seems too ill-conditioned for it."""
        problem = self.problem
        if self.predicted_condition <= MAX_UNTESTED_CONDITION:
            return problem.compute_gram_upper()
        G = problem.accumulate_gram([self.rows])
        # A dependent column's pivot is near the shift. Many just above it mean ill-conditioning.
        pivots, (low, high) = self._compute_pivots(G, PIVOT_SHIFT), SMALL_PIVOT_RANGE
        if np.count_nonzero((low < pivots) & (pivots < high)) > problem.n // 100:
            return None
        return problem.finish_gram(problem.accumulate_gram(self.remaining_blocks, G))

    def _compute_pivots(self, G: Array, shift: float) -> Array:
        """Return the Cholesky pivots of the scaled, shifted G, or zeros if it is indefinite."""
        shifted = G.copy(order="F")
        shifted.T.flat[:: len(G) + 1] += self.ridge + shift * self.scales**2
        R = linalg.factorize_cholesky(shifted)
        return np.zeros(len(G)) if R is None else (R.diagonal() / self.scales) ** 2
