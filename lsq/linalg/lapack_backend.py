"""The dense interface through SciPy's BLAS and LAPACK, without copies.

NumPy and SciPy each ship a BLAS with its own thread pool, and alternating between them makes the
pools compete. So the direct methods, which need SciPy's LAPACK, use SciPy's BLAS for products too.
"""

from typing import Any

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack

from lsq.arrays import Array, Indices, stack_fortran

NAME = "lapack"
MIN_VECTOR_SOLVE_SIZE = 64  # from here on, LAPACK's blocked solve is slower for one vector


def _call_lapack(routine: str, *arguments: Any, **options: Any) -> list[Any]:
    """Return the outputs of a LAPACK routine, or raise LinAlgError if its `info` is not 0."""
    *outputs, info = getattr(lapack, routine)(*arguments, **options)
    if info:
        raise np.linalg.LinAlgError(f"LAPACK's {routine} failed with info = {info}.")
    return outputs


def _to_fortran_view(M: Array) -> tuple[Array, bool]:
    """Return M or Mᵀ, whichever is column-major, and whether it is the transpose."""
    return (M.T, True) if M.flags.c_contiguous or M.strides[0] > M.strides[1] else (M, False)


def multiply_dense(A: Array, B: Array) -> Array:
    """Compute AB for two-dimensional arrays."""
    a, transpose_a = _to_fortran_view(A)
    if B.shape[1] == 1:
        return blas.dgemv(1.0, a, B[:, 0], trans=transpose_a)[:, None]
    b, transpose_b = _to_fortran_view(B)
    return blas.dgemm(1.0, a, b, trans_a=transpose_a, trans_b=transpose_b)


def accumulate_dense_gram(G: Array, X: Array, factor: float = 1.0) -> None:
    """Add factor · XᵀX to the upper triangle of the column-major G, in the dtype of G."""
    x, transposed = _to_fortran_view(X)
    syrk = blas.ssyrk if G.dtype == np.float32 else blas.dsyrk
    syrk(factor, x, beta=1.0, c=G, trans=not transposed, overwrite_c=True)


def factorize_cholesky(G: Array) -> Array | None:
    """Return the upper-triangular R with RᵀR = G, or None if G is not positive definite."""
    R, info = (lapack.spotrf if G.dtype == np.float32 else lapack.dpotrf)(G)
    return None if info else R


def factorize_pivoted_cholesky(G: Array, tolerance: float) -> tuple[Array, Indices]:
    """Return R and the columns whose pivots exceed `tolerance`. G may be overwritten."""
    R, order, rank, _ = lapack.dpstrf(G, tol=tolerance, overwrite_a=True)  # info is 1 if rank < n
    return np.tril(R[:rank, :rank].T).T, order[:rank] - 1


def solve_triangular(R: Array, B: Array, transpose: bool = False) -> Array:
    """Solve RW = B by substitution.

    Parameters
    ----------
    R : array, n × n
        Upper triangular, with no zero on its diagonal.
    B : array, n or n × m
    transpose : bool
        If True, solve RᵀW = B instead.

    Returns
    -------
    array, shaped like B

    See Also
    --------
    lsq.linalg.textbook.solve_upper : The algorithm, in NumPy.
    """
    return _call_lapack("dtrtrs", R, B, trans=transpose)[0]


def divide_by_triangular(B: Array, R: Array) -> Array:
    """Compute BR⁻¹ by substitution, for an upper-triangular R."""
    b, is_transposed = _to_fortran_view(B)
    return blas.dtrsm(1.0, R, b, trans_a=True).T if is_transposed else blas.dtrsm(1.0, R, b, side=1)


def multiply_triangular(R: Array, B: Array) -> Array:
    """Compute RB for an upper-triangular R."""
    return blas.dtrmm(1.0, R, B)


def solve_cholesky(R: Array, B: Array) -> Array:
    """Solve RᵀRW = B by forward and back substitution.

    Parameters
    ----------
    R : array, n × n
        An upper-triangular Cholesky factor.
    B : array, n or n × m

    Returns
    -------
    array, shaped like B

    See Also
    --------
    lsq.linalg.textbook.factorize_cholesky : Computes R.
    """
    if B.size == len(B) >= MIN_VECTOR_SOLVE_SIZE:
        return blas.dtrsv(R, blas.dtrsv(R, B.ravel(), trans=True)).reshape(B.shape)
    return _call_lapack("dpotrs", R, B)[0]


class HouseholderQR:
    """The QR factorization of a matrix, which is overwritten if column-major. Q stays implicit."""

    def __init__(self, M: Array) -> None:
        size = min(M.shape)
        panel_width = min(size, 128 if size > 512 else 32)
        reflectors, self._T = _call_lapack("dgeqrt", panel_width, M, overwrite_a=True)
        self._reflectors = reflectors[:, :size]
        self.R: Array = np.tril(reflectors[:size].T).T

    def apply_qt(self, Y: Array) -> Array:
        """Compute QᵀY for the square Q and a two-dimensional Y."""
        return _call_lapack("dgemqrt", self._reflectors, self._T, Y, trans="T")[0]


def eliminate_rows(R: Array, C: Array, X: Array, Y: Array) -> tuple[Array, Array, Array]:
    """Triangularize R stacked on X. Return the new R, and Qᵀ[C; Y] split after R's last row."""
    n = X.shape[1]
    if len(R) == n and len(X) <= 2 * n:  # with few new rows, skipping R's zeros is faster
        R, reflectors, T = _call_lapack("dtpqrt", 0, min(n, 32), R, X)
        C, residual = _call_lapack("dtpmqrt", 0, reflectors, T, C, Y, trans="T")
        return R, C, residual
    qr = HouseholderQR(stack_fortran(R, X))
    C, residual = np.split(qr.apply_qt(stack_fortran(C, Y)), [len(qr.R)])
    return qr.R, C, residual


def factorize_pivoted_qr(M: Array) -> tuple[Array, Indices]:
    """Return the R and the column order of QR with column pivoting."""
    R, order = linalg.qr(M, mode="r", pivoting=True, check_finite=False)
    return R[: min(M.shape)], order


def compute_qr(M: Array) -> tuple[Array, Array]:
    """Return the thin Q and R."""
    return linalg.qr(M, mode="economic", check_finite=False)


def compute_svd(M: Array) -> tuple[Array, Array, Array]:
    """Return U, the descending singular values and Vᵀ of the thin SVD."""
    return linalg.svd(M, full_matrices=False)


def compute_singular_values(M: Array) -> Array:
    """Return the singular values in descending order."""
    return _call_lapack("dgesdd", M, compute_uv=False)[1]


def compute_eigh(G: Array) -> tuple[Array, Array]:
    """Return the ascending eigenvalues and the eigenvectors, from the upper triangle of G."""
    return linalg.eigh(G, lower=False, driver="evd")


def compute_jacobi_svd(M: Array) -> tuple[Array, Array]:
    """Return U and σ of a matrix of full row rank, accurately however its columns are scaled."""
    sigma, _, U, work, _ = _call_lapack("dgejsv", M.T, joba=2, jobu=3, jobv=0, jobr=0, jobp=0)
    return U, sigma * (work[0] / work[1])
