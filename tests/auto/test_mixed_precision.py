"""A float32 factor changes the cost of a solution, and neither its accuracy nor its rank."""

import numpy as np
import pytest

import lsq
from lsq.auto import mixed_precision
from lsq.auto.factorization import factorize_float32
from tests.exact import compute_relative_error, make_gaussian_matrix, make_problem_with_solution


@pytest.fixture(autouse=True)
def allow_small_problems(monkeypatch):
    monkeypatch.setattr(mixed_precision, "MIN_COLUMN_COUNT", 8)


@pytest.mark.parametrize(
    ("kappa", "uses_float32"), [(2, True), (100, True), (1e4, False), (1e9, False)]
)
def test_float32_is_used_only_if_well_conditioned(kappa, uses_float32):
    X, Y, W = make_problem_with_solution(6000, 64, 2, kappa)
    fit = lsq.solve(X / 2**30, Y)
    assert fit.route.startswith("float32") == uses_float32
    assert compute_relative_error(fit.W / 2**30, W) < 3e-14


@pytest.mark.parametrize("order", "CF")
def test_float32_route_supports_ridge_intercept_and_weights(order):
    rng = np.random.default_rng(0)
    X, y = np.asarray(make_gaussian_matrix(3000, 40, 10), order=order), rng.standard_normal(3000)
    X[:, 0] += 1e9
    options = {"ridge": 0.1, "intercept": True, "weights": rng.random(3000)}
    fit = lsq.solve(X, y, **options)
    assert fit.route.startswith("float32")
    assert compute_relative_error(fit.W, lsq.solve(X, y, "qr", **options).W) < 1e-13


def test_unrepresentative_row_sample_falls_back_to_float64():
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((3000, 40)), rng.standard_normal(3000)
    X[100:, 1] = X[100:, 0]
    X[:100] *= 1e-4  # the sample alone separates the first two columns
    X[:45] *= 10
    fit = lsq.solve(X, y)
    assert fit.rank == 40 and not fit.route.startswith("float32")
    assert compute_relative_error(fit.W, np.linalg.lstsq(X, y)[0]) < 1e-9


def test_float32_factor_is_rejected_for_dependent_columns():
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((3000, 40)), rng.standard_normal(3000)
    X[:, -1] = X[:, 1] + X[:, 2]
    problem = lsq.Problem(X, y)
    assert mixed_precision.RowSample(problem).try_float32_gram() is None
    for error in (0, 1e-7, 1e-6):  # float32's rounding error can make G positive definite
        G = problem.replace_ridge(error * len(X)).compute_gram_upper()
        assert factorize_float32(problem, G, problem.get_rank_tolerance()) is None
    fit = lsq.solve(X, y)
    assert fit.rank == 39
    assert compute_relative_error(fit.W, np.linalg.lstsq(X, y)[0]) < 1e-12


def test_only_ill_conditioned_columns_skip_the_gram_matrix():
    X = make_gaussian_matrix(3000, 64, 1e10)
    assert mixed_precision.RowSample(lsq.Problem(X, X[:, 0])).try_float64_gram() is None
    X = make_gaussian_matrix(3000, 64, 10)[:, [0, 1, *range(64)]]
    G = mixed_precision.RowSample(lsq.Problem(X, X[:, 0])).try_float64_gram()
    assert pytest.approx(np.triu(X.T @ X)) == G


@pytest.mark.parametrize("kappa", [1e2, 1e5, 1e10])
def test_predicted_condition_has_the_right_order(kappa):
    X = make_gaussian_matrix(1600, 400, kappa)
    predicted = mixed_precision.RowSample(lsq.Problem(X, X[:, 0])).predicted_condition
    assert 0.6 < np.log(predicted) / np.log(kappa) < 1.4


def test_float32_gram_sums_every_row_of_a_tall_matrix():
    X = np.random.default_rng(0).standard_normal((40_000, 16))
    G = mixed_precision.RowSample(lsq.Problem(X, X[:, 0], ridge=5.0)).try_float32_gram()
    assert abs(G - np.triu(X.T @ X + 5 * np.eye(16))).max() < 1e-6 * len(X)


@pytest.mark.slow
@pytest.mark.parametrize("offset", [0.2, 0.4, 0.8])
def test_rounding_before_centering_does_not_end_refinement_early(offset):
    rng = np.random.default_rng(0)
    X = np.round(2**20 * (rng.standard_normal((9000, 1100)) + offset))
    W = rng.integers(-9, 10, 1100).astype(float)
    fit = lsq.solve(X, X @ W, intercept=True)  # no sum is rounded, so W is exact
    assert fit.route.startswith("float32")
    assert compute_relative_error(fit.W, W) < 2e-13


@pytest.mark.slow
@pytest.mark.parametrize("magnitude", [1001, 3333, 77777])
def test_biased_rounding_does_not_end_refinement_early(magnitude):
    rng = np.random.default_rng(0)
    X = magnitude * rng.choice([-1.0, 1.0], (9000, 200))  # each square is rounded the same way
    W = rng.integers(-9, 10, 200).astype(float)
    fit = lsq.solve(X, np.tile(X @ W, (10, 1)).T)
    assert fit.route.startswith("float32")
    assert compute_relative_error(fit.W[:, 0], W) < 2e-12


@pytest.mark.parametrize("options", [{}, {"intercept": True, "weights": np.arange(1, 3001)}])
@pytest.mark.parametrize("bias", [1e-4, 1e-3])
def test_null_vector_is_found_however_large_the_rounding_error(options, bias):
    X = np.random.default_rng(0).standard_normal((3000, 40)) + 0.1
    independent = lsq.Problem(X.copy(), X[:, 0], **options)
    X[:, -1] = 2.95 * X[:, -2]
    for problem in (independent, lsq.Problem(X, X[:, 0], **options)):
        G = problem.compute_gram_upper()
        G[-1, -1] *= 1 + bias
        factor = factorize_float32(problem, G, problem.get_rank_tolerance())
        assert (factor is not None) == (problem is independent)


@pytest.mark.slow
def test_biased_rounding_does_not_hide_proportional_columns():
    rng = np.random.default_rng(2)
    X, y = rng.standard_normal((30_000, 1030)), rng.standard_normal(30_000)
    X[:, -2:] = np.outer(np.where(np.arange(30_000) % 256, 0.01, 1), [0.71, 2.95])
    fit = lsq.solve(X, y)
    assert fit.rank == 1029
    assert fit.W[-1] / fit.W[-2] == pytest.approx(2.95 / 0.71)
