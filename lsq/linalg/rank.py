"""The numerical rank of a triangular factor: the tolerance, and the decision in `compute_rank`.

`direct.svd` and `leverage` compare their own singular values with the same `RankTolerance`.
Levenberg-Marquardt and the non-linear stopping test truncate a Jacobian with their own cutoffs.
"""

import math
from typing import NamedTuple

import numpy as np

from lsq.arrays import EPS, Array, Indices, compute_column_norms
from lsq.linalg.selection import backend

ROUNDOFF_MULTIPLE = 4  # variation within this multiple of a column's rounding error is not data
MAX_EXACT_SVD_SIZE = 32
POWER_ITERATION_COUNT = 3
ESTIMATE_MARGIN = 10  # how far an estimated singular value must exceed a threshold


def compute_rank_rtol(N: int, n: int) -> float:
    """Return the fraction of σ_max below which a factorization cannot resolve a singular value."""
    return 10 * EPS * max(min(N, n), max(N, n) ** 0.5)


class RankTolerance(NamedTuple):
    """The two sources of error that limit the rank: the factorization, and the data's dtype.

    Attributes
    ----------
    rtol : float
        From `compute_rank_rtol`. It applies to the columns divided by `scales`.
    scales : array of n
        The positive norm of each column.
    roundoff : array of n
        The ε of each column's dtype times the column's uncentered norm.
    """

    rtol: float
    scales: Array
    roundoff: Array

    def compute_thresholds(self, sigma_max: float) -> Array:
        """Return t such that a singular value of X / t counts as zero if it is at most 1."""
        return np.maximum(self.rtol * sigma_max * self.scales, ROUNDOFF_MULTIPLE * self.roundoff)

    def select_columns(self, columns: Indices) -> RankTolerance:
        """Return the tolerance of a subset of the columns."""
        return RankTolerance(self.rtol, self.scales[columns], self.roundoff[columns])


def estimate_singular_range(R: Array, scales: Array) -> tuple[float, float]:
    """Estimate σ_max and σ_min of R / scales, by power iteration if R is large.

    σ_max is at least 1, because rounding errors are relative to the columns before centering.
    σ_min is 0 if R has fewer rows than columns.
    """
    is_square = len(R) == len(scales)
    if len(R) <= MAX_EXACT_SVD_SIZE:
        sigma = backend.compute_singular_values(R / scales)
        return max(float(sigma[0]), 1.0), float(sigma[-1]) if is_square else 0.0
    scales = scales[:, None]
    v = start = np.random.default_rng(0).standard_normal(scales.shape)
    for _ in range(POWER_ITERATION_COUNT):
        v = backend.multiply_dense(R, v / (compute_column_norms(v) * scales))
        v = backend.multiply_dense(R.T, v) / scales
    sigma_max = max(math.sqrt(compute_column_norms(v)[0]), 1.0)
    if not (is_square and R.diagonal().all()):
        return sigma_max, 0.0
    v = start
    with np.errstate(all="ignore"):  # the inverse of a singular R can overflow
        for _ in range(POWER_ITERATION_COUNT):
            v = backend.solve_cholesky(R, v / compute_column_norms(v) * scales) * scales
        growth = float(compute_column_norms(v)[0])
    return sigma_max, growth**-0.5 if 0 < growth < math.inf else 0.0


def estimate_condition(R: Array, scales: Array) -> float:
    """Estimate the condition number of R / scales, which is infinite if R is singular."""
    sigma_max, sigma_min = estimate_singular_range(R, scales)
    return sigma_max / sigma_min if sigma_min else math.inf


def compute_rank(R: Array, tolerance: RankTolerance, sigma_range: tuple[float, float]) -> int:
    """Count the singular values of R above both of the tolerance's limits.

    `sigma_range` comes from `estimate_singular_range`, and usually makes an SVD unnecessary.
    """
    sigma_max, sigma_min = sigma_range
    data_rtol = ROUNDOFF_MULTIPLE * (tolerance.roundoff / tolerance.scales).max()
    if sigma_min > ESTIMATE_MARGIN * max(tolerance.rtol * sigma_max, data_rtol):
        return len(tolerance.scales)
    thresholds = tolerance.compute_thresholds(sigma_max)
    if sigma_min and estimate_singular_range(R, thresholds)[1] > ESTIMATE_MARGIN:
        return len(thresholds)
    return int(np.count_nonzero(backend.compute_singular_values(R / thresholds) > 1))


def has_full_rank(R: Array, N: int) -> bool:
    """Return True if the matrix of N rows whose triangular factor is R has independent columns."""
    n, scales = R.shape[1], abs(R).max(axis=0)
    if len(R) < n or not scales.all():
        return False
    sigma_max, sigma_min = estimate_singular_range(R, scales)
    return sigma_min > compute_rank_rtol(N, n) * sigma_max
