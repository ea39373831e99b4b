"""The automatic route against exact rational solutions and certified values."""

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import lsq
from lsq.linalg import compute_rank_rtol
from tests.exact import (
    compute_relative_error,
    make_matrix_with_condition,
    make_problem_with_solution,
    solve_exactly,
    to_fractions,
)
from tests.nist import count_correct_digits, read_linear

seeds = st.integers(0, 10**6)
layouts = st.sampled_from([np.array, np.asfortranarray, sparse.csr_array])
parametrize_options = pytest.mark.parametrize(
    ("ridge", "intercept", "weighted"),
    [(r, i, w) for r in (0.0, 1e-6) for i in (False, True) for w in (False, True)],
)


def assert_exact(X, Y, tolerance, layout=np.array, **options):
    W, b, rank = solve_exactly(X, Y, **options)
    fit = lsq.solve(layout(X), Y, **options)
    assert fit.rank == rank
    assert compute_relative_error(fit.W, W) <= tolerance
    assert np.all(abs(fit.intercept - b) <= tolerance * (abs(X) @ abs(W) + abs(Y)).max(axis=0))
    return fit


def make_optional_weights(weighted, rng, N):
    return rng.random(N) ** 3 if weighted else None


@parametrize_options
@settings(max_examples=25)
@given(seeds, st.floats(0, 12.5), st.sampled_from([0, 1e-8, 1]), st.booleans(), layouts)
@pytest.mark.slow
def test_tall_problem_matches_exact_solution(
    ridge, intercept, weighted, seed, log_kappa, residual, is_orthogonal, layout
):
    rng = np.random.default_rng(seed)
    n = rng.integers(1, 7)
    N = n + rng.integers(4, 20)
    X, noise = make_matrix_with_condition(rng, N, n, 10**log_kappa), rng.standard_normal((N, 2))
    if is_orthogonal:  # the hardest case: W stays small, and its error grows as κ²
        Q = np.linalg.qr(X)[0]
        noise -= Q @ (Q.T @ noise)
    Y = X @ rng.standard_normal((n, 2)) + residual * noise
    X = X * 2.0 ** rng.integers(-30, 30, n)
    options = {
        "ridge": ridge,
        "intercept": intercept,
        "weights": make_optional_weights(weighted, rng, N),
    }
    assert_exact(X, Y, 2e-15, layout, **options)


@parametrize_options
@settings(max_examples=12)
@given(seeds, st.floats(0, 8), layouts)
@pytest.mark.slow
def test_wide_problem_matches_exact_solution(ridge, intercept, weighted, seed, log_kappa, layout):
    rng = np.random.default_rng(seed)
    N = rng.integers(1, 6)
    n = N + rng.integers(1, 5)
    X = make_matrix_with_condition(rng, N, n, 10**log_kappa) * 2.0 ** rng.integers(-10, 10, n)
    options = {
        "ridge": ridge,
        "intercept": intercept,
        "weights": make_optional_weights(weighted, rng, N),
    }
    assert_exact(X, rng.standard_normal((N, 2)), 1e-13, layout, **options)


@settings(max_examples=40)
@given(seeds, st.integers(-8, 8))
@pytest.mark.slow
def test_wide_problem_with_badly_scaled_weights(seed, log_ridge):
    rng = np.random.default_rng(seed)
    X, Y = rng.standard_normal((4, 6)), rng.standard_normal((4, 2))
    weights = 10.0 ** rng.integers(-20, 3, 4)
    assert_exact(X, Y, 1e-13, ridge=10.0**log_ridge, intercept=True, weights=weights)


@settings(max_examples=40)
@given(seeds, st.sampled_from([0, 1e-3]), st.booleans())
@pytest.mark.slow
def test_wide_problem_is_accurate_in_column_scaled_norm(seed, ridge, intercept):
    rng = np.random.default_rng(seed)
    column_scales = 10.0 ** rng.integers(-12, 13, 6)
    X, y = rng.standard_normal((4, 6)) * column_scales, rng.standard_normal(4)
    W = solve_exactly(X, y, ridge, intercept)[0]
    fit = lsq.solve(X, y, ridge=ridge, intercept=intercept)
    assert compute_relative_error(fit.W * column_scales, W * column_scales) < 1e-12


