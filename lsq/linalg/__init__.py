"""Matrix products and factorizations. No other package of `lsq` imports SciPy.

`lapack_backend` and `numpy_backend` implement the same dense functions, and `selection` chooses
one at import. Code outside this package uses the names below, and cannot tell which it is.
"""

from lsq.linalg.cholesky import try_cholesky
from lsq.linalg.products import accumulate_gram, fill_lower_triangle, multiply
from lsq.linalg.qr import ReducedQR, get_block_row_count, update_qr
from lsq.linalg.rank import (
    RankTolerance,
    compute_rank,
    compute_rank_rtol,
    estimate_condition,
    estimate_singular_range,
    has_full_rank,
)
from lsq.linalg.selection import backend as _backend
from lsq.linalg.sparse import (
    add_matmat_support,
    concatenate,
    factorize_sparse,
    is_operator,
    is_sparse,
    map_entries,
    to_csr,
)

HouseholderQR = _backend.HouseholderQR
compute_eigh = _backend.compute_eigh
compute_jacobi_svd = _backend.compute_jacobi_svd
compute_qr = _backend.compute_qr
compute_singular_values = _backend.compute_singular_values
compute_svd = _backend.compute_svd
divide_by_triangular = _backend.divide_by_triangular
factorize_cholesky = _backend.factorize_cholesky
factorize_pivoted_cholesky = _backend.factorize_pivoted_cholesky
factorize_pivoted_qr = _backend.factorize_pivoted_qr
multiply_triangular = _backend.multiply_triangular
solve_cholesky = _backend.solve_cholesky
solve_triangular = _backend.solve_triangular

__all__ = [
    "HouseholderQR",
    "RankTolerance",
    "ReducedQR",
    "accumulate_gram",
    "add_matmat_support",
    "compute_eigh",
    "compute_jacobi_svd",
    "compute_qr",
    "compute_rank",
    "compute_rank_rtol",
    "compute_singular_values",
    "compute_svd",
    "concatenate",
    "divide_by_triangular",
    "estimate_condition",
    "estimate_singular_range",
    "factorize_cholesky",
    "factorize_pivoted_cholesky",
    "factorize_pivoted_qr",
    "factorize_sparse",
    "fill_lower_triangle",
    "get_block_row_count",
    "has_full_rank",
    "is_operator",
    "is_sparse",
    "map_entries",
    "multiply",
    "multiply_triangular",
    "solve_cholesky",
    "solve_triangular",
    "to_csr",
    "try_cholesky",
    "update_qr",
]
