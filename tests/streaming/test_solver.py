"""A stream's solution is as accurate as "auto" promises, or it raises."""

import numpy as np
import pytest
from scipy import sparse

import lsq
from lsq.streaming import accumulator
from tests.exact import compute_relative_error, make_matrix_with_condition, solve_exactly


class CountingChunks:
    def __init__(self, *arrays, size=40):
        self.arrays, self.size, self.pass_count = arrays, size, 0

    def __iter__(self):
        self.pass_count += 1
        for start in range(0, len(self.arrays[1]), self.size):
            yield tuple(array[start : start + self.size] for array in self.arrays)


@pytest.fixture
def without_buffer(monkeypatch):
    monkeypatch.setattr(accumulator, "MAX_BUFFERED_ELEMENT_COUNT", 0)


def make_noisy_problem(kappa):
    rng = np.random.default_rng(0)
    X, noise = make_matrix_with_condition(rng, 120, 4, kappa), rng.standard_normal(120)
    return X, X @ np.ones(4) + noise - X @ np.linalg.lstsq(X, noise)[0]


def test_a_well_conditioned_stream_is_read_once(without_buffer):
    chunks = CountingChunks(*make_noisy_problem(10))
    assert lsq.solve_chunks(chunks).route == "merged QR"
    assert chunks.pass_count == 1


@pytest.mark.parametrize("kappa", [1e5, 1e8, 1e11])
@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
@pytest.mark.slow
def test_a_reusable_stream_is_refined(without_buffer, kappa, intercept, layout):
    X, y = make_noisy_problem(kappa)
    X, weights = X + [0, 0, 3, 0] * np.array(intercept), np.linspace(1, 1 + intercept, 120)
    W, b, _ = solve_exactly(X, y, intercept=intercept, weights=weights)
    fit = lsq.solve_chunks(CountingChunks(layout(X), y, weights), intercept=intercept)
    assert fit.route.startswith("merged QR, refined")
    assert compute_relative_error(np.append(fit.W, fit.intercept), np.append(W, b)) < 1e-13


def test_a_generator_that_loses_accuracy_raises(without_buffer):
    with pytest.raises(lsq.ConvergenceError, match="cannot be read again.*Pass a list"):
        lsq.solve_chunks(iter(CountingChunks(*make_noisy_problem(1e8))))


def test_a_short_generator_is_buffered_and_refined_even_if_it_reuses_its_arrays():
    X, y = make_noisy_problem(1e8)

    def iter_chunks():
        features, targets = np.empty((40, 4)), np.empty(40)
        for features[:], targets[:] in CountingChunks(X, y):
            yield features, targets

    assert compute_relative_error(lsq.solve_chunks(iter_chunks()).W, solve_exactly(X, y)[0]) < 1e-14


@pytest.mark.parametrize("make_source", [list, iter])
@pytest.mark.parametrize("ridge", [0, 1e-9, 1e-3, 10])
@pytest.mark.slow
def test_a_column_that_is_the_sum_of_two_others(without_buffer, make_source, ridge):
    rng = np.random.default_rng(0)
    a, b = rng.integers(20_000, 90_000, (2, 300))
    X, y = np.column_stack([a, b, a + b]), 0.01 * a + 500 * rng.standard_normal(300)
    fit = lsq.solve_chunks(make_source(CountingChunks(X, y)), ridge, intercept=True)
    assert compute_relative_error(fit.W, solve_exactly(X, y, ridge, True)[0]) < 1e-8


def test_a_wide_stream_gives_the_result_of_solve():
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((50, 30_000)), rng.standard_normal(50)
    fit = lsq.solve_chunks(iter(CountingChunks(X, y, size=7)), 2.0)
    expected = X.T @ np.linalg.solve(X @ X.T + 2 * np.eye(50), y)
    assert compute_relative_error(fit.W, expected) < 1e-12


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_extreme_magnitudes(without_buffer, scale):
    X, y = make_noisy_problem(10)
    fit = lsq.solve_chunks(CountingChunks(scale * X, y))
    assert compute_relative_error(scale * fit.W, solve_exactly(X, y)[0]) < 1e-12


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_error_estimate_allows_for_residual_squares_out_of_range(without_buffer, scale):
    X, y = make_noisy_problem(10)
    fit = lsq.solve_chunks(iter(CountingChunks(X, scale * y)))
    assert compute_relative_error(fit.W / scale, solve_exactly(X, y)[0]) < 1e-12
    X, y = make_noisy_problem(1e6)
    with pytest.raises(lsq.ConvergenceError):
        lsq.solve_chunks(iter(CountingChunks(X, scale * y)))