@settings(max_examples=60)
@given(seeds, st.integers(-20, -4), st.sampled_from([1, 3]), st.booleans())
@pytest.mark.slow
def test_small_ridge_on_dependent_columns(seed, log_ridge, multiple, intercept):
    rng = np.random.default_rng(seed)
    X = rng.integers(-999, 1000, (12, 3)) * 10.0 ** rng.integers(0, 6, 3)
    X, y = np.column_stack([X, multiple * X[:, 0]]), rng.standard_normal(12)
    W = solve_exactly(X, y, 10.0**log_ridge, intercept)[0]
    fit = lsq.solve(X, y, ridge=10.0**log_ridge, intercept=intercept)
    assert compute_relative_error(fit.W, W) < 1e-13


@settings(max_examples=120)
@given(
    seeds, st.integers(1, 12), st.sampled_from([0, 10, 60]), st.booleans(), st.booleans(), layouts
)
@pytest.mark.slow
def test_dependent_columns_in_any_units(seed, N, max_exponent, intercept, weighted, layout):
    rng = np.random.default_rng(seed)
    rank = rng.integers(1, 5)
    n = rank + rng.integers(1, 4)
    X = rng.integers(-9, 10, (N, rank)) @ rng.integers(-2, 3, (rank, n))
    X = X * 2.0 ** rng.integers(-max_exponent, max_exponent + 1, n)
    options = {"intercept": intercept, "weights": make_optional_weights(weighted, rng, N)}
    assert_exact(X, rng.standard_normal((N, 2)), 1e-13, layout, **options)


@parametrize_options
@pytest.mark.parametrize(("x", "y"), [(1e300, 1e300), (1e-300, 1e-300), (1e200, 1), (1, 1e-250)])
def test_extreme_magnitudes_match_exact_solution(ridge, intercept, weighted, x, y):
    rng = np.random.default_rng(0)
    X, Y = x * rng.standard_normal((9, 3)), y * rng.standard_normal((9, 2))
    weights = 1e-200 * rng.random(9) if weighted else None
    assert_exact(X, Y, 2e-15, ridge=ridge, intercept=intercept, weights=weights)


def test_offset_is_removed_when_column_norms_underflow():
    rng = np.random.default_rng(0)
    X = 2.0**-900 * (1e7 + rng.standard_normal((9, 3)))
    assert_exact(X, 1e6 + rng.standard_normal(9), 2e-15, ridge=0.1, intercept=True)


@pytest.mark.parametrize("kappa", [1e3, 1e7, 1e10])
@pytest.mark.parametrize(("shape", "error_factor"), [((2000, 100, 8), 0), ((6000, 100, 32), 1e-4)])
@pytest.mark.slow
def test_large_problems_meet_their_bound(kappa, shape, error_factor):
    X, Y, W = make_problem_with_solution(*shape, kappa)
    bound = max(2e-12, error_factor * np.finfo(float).eps * kappa)
    assert compute_relative_error(lsq.solve(X, Y).W, W) <= 3 * bound


def test_coefficient_overflow_raises_overflow_error():
    with pytest.raises(OverflowError, match="too large"):
        lsq.solve([[1e-200]], [1e200])


@pytest.mark.parametrize("offset", [1e3, 1.7e9, -1e15])
@pytest.mark.parametrize("layout", [np.array, sparse.csc_matrix])
def test_offsets_with_an_intercept(offset, layout):
    rng = np.random.default_rng(0)
    X = np.column_stack([offset + np.arange(20), rng.standard_normal(20), np.full(20, 0.1)])
    fit = assert_exact(X, 1e8 + rng.standard_normal(20), 2e-15, layout, intercept=True)
    assert fit.W[2] == 0


def test_solution_below_rank_cutoff_matches_truncated_svd():
    rng = np.random.default_rng(0)
    U, V = np.linalg.qr(rng.standard_normal((12, 4)))[0], np.linalg.qr(rng.random((4, 4)))[0]
    X = (U * [1, 0.1, 1e-3, compute_rank_rtol(12, 4) / 50]) @ V.T
    y = rng.standard_normal(12)
    with mpmath.workdps(50):
        U, sigma, Vt = mpmath.svd_r(mpmath.matrix(X))
        terms = [Vt[i, :] * (U[:, i].T * mpmath.matrix(y))[0] / sigma[i] for i in range(3)]
        expected = np.array((terms[0] + terms[1] + terms[2]).tolist()[0], dtype=float)
    fit = lsq.solve(X, y)
    assert fit.rank == 3
    assert compute_relative_error(fit.W, expected) < 1e-11


