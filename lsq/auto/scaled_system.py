"""The normal equations in scaled unknowns, solved by conjugate gradients with an error estimate."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lsq import linalg
from lsq.arrays import EPS, Array, compute_column_norms, divide_or_zero
from lsq.iterative.cg import ConjugateGradient
from lsq.linalg.row_blocks import RowBlockMatrix
from lsq.objectives.least_squares import Problem

TARGET_RTOL, MAX_RTOL = 1e-11, 1e-8
CG_RTOL = 1e-12
MIN_PARALLEL_ENTRY_COUNT, ROW_BLOCK_COUNT = 2**18, 8
MAX_REFINEMENT_STEPS = 5


class CgSolution(NamedTuple):
    """The result of `ScaledNormalEquations.solve`."""

    W: Array
    error: float  # an estimate of the largest relative error
    probe_errors: Array  # in the scaled unknowns
    residual_squares: Array  # ‖Y − XW‖² for each target, before any projection of W
    normal_residual: Array  # Xᵀ(Y − XW), likewise


@dataclass(frozen=True, eq=False)
class NullSpace:
    """Orthonormal bases of the null space of X, in the scaled unknowns and in the caller's."""

    scaled_basis: Array
    basis: Array

    def project_out(self, W: Array) -> Array:
        """Remove the component of W in the null space."""
        return W - self.basis @ (self.basis.T @ W)


class ScaledNormalEquations:
    """The normal equations in the unknown x = scales · W.

    Given the null space of X, the ridge acts on the projection of W and a unit penalty acts on the
    null space. The projected solution is the same, and the system is no longer nearly singular.
    """

    def __init__(
        self, problem: Problem, scales: Array, null_space: NullSpace | None = None
    ) -> None:
        self.n, self.null_space = problem.n, null_space
        self.inverse_scales = divide_or_zero(np.sign(problem.scales), scales)[:, None]
        self.ridge, self.has_ridge = np.reshape(problem.ridge, (-1, 1)), problem.has_ridge
        is_large = not problem.is_operator and problem.X.nnz >= MIN_PARALLEL_ENTRY_COUNT
        blocks = problem.iter_row_blocks(-(-problem.N // ROW_BLOCK_COUNT) if is_large else None)
        self.X = RowBlockMatrix([problem.get_design_rows(rows) for rows in blocks])
        self.A = self  # `ConjugateGradient.steps` multiplies by `f.A`

    def matmat(self, x: Array) -> Array:
        """Multiply by the scaled X."""
        return self.X.matmat(self.inverse_scales * x)

    def rmatmat(self, R: Array) -> Array:
        """Multiply by the transpose of the scaled X."""
        return self.inverse_scales * self.X.rmatmat(R)

    def to_coefficients(self, x: Array) -> Array:
        """Convert scaled unknowns to W."""
        W = self.inverse_scales * x
        return self.null_space.project_out(W) if self.null_space else W

    def apply_penalty(self, x: Array) -> Array | float:
        """Multiply by the matrix of the penalty terms."""
        product: Array | float = 0.0
        if self.has_ridge:
            product = self.inverse_scales * self.ridge * self.to_coefficients(x)
        if self.null_space:
            basis = self.null_space.scaled_basis
            product = product + basis @ (basis.T @ x)
        return product

    def __matmul__(self, x: Array) -> Array:
        product = self.X.multiply_gram(self.inverse_scales * x)
        product *= self.inverse_scales
        return product + self.apply_penalty(x) if self.has_ridge or self.null_space else product

    def solve(self, Y: Array, probes: Array, max_iter: int) -> CgSolution:
        """Solve for the targets Y, beside extra targets whose solutions are the known `probes`.

        A small gradient can hide a wrong W. The probes' errors show how large an error goes with a
        gradient of a given norm on this matrix.
        """
        m = Y.shape[1]
        # A probe's target includes the real ones, whose residuals add most of the rounding error.
        probe_targets = self.matmat(probes)
        norms, y_norms = compute_column_norms(probe_targets), compute_column_norms(Y)
        mixing = divide_or_zero(norms, y_norms[:, None] * m**0.5)
        probe_targets += Y @ mixing
        targets = np.hstack([Y, probe_targets])
        target_norms = np.append(y_norms, compute_column_norms(probe_targets))
        penalty_center = np.hstack([np.zeros((self.n, m)), probes])
        x, error = np.zeros_like(penalty_center), np.inf
        r = self.rmatmat(targets) + self.apply_penalty(penalty_center)
        for _ in range(MAX_REFINEMENT_STEPS):
            roundoff = 4 * EPS * (compute_column_norms(x) + target_norms)
            step, reached_limit = self._run_cg(r, roundoff, max_iter)
            x = x + step
            XtR, squares = self.X.compute_normal_residual(self.inverse_scales * x, targets)
            r = self.inverse_scales * XtR - self.apply_penalty(x - penalty_center)
            probe_errors = probes - (x[:, m:] - x[:, :m] @ mixing)
            gradient_norms = compute_column_norms(r) + EPS * np.sqrt(squares)
            amplification = divide_or_zero(compute_column_norms(probe_errors), gradient_norms[m:])
            sizes = compute_column_norms(x) + EPS / MAX_RTOL * target_norms
            errors = divide_or_zero(amplification.max() * gradient_norms, sizes)
            previous_error, error = error, float(errors.max())
            if error <= TARGET_RTOL or error > previous_error / 2 or reached_limit:
                break
        W = self.to_coefficients(x[:, :m])
        return CgSolution(W, error, probe_errors, squares[:m], XtR[:, :m])

    def _run_cg(self, B: Array, roundoff: Array, max_iter: int) -> tuple[Array, bool]:
        """Return the solution for the right-hand sides B, and whether `max_iter` was reached."""
        norms, x = compute_column_norms(B), np.zeros_like(B)
        thresholds = np.maximum(CG_RTOL * norms, roundoff)
        is_active = norms > thresholds
        steps = ConjugateGradient().steps(self, x, -B * is_active)  # type: ignore[arg-type]
        for k in range(max_iter):
            if not is_active.any():
                return x, False
            step = steps.send(is_active if k else None)
            if (is_active & ~(step.curvature > 0)).any():  # singular to working precision
                return x, False
            x, norms = step.x, compute_column_norms(step.gradient)
            is_active = is_active & (norms > thresholds + 4 * EPS * compute_column_norms(x))
        return x, True

    def make_null_space(self, vectors: Array) -> NullSpace:
        """Return the null space that orthonormal vectors of scaled unknowns span."""
        unscaled = self.inverse_scales * vectors
        return NullSpace(vectors, unscaled @ np.linalg.inv(linalg.compute_qr(unscaled)[1]))
