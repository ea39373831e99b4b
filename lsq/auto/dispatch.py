"""Choose the route of method "auto": the cheapest one that can verify its result."""

import math

import numpy as np

from lsq.arrays import Array, Indices, to_2d, to_dense
from lsq.auto.dual import solve_dual
from lsq.auto.factorization import iter_candidate_factors
from lsq.auto.primal import PrimalSolver, may_fit_roundoff
from lsq.auto.residuals import compute_normal_residual
from lsq.auto.scaling import rescale_problem
from lsq.auto.sparse_cg import solve_by_cg
from lsq.objectives.least_squares import Problem
from lsq.results import ConvergenceError, DirectSolution

SPARSE_DIRECT_MAX_COLUMNS = 2000  # a sparse problem is factorized if min(N, n) is at most this
SPARSE_FALLBACK_MAX_COLUMNS = 6000  # and one up to this size if conjugate gradients fail
MAX_DENSIFIED_ELEMENT_COUNT = 2**24  # a smaller operator is converted to an array


def solve_auto(problem: Problem) -> DirectSolution:
    """Return the minimizer of least norm, with W as an n × m matrix, or raise ConvergenceError."""
    if problem.is_operator:
        return _solve_operator(problem)
    scaled = rescale_problem(problem)
    if scaled is None:
        return add_gradient_norm(problem, _dispatch_by_shape(problem, None))
    with np.errstate(over="ignore", invalid="ignore"):
        solution = _dispatch_by_shape(scaled.problem, scaled.column_exponents)
        W = np.ldexp(solution.W, scaled.target_exponents)
        intercept = np.ldexp(solution.intercept, scaled.target_exponents)
        if not (np.isfinite(W).all() and np.isfinite(intercept).all()):
            raise OverflowError("The coefficients are too large for float64. Rescale X or Y.")
    return evaluate_solution(problem, solution._replace(W=W, intercept=intercept))


def make_primal_solver(n: int, exponents: Indices | None = None) -> PrimalSolver[Problem]:
    """Return the solver that factorizes the n columns of a problem in memory."""
    exponents = np.zeros(n, dtype=int) if exponents is None else exponents
    return PrimalSolver(iter_candidate_factors, solve_auto, exponents)


def add_gradient_norm(problem: Problem, solution: DirectSolution) -> DirectSolution:
    """Measure the gradient at W, if the route has left its norm as NaN."""
    if not math.isnan(solution.gradient_norm):
        return solution
    return solution._replace(gradient_norm=evaluate_solution(problem, solution).gradient_norm)


def evaluate_solution(problem: Problem, solution: DirectSolution) -> DirectSolution:
    """Measure the objective and the gradient norm at W. Either is infinite if it overflows."""
    with np.errstate(over="ignore", invalid="ignore"):
        half_gradient, objectives = _evaluate_by_blocks(problem, to_2d(solution.W))
        values = [objectives.sum(), 2 * np.linalg.norm(half_gradient)]
    objective, gradient_norm = (math.inf if math.isnan(v) else float(v) for v in values)
    return solution._replace(objective=objective, gradient_norm=gradient_norm)


def _evaluate_by_blocks(problem: Problem, W: Array) -> tuple[Array, Array]:
    """Return −∇E / 2 and each target's objective, with no centered copy of X."""
    centering = problem.centering
    V = centering.append_intercept_row(W, centering.y_mean) if centering else W
    g, objectives = compute_normal_residual(problem, (V, 0.0))
    return centering.eliminate_intercept(g) if centering else g, objectives


def _solve_operator(problem: Problem) -> DirectSolution:
    X, N, n = problem.X, problem.N, problem.n
    if N * n > MAX_DENSIFIED_ELEMENT_COUNT or min(N, n) > SPARSE_DIRECT_MAX_COLUMNS:
        return _solve_by_cg_or_raise(problem, None)
    entries = (to_dense(X) if n <= N else to_dense(X.T).T).astype(
        X.dtype if X.dtype.kind == "f" else float
    )
    Y, ridge = to_2d(problem.Y), float(problem.ridge)
    dense = Problem(entries, Y, ridge=ridge, intercept=problem.intercept, weights=problem.weights)
    return solve_auto(dense)


def _dispatch_by_shape(problem: Problem, exponents: Indices | None) -> DirectSolution:
    # The dual route's minimum norm needs the caller's own units. A row of a triangular factor may
    # be pure rounding error, which only the columns reveal.
    use_dual = problem.n > problem.N and exponents is None and not problem.original_row_count
    factor_size = problem.N if use_dual else problem.n
    can_use_primal = not problem.is_sparse or problem.n <= SPARSE_FALLBACK_MAX_COLUMNS
    primal = make_primal_solver(problem.n, exponents)
    if not problem.is_sparse or factor_size <= SPARSE_FALLBACK_MAX_COLUMNS:
        try_cg = problem.is_sparse and factor_size > SPARSE_DIRECT_MAX_COLUMNS
        if try_cg and (solution := solve_by_cg(problem, factor_size // 4, exponents)):
            return solution
        tolerance = problem.get_rank_tolerance() if use_dual else None
        if tolerance and (solution := solve_dual(problem, tolerance.rtol)):
            g, objectives = _evaluate_by_blocks(problem, solution.W)
            if can_use_primal and may_fit_roundoff(problem, tolerance, solution.W, objectives):
                return primal.project_onto_row_space(problem, solution)[0]
            return solution._replace(gradient_norm=2 * float(np.linalg.norm(g)))
    return primal.solve(problem) if can_use_primal else _solve_by_cg_or_raise(problem, exponents)


def _solve_by_cg_or_raise(problem: Problem, exponents: Indices | None) -> DirectSolution:
    if solution := solve_by_cg(problem, 2 * problem.n, exponents):
        return solution
    reason = (
        "a LinearOperator of this size cannot be factorized"
        if problem.is_operator
        else f"at most {SPARSE_FALLBACK_MAX_COLUMNS:,} columns are factorized, not {problem.n:,}"
    )
    raise ConvergenceError(
        f"X is too ill-conditioned for conjugate gradients, and {reason}. Increase ridge, or "
        'use method "cgls" for an approximate solution.'
    )
