"""Products with a dense matrix, a sparse matrix or an operator."""

import numpy as np

from lsq.arrays import Array, Matrix
from lsq.linalg.selection import backend

CACHE_BLOCK_SIZE = 64


def multiply(A: Matrix, B: Array) -> Array:
    """Compute AB for a two-dimensional B."""
    return backend.multiply_dense(A, B) if isinstance(A, np.ndarray) else A @ B


def accumulate_gram(G: np.ndarray, X: Matrix, factor: float = 1.0) -> None:
    """Add factor · XᵀX to the upper triangle of the column-major matrix G."""
    if isinstance(X, np.ndarray):
        backend.accumulate_dense_gram(G, X, factor)
    else:
        product = (X.T @ X).tocoo()
        upper = product.row <= product.col
        G[product.row[upper], product.col[upper]] += factor * product.data[upper]


def fill_lower_triangle(G: Array) -> Array:
    """Make an upper-triangular G symmetric in place, and return it."""
    for start in range(0, len(G), CACHE_BLOCK_SIZE):
        end = start + CACHE_BLOCK_SIZE
        G[start:end, start:end] += np.triu(G[start:end, start:end], 1).T
        G[end:, start:end] = G[start:end, end:].T
    return G