@pytest.mark.parametrize("kappa", np.geomspace(1e12, 1e16, 17))
@pytest.mark.slow
def test_residual_is_small_near_rank_cutoff(kappa):
    X = make_matrix_with_condition(np.random.default_rng(1), 15, 4, kappa)
    y = X @ np.ones(4)
    fit = lsq.solve(X, y)
    assert np.linalg.norm(X @ fit.W - y) < 1e-13
    assert fit.rank == 3 or compute_relative_error(fit.W, solve_exactly(X, y)[0]) < 1e-14


def test_nist_digits_match_exact_solution(reference_data):
    paths = sorted((reference_data / "nist-linear").glob("*.dat"))
    assert len(paths) >= 7
    for path in paths:
        X, y, certified = read_linear(path)
        attainable_digits = count_correct_digits(solve_exactly(X, y)[0], certified)
        assert count_correct_digits(lsq.solve(X, y).W, certified) > attainable_digits - 0.2, (
            path.name
        )
        if (X[:, 0] == 1).all():
            fit = lsq.solve(X[:, 1:], y, intercept=True)
            assert (
                count_correct_digits(np.append(fit.intercept, fit.W), certified)
                > attainable_digits - 0.2
            )


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("noise", [0, 1e-3, 1e7])
@pytest.mark.slow
def test_ill_conditioned_polynomials_match_exact_solution(intercept, noise):
    rng = np.random.default_rng(0)
    for x, degree in [(rng.uniform(-8.8, -3.1, 82), 10), (np.arange(21.0), 5)]:
        X = np.vander(x, degree + 1, increasing=True)
        y = X.sum(axis=1) + noise * (-1) ** np.arange(len(x))
        W, b, _ = solve_exactly(X[:, intercept:], y, intercept=intercept)
        fit = lsq.solve(X[:, intercept:], y, intercept=intercept)
        assert np.append(fit.W, fit.intercept) == pytest.approx(np.append(W, b), rel=1e-15, abs=0)


@pytest.mark.parametrize("shape", [(30, 4), (4, 4), (3, 5)])
@pytest.mark.parametrize("intercept", [False, True])
def test_the_history_has_the_gradient_at_the_returned_coefficients(shape, intercept):
    rng = np.random.default_rng(0)
    # The gradient is rounding error, so one target's can be small by chance.
    X, Y = make_matrix_with_condition(rng, *shape, 1e9), rng.standard_normal((shape[0], 8))
    fit = lsq.solve(X, Y, intercept=intercept)
    X, Y = to_fractions(X), to_fractions(Y)
    X, Y = (M - intercept * M.sum(axis=0) / len(M) for M in (X, Y))
    expected = np.linalg.norm((2 * X.T @ (X @ to_fractions(fit.W) - Y)).astype(float))
    assert expected / 10 < fit.history.gradient_norm[0] < 10 * expected


@pytest.mark.parametrize("options", [{}, {"ridge": 0.5, "intercept": True}])
@pytest.mark.parametrize(
    ("x_scale", "y_scale", "weight"), [(1, 1e40, 1), (1, 1e-170, 1), (1e40, 1, 1), (1, 1, 1e40)]
)
def test_wide_input_of_extreme_magnitude(options, x_scale, y_scale, weight):
    X, y = x_scale * np.random.default_rng(0).standard_normal((4, 7)), y_scale * np.arange(4.0)
    options = options | {"weights": np.full(4, float(weight))}
    expected = solve_exactly(X, y, **options)[0]
    assert compute_relative_error(lsq.solve(X, y, **options).W, expected) < 1e-12


@pytest.mark.parametrize("method", ["auto", "qr", "svd"])
def test_objective_is_finite_although_the_squared_coefficients_overflow(method):
    X, y = np.random.default_rng(0).standard_normal((40, 5)), np.arange(40.0)
    expected = np.linalg.lstsq(X, y)[1][0]
    assert lsq.solve(1e-170 * X, y, method).objective == pytest.approx(expected, rel=1e-12)
