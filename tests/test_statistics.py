"""Standard errors against NIST's certified values, statsmodels and 60-digit arithmetic."""

import re

import mpmath
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import lsq
from lsq.reduced_rank import solve_reduced_rank
from lsq.statistics import compute_statistics
from tests.nist import count_statistics_digits

# Rounding Filip's powers of x to float64 changes the exact answer in the eighth digit.
NIST_DIGITS = {
    **dict.fromkeys(["Longley", "NoInt1", "NoInt2", "Norris", "Pontius"], 13),
    **{f"Wampler{k}": 13 for k in range(1, 6)},
    "Filip": 7,
}


def make_regression(N=40):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, 3)) * [1, 100, 0.01] + [3, -50, 0]
    return X, X @ rng.normal(size=(3, 2)) + rng.normal(size=(N, 2)) + 4, rng.uniform(0.1, 5, N)


def fit_and_describe(X, Y, weights=None, **options):
    return compute_statistics(lsq.solve(X, Y, weights=weights, **options), X, Y, weights)


@pytest.mark.parametrize("use_intercept", [False, True])
@pytest.mark.parametrize("name", NIST_DIGITS)
def test_matches_nist_certified_values(reference_data, name, use_intercept):
    (path,) = reference_data.glob(f"nist-linear*/{name}.dat")
    assert min(count_statistics_digits(path, use_intercept)) >= NIST_DIGITS[name]


@pytest.mark.slow
@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("row_count", [40, 9000])
def test_matches_statsmodels(intercept, is_weighted, row_count):
    from statsmodels.regression.linear_model import WLS

    X, Y, weights = make_regression(row_count)
    statistics = fit_and_describe(X, Y, weights if is_weighted else None, intercept=intercept)
    design = np.column_stack([X, np.ones(len(X))]) if intercept else X
    for j, y in enumerate(Y.T):
        expected = WLS(y, design, weights if is_weighted else 1.0).fit()
        np.testing.assert_allclose(statistics.standard_errors[:, j], expected.bse[:3], rtol=1e-10)
        assert statistics.intercept_standard_errors[j] == pytest.approx(expected.bse[3:].sum())
        assert statistics.residual_std[j] ** 2 == pytest.approx(expected.scale, rel=1e-10)
        assert statistics.r_squared[j] == pytest.approx(expected.rsquared, rel=1e-10)
        assert statistics.degrees_of_freedom == expected.df_resid


def compute_errors_by_mpmath(X, y, weights, copy_count=1):
    """Return the standard errors, the intercept's last, if each row occurs `copy_count` times."""
    N, n = X.shape
    with mpmath.workdps(80):
        A = mpmath.matrix(np.column_stack([X, np.ones(N)]).tolist())
        y, D = mpmath.matrix(y.tolist()), mpmath.diag(weights.tolist())
        inverse = (A.T * D * A) ** -1
        r = A * inverse * A.T * D * y - y
        variance = (r.T * D * r)[0] / (copy_count * N - n - 1)
        return [float(mpmath.sqrt(variance * inverse[i, i])) for i in range(n + 1)]


@pytest.mark.parametrize("kind", ["timestamp", "collinear"])
def test_ill_conditioned_input_matches_mpmath(kind):
    X, Y, weights = make_regression(12)
    X[:, 0] = X[:, 0] + 1.7e14 if kind == "timestamp" else X[:, 1] + 1e-9 * X[:, 0]
    statistics = fit_and_describe(X, Y[:, 0], weights, intercept=True)
    actual = [*statistics.standard_errors, statistics.intercept_standard_errors]
    np.testing.assert_allclose(actual, compute_errors_by_mpmath(X, Y[:, 0], weights), rtol=1e-13)


@pytest.mark.slow
@pytest.mark.parametrize("separation", [1, 1e-3, 1e-5, 1e-9])
@pytest.mark.parametrize("noise", [1, 1e-3, 1e-9])
def test_large_input_matches_mpmath(separation, noise):
    X, Y, weights = make_regression(12)
    X[:, 0] = X[:, 1] + separation * X[:, 0]
    y = X.sum(axis=1) + noise * Y[:, 0]
    # Repeated rows are the worst case, because their rounding errors do not average out.
    copies = (np.repeat(M, 6000, axis=0) for M in (X, y, weights))
    statistics = fit_and_describe(*copies, intercept=True)
    actual = [*statistics.standard_errors, statistics.intercept_standard_errors]
    np.testing.assert_allclose(actual, compute_errors_by_mpmath(X, y, weights, 6000), rtol=2e-12)


