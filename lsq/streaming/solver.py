"""Method "auto" for a stream: solve from its summary, and refine if the error estimate requires."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from lsq import linalg
from lsq.arrays import compute_column_norms
from lsq.auto.dispatch import add_gradient_norm, make_primal_solver, solve_auto
from lsq.auto.extra_precision import round_up_to_power_of_two
from lsq.auto.primal import PrimalSolver
from lsq.auto.refinement import LARGE_RTOL, STAGNATION_RTOL, estimate_float64_error
from lsq.auto.scaling import rescale_problem
from lsq.objectives.least_squares import Problem
from lsq.results import ConvergenceError, DirectSolution
from lsq.streaming.accumulator import combine_accumulators, make_accumulator
from lsq.streaming.stream_problem import (
    RowSource,
    SourceExhaustedError,
    StreamProblem,
    make_reduced_problem,
)
from lsq.streaming.summary import ChunkSummary

ROUTE = "merged QR"
QR_ERROR_MULTIPLE = 4  # Householder QR's backward error, in units of ε
MIN_SQUARABLE_MAGNITUDE = 1e-140
MIN_RELATIVE_SIZE = 1e-6  # a W that explains less of its target than this is compared with that


def solve_stream(source: RowSource, ridge: float, intercept: bool) -> DirectSolution:
    """Solve from one pass over the source, and from further passes if accuracy requires them.

    Raises
    ------
    ValueError
        If the source has no rows.
    ConvergenceError
        If one pass is not accurate enough and the source cannot be read again.
    """
    rows = source.map_reduce(partial(make_accumulator, intercept), combine_accumulators)
    if rows is None:
        raise ValueError(
            "There are no rows of positive weight to fit. (A generator can be read only once.)"
        )
    in_memory = rows.make_buffered_problem(ridge, intercept) if rows.summary is None else None
    if in_memory and in_memory.n > in_memory.N:  # its triangular factor would be no smaller
        solution = solve_auto(in_memory)
        return solution._replace(W=solution.W.reshape(rows.shape))
    summary = rows.summarize()
    assert summary is not None

    def refine(reduced: Problem) -> DirectSolution | None:
        if in_memory:
            return solve_auto(in_memory)
        if not source.is_reusable or rescale_problem(reduced):
            return None
        solver = PrimalSolver(StreamProblem.iter_factors, solve_auto, np.zeros(reduced.n, int))
        with suppress(SourceExhaustedError):
            problem = StreamProblem.from_summary(source, summary, ridge)
            return add_gradient_norm(reduced, solver.solve(problem))
        return None

    return _solve_summary(summary, ridge, refine)


def _solve_summary(
    summary: ChunkSummary,
    ridge: float,
    refine: Callable[[Problem], DirectSolution | None],
) -> DirectSolution:
    """Solve the summary's small problem. `refine` may replace an inaccurate solution.

    Raises
    ------
    ConvergenceError
        If the estimated relative error stays above 1e-8.
    """
    reduced = make_reduced_problem(summary, ridge)
    solution = solve_auto(reduced)
    error = estimate_error(summary, reduced, solution, solution.condition or 1.0)
    if error > LARGE_RTOL and (refined := refine(reduced)):
        details = refined.route.partition(", ")[2]
        route = f"{ROUTE}, {details}" if details else ROUTE
        return refined._replace(W=refined.W.reshape(summary.shape), route=route)
    if error > STAGNATION_RTOL and ridge and not rescale_problem(reduced):
        # Exactly dependent columns are ill-conditioned only along their null vectors.
        solution, condition = make_primal_solver(reduced.n).project_onto_row_space(
            reduced, solution
        )
        solution = add_gradient_norm(reduced, solution)
        error = min(error, estimate_error(summary, reduced, solution, condition))
    if error > STAGNATION_RTOL:
        raise ConvergenceError(
            f"X is too ill-conditioned for one pass over the rows (condition estimate "
            f"{solution.condition:.1e}, estimated relative error {error:.0e}), and they cannot be "
            "read again for refinement. Pass a list of chunks or another re-iterable object "
            "instead of a generator, increase ridge, or drop nearly dependent columns."
        )
    centering = summary.centering
    return solution._replace(
        W=solution.W.reshape(summary.shape),
        intercept=centering.compute_intercept(solution.W) if centering else solution.intercept,
        objective=solution.objective + float(summary.triangle.leftover.sum()),
        route=ROUTE,
    )


def estimate_error(
    summary: ChunkSummary, reduced: Problem, solution: DirectSolution, condition: float
) -> float:
    """Estimate the largest relative error that rounding in the summary has left in the scaled W."""
    R, QtY, residual_squares = summary.triangle
    with np.errstate(all="ignore"):
        # Powers of two keep the squares of extreme magnitudes in range.
        unit = round_up_to_power_of_two(abs(QtY).max(axis=0))
        column_unit = round_up_to_power_of_two(abs(R).max(axis=0))
        scales = np.hypot(compute_column_norms(R / column_unit) * column_unit, reduced.ridge**0.5)
        sigma = linalg.estimate_singular_range(R, scales + (scales == 0))[0] / condition
        # Where the summary's squares are out of range, assume that each row's residual is `unit`.
        is_in_range = np.isfinite(residual_squares) & (unit > MIN_SQUARABLE_MAGNITUDE)
        scaled_residual_squares = np.where(
            is_in_range, residual_squares / unit / unit, summary.rows
        )
        residual_norms = np.sqrt(
            compute_column_norms((QtY - linalg.multiply(R, solution.W)) / unit) ** 2
            + scaled_residual_squares
        )
        target_norms = np.sqrt(compute_column_norms(QtY / unit) ** 2 + scaled_residual_squares)
        solution_norms = compute_column_norms(solution.W * scales[:, None] / unit)
        solution_norms += MIN_RELATIVE_SIZE * target_norms
        errors = (
            estimate_float64_error(summary.rows, sigma, solution_norms, residual_norms)
            / solution_norms
        )
    return QR_ERROR_MULTIPLE * float(np.nan_to_num(errors).max())
