"""Iterative refinement: correct a solution with an approximate factor until it is accurate."""

import math
from typing import NamedTuple

import numpy as np

from lsq import linalg
from lsq.arrays import EPS, Array, compute_column_norms, divide_or_zero, dot_columns
from lsq.auto.extra_precision import ERROR_FACTOR_PER_SLICE, DoubleDouble, two_sum
from lsq.auto.factorization import TriangularFactor
from lsq.auto.residuals import RefinableProblem, compute_normal_residual

# The error tolerance depends on the problem size N·n·m, and so on what the last digits would cost.
SMALL_PROBLEM_SIZE = 2**12  # up to here, the last digit of every coefficient
MEDIUM_PROBLEM_SIZE, MEDIUM_RTOL = 2**20, 1e-14
LARGE_PROBLEM_SIZE, LARGE_RTOL = 2**24, 2e-12
LARGE_PROBLEM_ERROR_FACTOR = 1e-4  # beyond that size, four digits better than QR's εκ suffice
STAGNATION_RTOL = 1e-8  # corrections that stop shrinking above this size are a failure
MAX_STEP_COUNT, MAX_SLICE_COUNT = 40, 5


class RefinementResult(NamedTuple):
    """A refined solution. The objectives and the gradient norm are those of W as it is rounded."""

    W: Array
    W_low: Array | float
    intercept: Array
    objectives: Array
    gradient_norm: float
    slice_count: int
    route: str


def refine_solution(
    problem: RefinableProblem, factor: TriangularFactor, rhs_offset: DoubleDouble | None = None
) -> RefinementResult | None:
    """Solve (XᵀX + λI)W = XᵀY + rhs_offset, or return None if refinement does not converge.

    Each step computes the residual of these equations from X itself, and solves for a correction
    with RᵀR. The factor's errors only slow this down: the residual's precision sets the accuracy.

    References
    ----------
    Björck (1996), § 2.9.
    """
    n, sigma, scales = problem.n, factor.sigma_min, problem.scales[:, None]
    # A correction lowers the objective by its squared energy norm, or raises it given an offset.
    sign = -1.0 if rhs_offset is None else 1.0
    high, objectives, step_norms = _compute_initial_solution(problem, factor, rhs_offset)
    low: Array | float = 0.0
    min_norm = EPS * np.sqrt(objectives)  # the scale of a solution that is zero but for rounding
    slice_count = 1
    for step_index in range(MAX_STEP_COUNT):
        low = 0.0 if slice_count == 1 else low
        W_scaled = high[:n] * scales
        solution_norms = compute_column_norms(W_scaled) + min_norm
        tolerance = compute_error_tolerance(problem.N, factor.condition, W_scaled, solution_norms)
        residual_norms = np.sqrt(abs(objectives + sign * step_norms**2))
        roundoff = estimate_float64_error(problem.N, sigma, solution_norms, residual_norms)
        slice_count = max(slice_count, compute_slice_count(roundoff, tolerance))
        g, objectives = compute_normal_residual(problem, (high, low), slice_count, rhs_offset)
        previous_step_norms = step_norms
        step, step_norms = compute_correction(problem, factor, g)
        high, low = two_sum(high, step if slice_count == 1 else low + step)
        # ‖R·error‖ shrinks by the contraction rate, and the error in W is at most that over σ_min.
        observed_rate = divide_or_zero(step_norms, previous_step_norms)
        rate = np.maximum(np.minimum(observed_rate, 1), factor.contraction_rate)
        converged = step_norms * (rate / sigma) <= tolerance
        if converged.all():
            break
        if step_index and not (~converged & (observed_rate < 0.5)).any():
            if not (converged | (step_norms <= STAGNATION_RTOL * sigma * solution_norms)).all():
                return None
            break
    else:
        return None
    assert isinstance(low, np.ndarray)
    # high + low solves the equations, so dropping `low` is what leaves a gradient.
    half_gradient = linalg.multiply(factor.R.T, linalg.multiply(factor.R, low[:n]))
    centering = problem.centering
    return RefinementResult(
        W=high[:n],
        W_low=low[:n],
        intercept=centering.unshift_intercept((high, low))
        if centering
        else np.zeros(len(solution_norms)),
        objectives=np.maximum(objectives + sign * step_norms**2, 0),
        gradient_norm=2 * math.hypot(*compute_column_norms(half_gradient)),
        slice_count=slice_count,
        route=f"{factor.name}, refined{' in extra precision' * (slice_count > 1)}",
    )


def _compute_initial_solution(
    problem: RefinableProblem, factor: TriangularFactor, rhs_offset: DoubleDouble | None
) -> tuple[Array, Array, Array]:
    """Return the first V, the objectives at zero, and the energy norms of the step from zero."""
    if factor.reduced_qr is None or rhs_offset is not None:
        g, objectives = compute_normal_residual(problem, None, rhs_offset=rhs_offset)
        V, step_norms = compute_correction(problem, factor, g)
        return V, objectives, step_norms
    R, QtY, residual_squares = factor.reduced_qr
    V, step_norms = linalg.solve_triangular(R, QtY), compute_column_norms(QtY)
    if problem.centering:
        V = problem.centering.append_intercept_row(V, problem.centering.y_mean)
    return V, step_norms**2 + residual_squares, step_norms


def estimate_float64_error(
    N: int, sigma: float, solution_norms: Array, residual_norms: Array
) -> Array:
    """Estimate ε(κ‖W‖ + κ²‖r‖) for the scaled W, where the errors in a long sum partly cancel."""
    return (solution_norms + residual_norms / (sigma * N**0.25)) * (EPS / sigma)


def compute_error_tolerance(
    N: int, condition: float, W_scaled: Array, solution_norms: Array
) -> Array:
    """Return the error allowed in each column of the scaled W."""
    problem_size = N * W_scaled.size
    if problem_size <= SMALL_PROBLEM_SIZE:
        return EPS * np.maximum(abs(W_scaled).min(axis=0), 1e-8 * solution_norms)
    if problem_size <= LARGE_PROBLEM_SIZE:
        return solution_norms * (MEDIUM_RTOL if problem_size <= MEDIUM_PROBLEM_SIZE else LARGE_RTOL)
    return solution_norms * max(LARGE_RTOL, LARGE_PROBLEM_ERROR_FACTOR * EPS * condition)


def compute_slice_count(roundoff: Array, tolerance: Array) -> int:
    """Return the fewest slices that reduce the float64 rounding error to the tolerance."""
    for slice_count in range(1, MAX_SLICE_COUNT):
        if (roundoff <= tolerance).all():
            return slice_count
        roundoff = roundoff * ERROR_FACTOR_PER_SLICE
    return MAX_SLICE_COUNT


def compute_correction(
    problem: RefinableProblem, factor: TriangularFactor, g: Array
) -> tuple[Array, Array]:
    """Return the step in V that cancels the normal-equations residual g, and its energy norms."""
    if centering := problem.centering:  # R is the factor of the centered X
        step = linalg.solve_cholesky(factor.R, centering.eliminate_intercept(g))
        step = centering.append_intercept_row(step, g[-1] / centering.total_weight)
    else:
        step = linalg.solve_cholesky(factor.R, g)
    return step, np.sqrt(abs(dot_columns(g, step)))