def test_zero_weight_removes_the_row():
    X, Y, weights = make_regression()
    weights[:10] = 0
    actual, expected = (fit_and_describe(X[i:], Y[i:], weights[i:]) for i in (0, 10))
    assert actual.degrees_of_freedom == 27
    np.testing.assert_allclose(actual.standard_errors, expected.standard_errors)


@pytest.mark.parametrize("method", ["auto", "normal", "cg"])
def test_sparse_input_and_other_methods_give_the_same_errors(method):
    X, Y, _ = make_regression()
    expected = fit_and_describe(X, Y, intercept=True)
    actual = fit_and_describe(sparse.csr_array(X), Y, method=method, intercept=True)
    np.testing.assert_allclose(actual.standard_errors, expected.standard_errors)


def test_chunked_fit_gives_the_same_errors():
    X, Y, _ = make_regression()
    fit = lsq.solve_chunks([(X[:20], Y[:20]), (X[20:], Y[20:])], intercept=True)
    expected = fit_and_describe(X, Y, intercept=True).standard_errors
    np.testing.assert_allclose(compute_statistics(fit, X, Y).standard_errors, expected)


def test_table_columns_are_matched_by_name():
    X, Y, _ = make_regression()
    table = pd.DataFrame(np.hstack([X, Y]), columns=list("abcuv"))
    fit = lsq.solve(table[list("abc")], table[list("uv")], intercept=True)
    shuffled = table[list("vcuab")].assign(comment="text")
    statistics, expected = (compute_statistics(fit, *data) for data in ([shuffled] * 2, (X, Y)))
    np.testing.assert_allclose(statistics.standard_errors, expected.standard_errors)
    assert re.search(r"^v: R².*\n.*\na .*\nb .*\nc .*\n\(intercept\)", repr(statistics), re.M)
    with pytest.raises(ValueError, match="'c'"):
        compute_statistics(fit, table[list("ab")], table)


def test_series_target_gives_floats():
    X, Y, _ = make_regression()
    statistics = fit_and_describe(X, pd.Series(Y[:, 0], name="u"))
    assert statistics.standard_errors.shape == (3,)
    assert isinstance(statistics.r_squared, float)


def test_constant_target_has_undefined_r_squared():
    statistics = fit_and_describe(make_regression()[0], np.full(40, 0.1), intercept=True)
    assert np.isnan(statistics.r_squared)
    assert not statistics.standard_errors.any()


def test_ridge_raises_value_error():
    with pytest.raises(ValueError, match="ridge > 0"):
        fit_and_describe(*make_regression(), ridge=1e-12)


@pytest.mark.parametrize("method", ["auto", "cgls"])
@pytest.mark.parametrize("multiple", [0, 2])
def test_rank_deficiency_raises_value_error(method, multiple):
    X, Y, _ = make_regression()
    X = np.column_stack([X, multiple * X[:, 0] + 1])
    with pytest.raises(ValueError, match="rank 3 for 4 features"):
        fit_and_describe(X, Y, method=method, intercept=True)


def test_unconverged_fit_raises_value_error():
    X, Y, _ = make_regression()
    with pytest.warns(lsq.ConvergenceWarning):
        fit = lsq.solve(X, Y, "steepest", stop=lsq.Stop(max_iter=2))
    with pytest.raises(ValueError, match="converged fit"):
        compute_statistics(fit, X, Y)


def test_no_degrees_of_freedom_raises_value_error():
    with pytest.raises(ValueError, match="4 rows for 4 coefficients"):
        fit_and_describe(*make_regression(4), intercept=True)


def test_fit_of_another_problem_raises_value_error():
    X, Y, weights = make_regression()
    for fit in [
        lsq.solve(X, Y, weights=weights),
        lsq.solve(X[:30], Y[:30]),
        solve_reduced_rank(X, Y, 1),
    ]:
        with pytest.raises(ValueError, match="not the least-squares solution"):
            compute_statistics(fit, X, Y)
    with pytest.raises(ValueError, match="3 and 2 columns"):
        compute_statistics(lsq.solve(X, Y), X, Y[:, 0])


def test_r_squared_is_about_the_mean_if_dummy_columns_span_a_constant():
    rng = np.random.default_rng(0)
    X, y = np.eye(3)[rng.integers(3, size=200)], 100 + rng.standard_normal(200)
    fit = lsq.solve(X, y)
    expected = 1 - fit.objective / np.sum((y - y.mean()) ** 2)
    assert lsq.compute_statistics(fit, X, y).r_squared == pytest.approx(expected)


def test_targets_with_another_offset_are_refused():
    X, y = np.arange(5.0)[:, None], np.array([0.0, 3, 1, 4, 4])
    with pytest.raises(ValueError, match="not the least-squares solution"):
        lsq.compute_statistics(lsq.solve(X, y, intercept=True), X, y + 100)
