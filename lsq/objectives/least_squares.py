"""The least-squares objective, its gradient and its Hessian."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from lsq import linalg
from lsq.arrays import EPS, Array, Indices, Matrix, compute_column_norms, to_2d, to_dense
from lsq.memory import check_memory_limit
from lsq.objectives.design_operator import estimate_column_norms
from lsq.objectives.preprocessing import PreprocessedData
from lsq.objectives.quadratic import Quadratic
from lsq.options import check_number
from lsq.validation import Data, Magnitudes

EXPECTED_PRODUCT_COUNT = 16  # the products of a typical short run


class Problem(PreprocessedData):
    """The objective E(W) = ‖XW − Y‖² + λ‖W‖², a quadratic with A = 2(XᵀX + λI) and b = 2XᵀY.

    With weights or an intercept, X and Y above stand for the centered, weighted data.

    Parameters
    ----------
    X, Y, ridge, intercept, weights
        As for `lsq.solve`.

    Attributes
    ----------
    X, Y : array or sparse matrix
        The data, without the rows of zero weight.
    design, targets : array, sparse matrix or operator
        The centered, weighted data.
    A : operator
        `problem.A @ D` is the product of the Hessian block with D.
    b : array, shaped like W

    Raises
    ------
    ValueError
        If the data is not finite and real, or the shapes disagree.

    See Also
    --------
    lsq.minimize : Runs an iterative method on a `Problem`.

    Examples
    --------
    >>> problem = Problem([[1, 0], [0, 2]], [1, 2])
    >>> problem.objective([0, 0]), problem.gradient([0, 0])
    (5.0, array([-2., -8.]))
    """

    is_sum_of_squares = True
    original_row_count: int | None = None  # set if X is the triangular factor of that many rows
    cached_gram: Array | None = None

    def __init__(
        self,
        X: Data,
        Y: Data,
        *,
        ridge: float = 0.0,
        intercept: bool = False,
        weights: Data | None = None,
    ) -> None:
        check_number("ridge", ridge)
        super().__init__(X, Y, intercept=intercept, weights=weights)
        self._set_ridge(float(ridge))

    @classmethod
    def from_arrays(
        cls,
        X: Matrix,
        Y: Array,
        *,
        ridge: float | Array = 0.0,
        intercept: bool = False,
        weights: Array | None = None,
        column_eps: float | Array = 0.0,
        original_row_count: int | None = None,
    ) -> Self:
        """Build a problem from data derived inside `lsq`. The ridge may differ by column."""
        problem = cls.__new__(cls)
        problem._initialize(X, Y, intercept, weights, column_eps)
        problem.original_row_count = original_row_count
        problem._set_ridge(ridge)
        return problem

    def replace_ridge(self, ridge: float | Array) -> Self:
        """Return the problem with the same data and another ridge."""
        problem = copy(self)
        for name in ("scales", "A"):
            vars(problem).pop(name, None)
        problem._set_ridge(ridge)
        return problem

    def select_targets(self, targets: Indices) -> Self:
        """Return the problem for some columns of Y."""
        problem = self.replace_ridge(self.ridge)
        for name in ("targets", "b", "_target_roundoff_scale"):
            vars(problem).pop(name, None)
        problem.Y, problem.shifted_Y = to_2d(self.Y)[:, targets], self.shifted_Y[:, targets]
        problem.y_column_norms = np.atleast_1d(self.y_column_norms)[targets]
        problem.centering = self.centering and self.centering.select_targets(targets)
        problem.shape = (self.n, len(targets))
        return problem

    def select_columns(self, features: Indices, extra_targets: Indices | None = None) -> Self:
        """Return the problem on some columns of X, with others appended to the targets."""
        self.check_has_rows()
        Y = self.Y
        if extra_targets is not None:
            Y = np.hstack([to_2d(Y), to_dense(_take_columns(self.X, extra_targets))])
        return self.from_arrays(
            _take_columns(self.X, features),
            Y,
            ridge=_select_entries(self.ridge, features),
            intercept=self.intercept,
            weights=self.weights,
            column_eps=_select_entries(self.column_eps, features),
        )

    def start_run(self) -> Self:
        """Return a copy for one run, whose `A` forms XᵀX once that is cheaper than using X."""
        problem = copy(self)
        problem.design = self.design  # one centered copy of X serves both objects
        problem.A = HessianOperator(copy(problem), is_adaptive=True)
        return problem

    @cached_property
    def scales(self) -> Array:
        """The norm of each column of X stacked on √λ I."""
        norms = self.feature_norms
        return np.sqrt(norms**2 + self.ridge) if self.has_ridge else norms

    def get_rank_tolerance(self) -> linalg.RankTolerance:
        """Return the limits below which a singular value of X counts as zero."""
        rtol = linalg.compute_rank_rtol(self.original_row_count or self.N, self.n)
        return linalg.RankTolerance(rtol, self.scales + (self.scales == 0), self.column_roundoff)

    def _to_coefficients(self, W: ArrayLike) -> Array:
        coefficients = np.asarray(W, dtype=float)
        if coefficients.shape != self.shape:
            raise ValueError(f"W must have shape {self.shape}, got {coefficients.shape}.")
        return coefficients

    def residual(self, W: ArrayLike) -> Array:
        """Compute the residual XW − Y.

        Parameters
        ----------
        W : array, n × m, or n for a one-dimensional Y

        Returns
        -------
        array, shaped like Y

        Raises
        ------
        ValueError
            If W has another shape.
        """
        return self.design @ self._to_coefficients(W) - self.targets

    def evaluate(self, W: Array) -> tuple[float, Array]:
        """Compute E(W) and ∇E(W), from the data and not from XᵀX.

        Parameters
        ----------
        W : array
            As for `residual`, but it must be an ndarray.

        Returns
        -------
        objective : float
        gradient : array, shaped like W

        Raises
        ------
        ValueError
            If W has another shape.
        """
        if W.shape == self.shape and not W.any():  # the usual start needs no product
            return float(np.vdot(self.targets, self.targets)), -self.b
        R = self.residual(W)
        objective = np.vdot(R, R) + self.ridge * np.vdot(W, W)
        gradient = 2 * (self.design.T @ R + self.ridge * W)
        return float(objective), gradient

    def objective(self, W: ArrayLike) -> float:
        """Compute E(W) = ‖XW − Y‖² + λ‖W‖².

        Parameters
        ----------
        W : array
            As for `residual`.

        Returns
        -------
        float
        """
        return self.evaluate(self._to_coefficients(W))[0]

    def gradient(self, W: ArrayLike) -> Array:
        """Compute ∇E(W) = 2Xᵀ(XW − Y) + 2λW.

        Parameters
        ----------
        W : array
            As for `residual`.

        Returns
        -------
        array, shaped like W
        """
        return self.evaluate(self._to_coefficients(W))[1]

    def compute_gram_upper(self) -> Array:
        """Compute the upper triangle of XᵀX + λI, in column-major order."""
        if self.cached_gram is not None:
            return self.finish_gram(self.cached_gram.copy(order="F"))
        return self.finish_gram(self.accumulate_gram(self.iter_row_blocks()))

    def cache_gram(self) -> Self:
        """Return a copy that keeps XᵀX, for use with several ridges or targets."""
        problem = copy(self)
        problem.cached_gram = self.accumulate_gram(self.iter_row_blocks())
        return problem

    def accumulate_gram(
        self, blocks: Iterable[slice], G: Array | None = None, dtype: DTypeLike = float
    ) -> Array:
        """Add the Gram matrix of some shifted, weighted rows to G, by default zeros of `dtype`."""
        self.check_has_rows()
        check_memory_limit(self.n, self.n, "XᵀX", 'Methods "cg", "cgls" and "lbfgs" avoid it.')
        G = np.zeros((self.n, self.n), dtype, order="F") if G is None else G
        for rows in blocks:
            linalg.accumulate_gram(G, self.weigh(self.get_shifted_rows(rows), rows))
        return G

    def finish_gram(self, G: Array) -> Array:
        """Center the Gram matrix of all the rows and add the ridge, in place."""
        if self.centering:  # centering afterwards saves a copy of X, and keeps a sparse X sparse
            self.centering.center_gram(G)
        if self.has_ridge:
            G.T.flat[:: self.n + 1] += self.ridge
        return G

    def explicit_A(self) -> Array:
        """Form the matrix A = 2(XᵀX + λI), or reuse it.

        Returns
        -------
        array, n × n

        Raises
        ------
        MemoryError
            If it would exceed `lsq.memory.LIMIT_BYTES`.
        """
        if "A" not in self._shared_cache:
            G = linalg.fill_lower_triangle(self.compute_gram_upper())
            G *= 2
            self._shared_cache["A"] = G.T
        return self._shared_cache["A"]

    def _set_ridge(self, ridge: float | Array) -> None:
        self.ridge = ridge
        self.has_ridge = bool(ridge.any() if isinstance(ridge, np.ndarray) else ridge)
        self._shared_cache: dict[str, Array] = {}  # shallow copies see each other's entries

    @cached_property
    def A(self) -> HessianOperator:
        """A as an operator."""
        return HessianOperator(copy(self), is_adaptive=False)  # the copy avoids a reference cycle

    def get_hessian_diagonal(self) -> Array:
        """Return the diagonal of A. For an operator X it is an estimate."""
        if self.is_operator:
            return 2 * (estimate_column_norms(self.design) ** 2 + self.ridge)
        squares = self.feature_norms**2
        if self.centering:
            squares = self.centering.center_squared_norms(squares)
        return 2 * (squares + self.ridge)

    @cached_property
    def b(self) -> Array:
        """b = 2XᵀY."""
        return 2 * (self.design.T @ self.targets)

    @property
    def b_norms(self) -> Array:
        """The norm of each column of b."""
        return compute_column_norms(self.b)

    def quadratic(self) -> Quadratic:
        """Convert the objective to a quadratic form with an explicit A.

        Returns
        -------
        Quadratic
        """
        return Quadratic(self.explicit_A(), self.b, float(np.vdot(self.targets, self.targets)))

    def estimate_gradient_roundoff(self, W: Array) -> Array:
        """Estimate the norm of the rounding error in each column of the computed gradient."""
        from_W = compute_column_norms(self.scales) * (self.scales @ abs(W))
        return 4 * EPS * (from_W + self._target_roundoff_scale)

    @cached_property
    def _target_roundoff_scale(self) -> Array:
        return compute_column_norms(self.feature_norms) * compute_column_norms(self.targets)

    def get_magnitudes(self) -> Magnitudes:
        """Return the norms that a method multiplies together, and whether each is exactly zero."""
        largest = self.x_column_norms.max()
        magnitudes: Magnitudes = {
            "X": (largest, largest == 0 and (self.is_operator or abs(self.X).max() == 0)),
            "Y": (self.y_column_norms, ~self.Y.any(axis=0)),
            "ridge": (max(float(np.max(self.ridge)), 1.0) ** 0.5, False),
        }
        if self.weights is not None:
            magnitudes["weights"] = (self.weights.max(), False)
        return magnitudes

    def has_negative_curvature(self) -> bool:
        """Return False: the Hessian of a sum of squares is positive semidefinite."""
        return False


class HessianOperator:
    """Multiplies by a problem's A, through X or through the explicit matrix."""

    def __init__(self, problem: Problem, is_adaptive: bool) -> None:
        self.problem, self.is_adaptive, self.product_count = problem, is_adaptive, 0
        self.can_form = not problem.is_sparse and problem.n <= problem.N

    def __matmul__(self, D: Array) -> Array:
        f = self.problem
        self.product_count += self.is_adaptive
        # Forming XᵀX costs about n / 4m products. Under 8 columns a product is memory-bound.
        budget = (self.product_count + EXPECTED_PRODUCT_COUNT) * 4 * max(D.size // f.n, 8)
        if self.can_form and budget >= f.n:
            return f.explicit_A() @ D
        return 2 * (f.design.T @ (f.design @ D) + f.ridge * D)


def _take_columns(X: Matrix, columns: Indices) -> Matrix:
    is_row_major = isinstance(X, np.ndarray) and X.flags.c_contiguous
    return X.take(columns, axis=1) if is_row_major else X[:, columns]


def _select_entries(values: float | Array, indices: Indices) -> float | Array:
    return values[indices] if isinstance(values, np.ndarray) else values
