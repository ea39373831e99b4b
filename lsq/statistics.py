"""Classical standard errors and R² of an ordinary or weighted least-squares fit."""

from dataclasses import dataclass

import numpy as np

from lsq import linalg
from lsq.arrays import EPS, Array, compute_column_norms, dot_columns, to_2d, to_dense
from lsq.auto.dispatch import solve_auto
from lsq.auto.extra_precision import SplitMatrix
from lsq.auto.factorization import iter_candidate_factors
from lsq.auto.refinement import LARGE_RTOL, MEDIUM_PROBLEM_SIZE
from lsq.auto.residuals import append_constant_column, compute_normal_residual
from lsq.dataframes import select_columns
from lsq.fit import Fit
from lsq.objectives.least_squares import Problem
from lsq.validation import Data, check_magnitudes

SLICE_COUNT = 3  # extended-precision products that are accurate up to a condition number of 1e11
BLOCK_ROW_COUNT = 2048
# A product is formed in float64 if its terms are at most this many times larger than their sum.
MAX_CANCELLATION, MAX_LARGE_PROBLEM_CANCELLATION = 16, LARGE_RTOL / EPS
MAX_REPR_FEATURES, MAX_REPR_TARGETS, LABEL_WIDTH = 20, 4, 40


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Statistics:
    """The result of `compute_statistics`. Printing it gives a table for each target.

    For a one-dimensional Y, each array of shape (m,) below is a float.

    Attributes
    ----------
    fit : Fit
        The fit that is described.
    standard_errors : array, shaped like `fit.W`
        The estimated standard deviation of each coefficient.
    intercept_standard_errors : array, shape (m,)
        The same for the intercept. Zero if none was fitted.
    residual_std : array, shape (m,)
        The estimated standard deviation of the noise, in a row of weight 1.
    r_squared : array, shape (m,)
        1 − RSS/TSS. The total sum of squares TSS is taken about the weighted mean if the model
        has an intercept or its columns span a constant, and otherwise about zero. NaN if TSS is 0.
    degrees_of_freedom : int
        The number of rows with positive weight, minus the coefficients of one target.
    """

    fit: Fit
    standard_errors: Array
    intercept_standard_errors: Array | float
    residual_std: Array | float
    r_squared: Array | float
    degrees_of_freedom: int

    def __repr__(self) -> str:
        n, m = to_2d(self.fit.W).shape
        tables = [self._format_target(j) for j in range(min(m, MAX_REPR_TARGETS))]
        if n > MAX_REPR_FEATURES or m > MAX_REPR_TARGETS:
            tables.append(f"… and more: see .standard_errors for all {n:,} × {m:,}")
        return "\n\n".join(tables)

    def _format_target(self, j: int) -> str:
        fit = self.fit
        names = fit.features or [f"x{i}" for i in range(len(fit.W))]
        columns = names, to_2d(fit.W)[:, j], to_2d(self.standard_errors)[:, j]
        rows = list(zip(*columns, strict=True))[:MAX_REPR_FEATURES]
        if fit.has_intercept:
            intercepts = np.ravel(fit.intercept), np.ravel(self.intercept_standard_errors)
            rows.append(("(intercept)", intercepts[0][j], intercepts[1][j]))
        width = min(max(len(str(name)) for name, _, _ in rows), LABEL_WIDTH)
        target = fit.target_names[j] if fit.target_names else f"y{j}"
        lines = [
            f"{target}: R² {np.ravel(self.r_squared)[j]:.4f}, "
            f"residual std {np.ravel(self.residual_std)[j]:.4g}, "
            f"degrees of freedom {self.degrees_of_freedom:,}",
            f"{'':{width}}  {'coefficient':>12}  {'standard error':>14}",
        ]
        lines += [f"{name!s:{width}.{width}}  {w:12.5g}  {error:14.3g}" for name, w, error in rows]
        return "\n".join(lines)


