"""The reference pages on the API, accuracy and contributing agree with the code."""

import doctest
import re
import sys
from importlib import import_module
from types import ModuleType

import pytest

import lsq
from book._tools.contents import ROOT
from lsq import memory, progress
from lsq.api.fitting import METHOD_NAMES
from lsq.auto import dispatch, refinement
from tests.benchmarks import nist_table

API, ACCURACY, CONTRIBUTING = (
    (ROOT / f"book/reference/{name}.md").read_text(encoding="utf-8")
    for name in ("api", "accuracy", "contributing")
)


def read_section(page, title):
    return page.split(f"\n## {title}\n")[1].split("\n## ")[0]


def read_code_blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


@pytest.mark.parametrize("module", ["lsq", "lsq.datasets", "lsq.plots", "lsq.teaching"])
def test_the_api_page_has_every_public_name(module):
    documented = re.findall(r"(?:::| {8}) (lsq[\w.]+)", API)
    public = {f"{module}.{name}" for name in import_module(module).__all__}
    assert public - set(documented) == set()


def test_the_api_page_has_every_method():
    assert set(re.findall(r'`"([\w-]+)"`', read_section(API, "Methods"))) == set(METHOD_NAMES)


def test_the_stated_limits_are_the_codes():
    limits = read_section(API, "Limits")
    assert f"up to {memory.LIMIT_BYTES / 1e9:g} GB" in limits
    assert f"over {progress.PROGRESS_DELAY_SECONDS:g} seconds" in read_section(API, "Fitting")
    for columns in (dispatch.SPARSE_DIRECT_MAX_COLUMNS, dispatch.SPARSE_FALLBACK_MAX_COLUMNS):
        assert f"p to {columns:,} " in limits
        assert f"p to {columns:,} columns |" in ACCURACY
    for work in (
        refinement.SMALL_PROBLEM_SIZE,
        refinement.MEDIUM_PROBLEM_SIZE,
        refinement.LARGE_PROBLEM_SIZE,
    ):
        assert f"| Up to {work:,} |" in ACCURACY
    aims = re.findall(r"\| \$(?:(\d) \\times )?10\^\{(-\d+)\}\$ \|", ACCURACY)
    errors = [float(f"{factor or 1}e{power}") for factor, power in aims]
    assert errors == [refinement.MEDIUM_RTOL, refinement.LARGE_RTOL]


def test_the_accuracy_pages_example():
    (source,) = read_code_blocks(ACCURACY, "pycon")
    example = doctest.DocTestParser().get_doctest(source, {}, "accuracy", None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed


def test_the_nist_figures_are_the_measured_ones(reference_data, capsys):
    nist_table.main([str(reference_data)])
    output = capsys.readouterr().out
    rows = re.findall(r"^\| [A-Z]\w+ \| [\d.]+ \| [\d.]+ \|", output, re.M)
    assert len(rows) == 11
    assert [row for row in rows if row not in ACCURACY] == []
    # The standard errors' row and the non-linear sentence vary with the BLAS kernel.
    for pattern in (r"^\|( [\d.]+ \|){11}$", r"^.* digits with an exact Jacobian.*$"):
        measured, published = (
            [float(digits) for digits in re.findall(r"\d+\.\d", re.search(pattern, text, re.M)[0])]
            for text in (output, ACCURACY)
        )
        assert published and measured == pytest.approx(published, abs=1)


def test_the_contributing_page_names_files_that_exist():
    present = [
        path.as_posix()
        for top in ("lsq", "tests", "book", "web")
        for path in (ROOT / top).rglob("*")
    ]
    text = read_section(CONTRIBUTING, "Map of the code") + read_section(
        CONTRIBUTING, "Add a method"
    )
    paths = {name.rstrip("/") for name in re.findall(r"`([\w/]+\.py|[\w/]+/)`", text)}
    named = {
        name for name in paths - {"lsq", "tests", "web/node_modules"} if "barzilai" not in name
    }
    assert len(named) > 20
    assert [name for name in named if not any(p.endswith(f"/{name}") for p in present)] == []


def test_the_contributing_pages_method_passes_its_test(monkeypatch):
    method, test = read_code_blocks(read_section(CONTRIBUTING, "Add a method"), "python")
    module = ModuleType("lsq.iterative.barzilai_borwein")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(method, vars(module))
    exec(test, namespace := {})
    namespace["test_it_needs_fewer_iterations_than_steepest_descent"]()

    X, y = [[1, 0], [1, 1], [1, 2]], [1, 2, 2]
    table = lsq.compare((X, y, X, y), [module.BarzilaiBorwein()], "zeros")
    assert table[["method", "status"]].values.tolist() == [["barzilai-borwein", "converged"]]


def test_the_readmes_figures_are_those_of_the_reference_pages():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    benchmarks = (ROOT / "book/reference/benchmarks.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (.+) \| (.+) \| ([\d.]+×) as fast \|$", readme, re.MULTILINE)
    assert len(rows) == readme.count("as fast |") >= 5
    assert [row for row in rows if f"| {' | '.join(row)} |" not in benchmarks] == []
    assert re.search(r"\| (\d+ MB) of memory \|", readme)[1] + " for the whole" in benchmarks
    means = re.findall(r"\*\*([\d.]+)\*\*", re.search(r"\*\*Mean\*\*.*", ACCURACY)[0])
    _, auto, _, _, numpy, scipy, sklearn, _ = means
    assert f"| SciPy {scipy}, NumPy {numpy}, scikit-learn {sklearn} | {auto}, " in readme
