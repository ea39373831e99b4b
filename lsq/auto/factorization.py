"""Find independent columns of X and a triangular factor for them, by Cholesky or by QR."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lsq import linalg
from lsq.arrays import EPS, Array, Indices
from lsq.auto.cholesky_qr import compute_cholesky_qr
from lsq.auto.mixed_precision import (
    MAX_FLOAT32_RATE,
    MAX_MEASURED_RATE,
    RowSample,
    estimate_float32_contraction_rate,
    is_worth_sampling,
    measure_contraction_rate,
)
from lsq.linalg import RankTolerance, ReducedQR
from lsq.objectives.least_squares import Problem

MAX_CONTRACTION_RATE = 1e-3  # XᵀX is used only if a step of refinement gains three digits


class TriangularFactor(NamedTuple):
    """RᵀR ≈ XᵀX + λI on the chosen columns."""

    name: str
    R: Array
    columns: Indices | None  # None for all of them
    sigma_max: float  # of the scaled columns
    sigma_min: float
    contraction_rate: float  # the factor by which a step of refinement should shrink the error
    reduced_qr: ReducedQR | None = None  # gives a first solution without a pass over the data

    @property
    def condition(self) -> float:
        return self.sigma_max / self.sigma_min

    @property
    def is_rank_revealing(self) -> bool:
        """False for a factor of XᵀX, which has lost the small singular values."""
        return self.name.endswith("QR")


def iter_candidate_factors(
    problem: Problem, tolerance: RankTolerance
) -> Iterator[TriangularFactor]:
    """Yield the factors that are accurate enough to refine with, the cheapest first."""
    sample = RowSample(problem) if is_worth_sampling(problem) else None
    if sample and (factor := factorize_float32(problem, sample.try_float32_gram(), tolerance)):
        yield factor
    if problem.n <= problem.N or problem.has_ridge:
        G = sample.try_float64_gram() if sample else problem.compute_gram_upper()
        factor = None if G is None else factorize_gram(G, problem.N, tolerance)
        del G  # it can be as large as X
        if factor:
            yield factor
    yield reveal_rank(compute_cholesky_qr(problem), tolerance)


def factorize_float32(
    problem: Problem, G: Array | None, tolerance: RankTolerance
) -> TriangularFactor | None:
    """Factorize in float32. Return None unless X shows that its columns are independent."""
    if G is None or (R := linalg.try_cholesky(G.astype(np.float32, copy=False))) is None:
        return None
    sigma_max, sigma_min = sigma_range = linalg.estimate_singular_range(R, tolerance.scales)
    if centering := problem.centering:  # G was rounded before it was centered
        mean_norm = np.linalg.norm(centering.x_mean / tolerance.scales)
        sigma_max = float(np.hypot(sigma_max, mean_norm * centering.total_weight**0.5))
    rate = estimate_float32_contraction_rate(sigma_max / sigma_min if sigma_min else np.inf)
    if rate > MAX_FLOAT32_RATE or linalg.compute_rank(R, tolerance, sigma_range) < len(R):
        return None
    if (measured_rate := measure_contraction_rate(problem, R)) > MAX_MEASURED_RATE:
        return None
    return TriangularFactor("float32 Cholesky", R, None, *sigma_range, max(rate, measured_rate))


def factorize_gram(G: Array, N: int, tolerance: RankTolerance) -> TriangularFactor | None:
    """Factorize G = XᵀX, overwriting it. Omitted columns have yet to be verified against X."""
    n, scales = len(G), tolerance.scales
    roundoff = 4 * EPS * max(N, n) ** 0.5  # in the eigenvalues of the scaled G

    def make_factor(R: Array, columns: Indices | None) -> TriangularFactor | None:
        selected = tolerance if columns is None else tolerance.select_columns(columns)
        sigma_max, sigma_min = sigma_range = linalg.estimate_singular_range(R, selected.scales)
        error = max(roundoff, 4 * EPS * sigma_max**2)
        if not error < MAX_CONTRACTION_RATE * sigma_min**2:
            return None
        if linalg.compute_rank(R, selected, sigma_range) < len(R):
            return None
        name = "Cholesky" if columns is None else "pivoted Cholesky"
        return TriangularFactor(name, R, columns, *sigma_range, error / sigma_min**2)

    if (R := linalg.try_cholesky(G)) is not None and (factor := make_factor(R, None)):
        return factor
    G /= scales
    G /= scales[:, None]
    R, columns = linalg.factorize_pivoted_cholesky(G, 30 * roundoff)
    if len(columns) in (0, n):
        return None
    return make_factor(R * scales[columns], columns)


def reveal_rank(reduced_qr: ReducedQR, tolerance: RankTolerance) -> TriangularFactor:
    """Decide the rank from the singular values of R, and choose that many columns by pivoting."""
    R, name, columns = reduced_qr.R, "QR", None
    sigma_range = linalg.estimate_singular_range(R, tolerance.scales)
    rank = linalg.compute_rank(R, tolerance, sigma_range)
    if rank < R.shape[1]:
        thresholds = tolerance.compute_thresholds(sigma_range[0])
        R, order = linalg.factorize_pivoted_qr(R / thresholds)
        name, columns = "pivoted QR", order[:rank]
        R = np.asfortranarray(R[:rank, :rank] * thresholds[columns])
        scales = tolerance.scales[columns]
        sigma_range = linalg.estimate_singular_range(R, scales) if rank else (1.0, 1.0)
    rate = 4 * EPS * sigma_range[0] / sigma_range[1]
    start = reduced_qr if columns is None else None
    return TriangularFactor(name, R, columns, *sigma_range, rate, start)
