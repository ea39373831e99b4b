"""Products with a large sparse matrix, on one thread for each core."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from operator import iadd, matmul

import numpy as np

from lsq.arrays import Array, Matrix, dot_columns


class RowBlockMatrix:
    """A sparse X in blocks of rows. SciPy's products release the GIL, so each gets a thread.

    The results do not depend on the number of threads.
    """

    def __init__(self, blocks: Sequence[Matrix]) -> None:
        self.blocks, self.transposes = blocks, [block.T for block in blocks]
        self.boundaries = np.cumsum([block.shape[0] for block in blocks])[:-1]

    def matmat(self, B: Array) -> Array:
        """Compute XB."""
        return np.concatenate(self._map(lambda block: block @ B, self.blocks))

    def rmatmat(self, R: Array) -> Array:
        """Compute XᵀR."""
        return reduce(iadd, self._map(matmul, self.transposes, np.split(R, self.boundaries)))

    def multiply_gram(self, B: Array) -> Array:
        """Compute XᵀXB, without storing XB whole."""
        return reduce(iadd, self._map(lambda Xt, X: Xt @ (X @ B), self.transposes, self.blocks))

    def compute_normal_residual(self, B: Array, Y: Array) -> tuple[Array, Array]:
        """Compute XᵀR and the squared column norms of R = Y − XB, without storing R whole."""

        def compute_block(Xt: Matrix, X: Matrix, Y_block: Array) -> tuple[Array, Array]:
            R = Y_block - X @ B
            return Xt @ R, dot_columns(R, R)

        parts = self._map(compute_block, self.transposes, self.blocks, np.split(Y, self.boundaries))
        products, squares = zip(*parts, strict=True)
        return reduce(iadd, products), reduce(iadd, squares)

    def _map[T](self, function: Callable[..., T], *arguments: Sequence[Matrix]) -> list[T]:
        if len(self.blocks) == 1:
            return list(map(function, *arguments, strict=True))
        with ThreadPoolExecutor(os.process_cpu_count()) as pool:
            return list(pool.map(function, *arguments))
