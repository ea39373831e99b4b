"""Bring extreme magnitudes near 1 by powers of two, which changes no digit."""

from typing import NamedTuple

import numpy as np

from lsq import linalg
from lsq.arrays import Array, Indices, Matrix, to_2d, to_dense
from lsq.objectives.least_squares import Problem

MAX_UNSCALED_MAGNITUDE = 2.0**100  # products of several such numbers do not overflow


class ScaledProblem(NamedTuple):
    """A problem, and the powers of two by which the caller's columns were divided."""

    problem: Problem
    column_exponents: Indices | None  # None if X is unchanged
    target_exponents: Indices


def _has_safe_magnitude(M: Matrix, norms: Array) -> bool:
    if norms.max() >= MAX_UNSCALED_MAGNITUDE:
        return False
    if norms.min() > 1 / MAX_UNSCALED_MAGNITUDE:
        return True
    small_norm_columns = np.flatnonzero(norms <= 1 / MAX_UNSCALED_MAGNITUDE)  # zero or underflowed
    return not M[:, small_norm_columns].astype(bool).max()


def _compute_column_exponents(M: Matrix) -> Indices:
    return np.frexp(to_dense(abs(M.astype(float, copy=False)).max(axis=0)).ravel())[1].astype(int)


def rescale_problem(problem: Problem) -> ScaledProblem | None:
    """Return the scaled problem, or None if its magnitudes are already safe."""
    X, Y, weights, ridge = problem.X, to_2d(problem.Y), problem.weights, problem.ridge
    limit = MAX_UNSCALED_MAGNITUDE
    max_weight = 1.0 if weights is None else weights.max()
    is_x_safe = _has_safe_magnitude(X, problem.x_column_norms)
    is_x_safe = is_x_safe and float(ridge) < limit * min(max_weight, limit)
    is_y_safe = _has_safe_magnitude(Y, problem.y_column_norms)
    if is_x_safe and is_y_safe and 1 / limit < max_weight < limit:
        return None
    target_exponents = _compute_column_exponents(Y)
    weight_exponent = 2 * (int(np.frexp(max_weight)[1]) // 2)
    exponents = np.zeros(problem.n, dtype=int)
    if not is_x_safe:
        exponents = _compute_column_exponents(X)
        if ridge:  # the penalty is one more entry of each column
            exponents = np.maximum(exponents, (np.frexp(ridge)[1] - weight_exponent) // 2)
        X = linalg.map_entries(np.ldexp, X.astype(float, copy=False), -exponents)
    scaled = Problem.from_arrays(
        X,
        np.ldexp(Y, -target_exponents),
        ridge=np.ldexp(ridge, -weight_exponent - (0 if is_x_safe else 2 * exponents)),
        intercept=problem.intercept,
        weights=None if weights is None else np.ldexp(weights, -weight_exponent),
        column_eps=problem.column_eps,
        original_row_count=problem.original_row_count,
    )
    return ScaledProblem(scaled, None if is_x_safe else exponents, target_exponents)