def compute_statistics(fit: Fit, X: Data, Y: Data, weights: Data | None = None) -> Statistics:
    """Estimate the standard error of every coefficient, and each target's noise and R².

    The standard errors are s·√diag((XᵀX)⁻¹), with s² = RSS / (degrees of freedom). They assume
    that the linear model is right, and that the noise is uncorrelated between rows, with a
    variance proportional to 1 / weight. Nothing here tests those assumptions.

    Parameters
    ----------
    fit : Fit
        A converged fit with no ridge, from `solve` or `solve_chunks`.
    X : array, DataFrame or sparse matrix, shape (N, n)
        The features that were fitted. A table's columns are matched by name.
    Y : array, DataFrame or Series, shape (N, m) or (N,)
        The targets that were fitted. A table's columns are matched by name.
    weights : array, shape (N,), optional
        The weights that were used. A row of weight zero does not count as a sample.

    Returns
    -------
    Statistics

    Raises
    ------
    ValueError
        If the formula does not apply: the fit has a ridge or has not converged, X is rank
        deficient, no degrees of freedom remain, or `fit` is not the least-squares solution for
        these X, Y and weights.

    See Also
    --------
    solve : Computes the fit.

    References
    ----------
    T. Hastie, R. Tibshirani and J. Friedman, *The Elements of Statistical Learning*, 2nd edition
    (2009), § 3.2.

    Examples
    --------
    >>> from lsq import solve
    >>> X, y = [[0], [1], [2], [3]], [0, 3, 1, 4]
    >>> compute_statistics(solve(X, y, intercept=True), X, y)
    y0: R² 0.5000, residual std 1.581, degrees of freedom 2
                  coefficient  standard error
    x0                      1           0.707
    (intercept)           0.5            1.32
    """
    _check_fit(fit)
    X, Y = select_columns(X, fit.features, "X"), select_columns(Y, fit.target_names, "Y")
    problem = Problem(X, Y, intercept=fit.has_intercept, weights=weights)
    problem.check_has_rows()
    degrees_of_freedom = _count_degrees_of_freedom(problem, fit)
    check_magnitudes(problem.get_magnitudes(), "compute_statistics")

    P = _invert_triangular_factor(problem)
    gram, projection, squared_residuals = _accumulate_products(problem, P, to_2d(fit.W))
    # (XᵀX)⁻¹ = P(ZᵀZ)⁻¹Pᵀ holds for any P, so the rounding errors in P cancel.
    S = linalg.try_cholesky(gram)
    assert S is not None  # ZᵀZ is near the identity
    root_covariance = linalg.solve_triangular(S, P.T, transpose=True)
    fit_error = linalg.solve_triangular(S, projection, transpose=True)  # X(W − W*) in a basis
    rss = np.maximum(squared_residuals - dot_columns(fit_error, fit_error), 0)
    residual_std = np.sqrt(rss / degrees_of_freedom)
    _check_optimality(problem, fit, fit_error, residual_std)

    intercept_factor = 0.0
    if problem.centering:  # the intercept is the prediction at the caller's origin
        origin = np.append(-problem.centering.x_shift, 1)
        intercept_factor = float(np.linalg.norm(root_covariance @ origin))
    errors = np.outer(compute_column_norms(root_covariance)[: problem.n], residual_std)
    tss = _compute_total_squares(problem)

    def match_targets(values: Array) -> Array | float:
        return values.item() if fit.W.ndim == 1 else values

    return Statistics(
        fit=fit,
        standard_errors=errors.reshape(fit.W.shape),
        intercept_standard_errors=match_targets(intercept_factor * residual_std),
        residual_std=match_targets(residual_std),
        r_squared=match_targets(1 - rss / np.where(tss > 0, tss, np.nan)),
        degrees_of_freedom=degrees_of_freedom,
    )


def _check_fit(fit: Fit) -> None:
    if not isinstance(fit, Fit):
        raise ValueError(f"fit must be the result of lsq.solve, got {type(fit).__name__}.")
    if np.any(fit.ridge):
        raise ValueError(
            "Classical standard errors do not apply to a fit with ridge > 0, whose coefficients "
            "are biased. Refit with ridge=0."
        )
    if not fit.converged:
        raise ValueError(
            f'Standard errors need a converged fit, got status "{fit.status}". '
            'Refit with method "auto".'
        )


def _count_degrees_of_freedom(problem: Problem, fit: Fit) -> int:
    shape, expected_shape = (problem.n, to_2d(problem.Y).shape[1]), to_2d(fit.W).shape
    if shape != expected_shape:
        raise ValueError(
            f"X and Y must have {expected_shape[0]} and {expected_shape[1]} columns, as in the "
            f"fit, got {shape[0]} and {shape[1]}."
        )
    coefficient_count = problem.n + problem.intercept
    if coefficient_count >= problem.N:
        raise ValueError(
            f"No degrees of freedom remain to estimate the noise: {problem.N} rows for "
            f"{coefficient_count} coefficients. Add rows or remove features."
        )
    return problem.N - coefficient_count


