"""Read the files of NIST's Statistical Reference Datasets, and count correct digits."""

import re

import numpy as np

import lsq


def _parse_data(text):
    first, last = map(int, re.search(r"Data\s+\(lines (\d+) to +(\d+)\)", text).groups())
    return np.loadtxt(text.splitlines()[first - 1 : last])


def read_linear(path):
    """Return X, y and the certified values. X has a column of ones if the model has B0."""
    text = path.read_text()
    certified = {
        int(k): float(v) for k, v in re.findall(r"^\s*B(\d+)\s+(\S+)\s+\S+\s*$", text, re.M)
    }
    y, *columns = _parse_data(text).T
    if len(columns) == 1:
        X = np.column_stack([columns[0] ** k for k in certified])
    else:
        X = np.column_stack([np.ones_like(y), *columns])
    return X, y, np.array(list(certified.values()))


def read_nonlinear(path):
    """Return x, y, the two starts and the certified values."""
    text = path.read_text()
    table = np.array(re.findall(r"^\s*b\d+ =\s+(\S+)\s+(\S+)\s+(\S+)", text, re.M), dtype=float)
    y, x = _parse_data(text).T
    return x, y, table.T[:2], table[:, 2]


def count_correct_digits(values, certified):
    """Return the minimum log relative error, clipped to the 15 digits that NIST certifies."""
    error = np.max(np.abs(values - certified) / np.abs(certified))
    return float(np.clip(-np.log10(max(error, 1e-15)), 0, 15))


def count_statistics_digits(path, use_intercept):
    """Correct digits of the worst standard error, residual_std and R²: absolute if certified 0."""
    text = path.read_text()
    X, y, _ = read_linear(path)
    intercept = use_intercept and "B0" in text
    X = X[:, int(intercept) :]
    statistics = lsq.compute_statistics(lsq.solve(X, y, intercept=intercept), X, y)
    errors = [statistics.intercept_standard_errors] * intercept + list(statistics.standard_errors)
    digits = []
    for actual, pattern in [
        (errors, r"^\s*B\d+\s+\S+\s+(\S+)\s*$"),
        (statistics.residual_std, r"Residual\s+Standard Deviation\s+(\S+)"),
        (statistics.r_squared, r"R-Squared\s+(\S+)"),
    ]:
        expected = np.array(re.findall(pattern, text, re.M), dtype=float)
        error = abs(actual - expected) / np.where(expected == 0, 1, expected)
        digits.append(-np.log10(max(error.max(), 1e-15)))
    return digits
