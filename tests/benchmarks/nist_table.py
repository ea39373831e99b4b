"""Print the correct digits of each solver on NIST's problems, as the accuracy page gives them.

Run it as `python -m tests.benchmarks.nist_table DIRECTORY`.
"""

import argparse
import warnings
from importlib.metadata import version
from pathlib import Path

import numpy as np
import scipy.linalg
from sklearn.linear_model import LinearRegression
from statsmodels.regression.linear_model import OLS

import lsq
from tests.exact import solve_exactly
from tests.iterative.nonlinear_problems import NIST_MODELS, load_nist_problem, make_exact_jacobian
from tests.nist import count_correct_digits, count_statistics_digits, read_linear

SOURCE = "https://www.itl.nist.gov/div898/strd/lls/lls.shtml"
LIBRARIES = ("NumPy", "SciPy", "scikit-learn", "statsmodels")


def solve_with_sklearn(X, y):
    """By default it fits the intercept itself, so it does not get the column of ones."""
    if not (X[:, 0] == 1).all():
        return LinearRegression(fit_intercept=False).fit(X, y).coef_
    model = LinearRegression().fit(X[:, 1:], y)
    return np.append(model.intercept_, model.coef_)


SOLVERS = {
    "Limit": lambda X, y: solve_exactly(X, y)[0],
    '"auto"': lambda X, y: lsq.solve(X, y).W,
    '"qr"': lambda X, y: lsq.solve(X, y, "qr").W,
    '"normal"': lambda X, y: lsq.solve(X, y, "normal").W,
    "NumPy": lambda X, y: np.linalg.lstsq(X, y, rcond=None)[0],
    "SciPy": lambda X, y: scipy.linalg.lstsq(X, y)[0],
    "scikit-learn": solve_with_sklearn,
    "statsmodels": lambda X, y: OLS(y, X).fit().params,
}


def count_solver_digits(solver, X, y, certified):
    """The correct digits of the worst coefficient, or NaN if the solver refuses."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return count_correct_digits(solver(X, y), certified)
    except np.linalg.LinAlgError:
        return np.nan


def is_linear(path):
    return "Procedure:     Linear Least Squares" in path.read_text()


def format_table(paths):
    """A row for each file, and a row of means in which a refusal counts as no digits."""
    problems = [read_linear(path) for path in paths]
    digits = [
        [count_solver_digits(solver, *problem) for solver in SOLVERS.values()]
        for problem in problems
    ]
    rows = [["Problem", *SOLVERS], ["---", *["---:"] * len(SOLVERS)]]
    for path, row in zip(paths, digits, strict=True):
        rows.append([path.stem, *("refused" if np.isnan(d) else f"{d:.1f}" for d in row)])
    rows.append(["**Mean**", *(f"**{mean:.1f}**" for mean in np.nan_to_num(digits).mean(axis=0))])
    return format_rows(rows)


def format_rows(rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def format_standard_errors(paths):
    digits = [f"{count_statistics_digits(path, True)[0]:.1f}" for path in paths]
    return format_rows([[path.stem for path in paths], ["---"] * len(paths), digits])


def format_nonlinear_digits(directory):
    digits = []
    for name in NIST_MODELS:
        residual, starts, certified = load_nist_problem(directory, name)
        for start in starts:
            jacobians = make_exact_jacobian(residual), None
            fits = [lsq.solve_nonlinear(residual, jacobian, start) for jacobian in jacobians]
            digits.append([count_correct_digits(fit.x, certified) for fit in fits])
    exact, numerical = np.min(digits, axis=0)
    return f"Non-linear: {exact:.1f} digits with an exact Jacobian, {numerical:.1f} without."


def main(arguments=None):
    parser = argparse.ArgumentParser("python -m tests.benchmarks.nist_table", epilog=SOURCE)
    parser.add_argument("directory", type=Path, help="holds NIST's linear regression .dat files")
    directory = parser.parse_args(arguments).directory
    paths = sorted(filter(is_linear, directory.rglob("*.dat")), key=lambda path: path.name)
    if not paths:
        parser.error(f"{directory} has no .dat files. NIST publishes them at {SOURCE}")
    print(format_table(paths), end="\n\n")
    print(", ".join(f"{name} {version(name)}" for name in LIBRARIES) + ".", end="\n\n")
    print(format_standard_errors(paths), end="\n\n")
    if (directory / "nist-nonlinear").is_dir():
        print(format_nonlinear_digits(directory))


if __name__ == "__main__":
    main()