def _invert_triangular_factor(problem: Problem) -> Array:
    """Return P such that Z = XP has nearly orthonormal columns.

    X stands for the shifted, weighted features, followed by a constant column for an intercept.
    """
    candidates = iter_candidate_factors(problem, problem.get_rank_tolerance())
    factor = next(f for f in candidates if f.columns is None or f.is_rank_revealing)
    if factor.columns is not None:
        raise ValueError(
            f"X is rank deficient (rank {len(factor.columns)} for {problem.n} features), so its "
            "coefficients are not determined and have no standard errors. Remove the linearly "
            f"dependent columns{', and any constant ones' if problem.intercept else ''}."
        )
    P, centering = linalg.solve_triangular(factor.R, np.eye(problem.n)), problem.centering
    if centering is None:
        return P
    constant_row = np.append(
        -linalg.multiply(centering.x_mean[None, :], P), centering.total_weight**-0.5
    )
    return np.vstack([np.pad(P, ((0, 0), (0, 1))), constant_row])


def _accumulate_products(problem: Problem, P: Array, W: Array) -> tuple[Array, Array, Array]:
    """Return the upper triangle of ZᵀZ, ZᵀR and each ‖r‖², for Z = XP and the residuals R of W.

    XP and XW − Y are formed in extended precision if they suffer cancellation.
    """
    is_large = problem.N * P.size > MEDIUM_PROBLEM_SIZE
    limit = MAX_LARGE_PROBLEM_CANCELLATION if is_large else MAX_CANCELLATION
    scaled_P = problem.feature_norms[:, None] * P[: problem.n]
    z_cancels = abs(scaled_P).sum(axis=0).max() > limit
    term_norms = problem.feature_norms @ abs(W)
    if problem.centering:
        term_norms += abs(problem.centering.y_mean) * problem.centering.total_weight**0.5
        W = problem.centering.append_intercept_row(W, problem.centering.y_mean)
    residual_norms = np.sqrt(compute_normal_residual(problem, (W, 0.0))[1])
    r_cancels = (term_norms > limit * residual_norms).any()

    gram, projection, squares = np.zeros(P.shape, order="F"), np.zeros_like(W), np.zeros(W.shape[1])
    for rows in problem.iter_row_blocks(BLOCK_ROW_COUNT):
        block = to_dense(problem.get_shifted_rows(rows))
        block = append_constant_column(block, 1.0) if problem.intercept else block
        split = SplitMatrix(block, SLICE_COUNT) if z_cancels or r_cancels else None
        Z = np.add(*split.matmat(P, 0.0)) if split and z_cancels else linalg.multiply(block, P)
        high, low = split.matmat(W, 0.0) if split and r_cancels else (linalg.multiply(block, W), 0)
        Z, R = problem.weigh(Z, rows), problem.weigh((high - problem.shifted_Y[rows]) + low, rows)
        linalg.accumulate_gram(gram, Z)
        projection += linalg.multiply(Z.T, R)
        squares += dot_columns(R, R)
    return gram, projection, squares


def _check_optimality(problem: Problem, fit: Fit, fit_error: Array, residual_std: Array) -> None:
    """Require W to be within 1% of a standard error of the minimiser, or close to an exact fit."""
    W = to_2d(fit.W)
    roundoff = 100 * EPS * (problem.feature_norms @ abs(W))
    excess = compute_column_norms(fit_error[: problem.n])
    if centering := problem.centering:
        # The last coordinate is the error of the intercept that the rounded means give.
        root_weight = centering.total_weight**0.5
        error = fit_error[-1] + (fit.intercept - centering.compute_intercept(W)) * root_weight
        terms = abs(centering.x_shift) @ abs(W) + abs(centering.y_shift)
        excess = np.hypot(excess, np.maximum(abs(error) - 100 * EPS * terms * root_weight, 0))
    tolerance = 0.01 * residual_std + 1e-7 * compute_column_norms(to_2d(problem.targets)) + roundoff
    if np.any(excess > tolerance):
        raise ValueError(
            "fit is not the least-squares solution for these X, Y and weights. Pass the data and "
            "weights that were fitted. A reduced-rank fit, or an iterative fit with a loose "
            "tolerance, has no classical standard errors."
        )


def _compute_total_squares(problem: Problem) -> Array:
    """Return each target's RSS in the null model: the weighted mean if X spans it, or else zero."""
    X, weights = problem.X, problem.weights
    if not problem.intercept:
        constant = Problem.from_arrays(X, np.ones(problem.N), weights=weights)
        rtol = 100 * np.max(problem.column_eps)
        if solve_auto(constant).objective <= rtol**2 * constant.objective(np.zeros(problem.n)):
            problem = Problem.from_arrays(X, problem.Y, intercept=True, weights=weights)
    targets = to_2d(problem.targets)
    return dot_columns(targets, targets)
