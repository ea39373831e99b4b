"""The route for a sparse matrix or an operator that is too large to factorize."""

from collections.abc import Iterator

import numpy as np

from lsq import linalg
from lsq.arrays import Array, Indices, Mask, compute_column_norms, to_2d
from lsq.auto.scaled_system import MAX_RTOL, TARGET_RTOL, CgSolution, ScaledNormalEquations
from lsq.objectives.least_squares import Problem
from lsq.results import DirectSolution

NULL_PROBE_COUNTS = (4, 32, 256)
MIN_PROBE_COMPONENT = 1e-6  # a random probe's component along a null vector is of order 1
MAX_SHARED_SCALE_RATIO = 1e3
RESOLVABLE_ROUNDOFF = 1e-9  # CG cannot fit a relative rounding error smaller than this
MAX_ROUNDOFF_RESPONSE = 1e-2


def solve_by_cg(
    problem: Problem, max_iter: int, exponents: Indices | None
) -> DirectSolution | None:
    """Solve by conjugate gradients on scaled columns, or return None if the error is not small."""
    Y, rng = to_2d(problem.targets), np.random.default_rng(0)
    m, tolerance = Y.shape[1], problem.get_rank_tolerance()
    # The solution for a random target is large along any direction that is only rounding error.
    if (tolerance.roundoff > RESOLVABLE_ROUNDOFF * tolerance.scales).any():
        Y = np.hstack([Y, rng.standard_normal((problem.N, 1))])
    system = ScaledNormalEquations(problem, problem.scales)
    solution = system.solve(Y, _make_probes(problem, 1), max_iter)
    # A small ridge on dependent columns leaves an error that deflation removes.
    is_accurate = solution.error <= (TARGET_RTOL if problem.has_ridge else MAX_RTOL)
    minimum_norm = None
    if not is_accurate and exponents is None:  # the minimum norm needs the caller's own units
        minimum_norm = next(_iter_minimum_norm_solutions(problem, Y, max_iter), None)
    solution = minimum_norm or solution
    response = np.linalg.norm(tolerance.roundoff[:, None] * solution.W[:, m:])
    if not solution.error <= MAX_RTOL or response > MAX_ROUNDOFF_RESPONSE:
        return None
    W = np.ascontiguousarray(solution.W[:, :m])
    XtR, squares = solution.normal_residual[:, :m], solution.residual_squares[:m]
    if minimum_norm:  # the projection has changed W
        XtR, squares = system.X.compute_normal_residual(W, Y[:, :m])
    penalty_gradient = np.reshape(problem.ridge, (-1, 1)) * W
    return DirectSolution(
        W=W if exponents is None else np.ldexp(W, -exponents[:, None]),
        intercept=np.atleast_1d(problem.best_intercept(W)),
        route="conjugate gradients, minimum norm" if minimum_norm else "scaled conjugate gradients",
        objective=float(squares.sum() + np.vdot(W, penalty_gradient)),
        gradient_norm=2 * float(np.linalg.norm(XtR - penalty_gradient)),
    )


def _make_probes(problem: Problem, count: int) -> Array:
    probes = np.random.default_rng(1).standard_normal((problem.n, count))
    return probes * (problem.scales > 0)[:, None]


def _iter_minimum_norm_solutions(problem: Problem, Y: Array, max_iter: int) -> Iterator[CgSolution]:
    """Yield accurate solutions for dependent columns, trying ever larger null spaces."""
    unpenalized = problem.replace_ridge(0.0)
    system = ScaledNormalEquations(unpenalized, unpenalized.scales)
    min_nullity = np.count_nonzero(problem.scales) - problem.N
    for probe_count in NULL_PROBE_COUNTS:
        if NULL_PROBE_COUNTS[0] < probe_count <= min_nullity:
            continue
        vectors = _find_null_vectors(unpenalized, system, probe_count, max_iter)
        if vectors is None:
            return
        if vectors.shape[1] < probe_count:  # the probes have spanned the whole null space
            deflated = ScaledNormalEquations(
                problem, problem.scales, system.make_null_space(vectors)
            )
            solution = deflated.solve(Y, _make_probes(problem, 1), max_iter)
            if solution.error <= MAX_RTOL and _is_stationary(problem, deflated, Y, solution.W):
                yield solution
            return
        if probe_count == NULL_PROBE_COUNTS[0]:
            yield from _solve_with_shared_scale(problem, Y, vectors.any(axis=1), max_iter)


def _find_null_vectors(
    problem: Problem, system: ScaledNormalEquations, probe_count: int, max_iter: int
) -> Array | None:
    """Return orthonormal, scaled null vectors: the part of random probes that CG cannot recover."""
    probes = _make_probes(problem, probe_count)
    errors = system.solve(np.empty((problem.N, 0)), probes, max_iter).probe_errors
    U, sigma, _ = linalg.compute_svd(errors)
    vectors, tolerance = U[:, sigma > MIN_PROBE_COMPONENT], problem.get_rank_tolerance()
    thresholds = tolerance.compute_thresholds(1.0) / tolerance.scales
    allowed = compute_column_norms(thresholds[:, None] * vectors)
    if not vectors.size or (compute_column_norms(system.matmat(vectors)) > allowed).any():
        return None
    # Rounding error on a column of small norm would look like a large multiple of it.
    return vectors * (compute_column_norms(vectors.T) > allowed.max() / problem.n**0.5)[:, None]


def _solve_with_shared_scale(
    problem: Problem, Y: Array, is_dependent: Mask, max_iter: int
) -> Iterator[CgSolution]:
    """Give the dependent columns one scale, so that the iterates stay in the row space of X."""
    scales = problem.scales[is_dependent]
    if scales.max() > MAX_SHARED_SCALE_RATIO * np.median(scales):
        return
    shared_scale = np.sqrt(np.mean(scales**2))
    system = ScaledNormalEquations(problem, np.where(is_dependent, shared_scale, problem.scales))
    probe = system.rmatmat(np.random.default_rng(1).standard_normal((problem.N, 1)))
    solution = system.solve(Y, probe, max_iter)
    if solution.error <= MAX_RTOL:
        yield solution


def _is_stationary(problem: Problem, system: ScaledNormalEquations, Y: Array, W: Array) -> bool:
    """Return True unless projecting W with an inexact null space has changed the fit."""
    g = system.rmatmat(problem.design @ W - Y) + system.inverse_scales * problem.ridge * W
    rtol = max(MAX_RTOL, 4 * float(np.max(problem.column_roundoff * system.inverse_scales[:, 0])))
    return bool((compute_column_norms(g) <= rtol * compute_column_norms(Y)).all())
