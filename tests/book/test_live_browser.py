"""Live cells and exercises on the built site, in Chromium. Run with `make test-live`."""

import json
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from book._ext.live.assets import build_assets
from book._ext.live.classification import classify_cells
from book._ext.live.comparison import IGNORE_TAG, is_output_close
from book._tools.contents import ROOT, SITE, get_code_cells, list_notebooks, read_notebook
from book._tools.solutions import PYTHON_BLOCK, is_solution
from lsq.teaching.checks import get_tasks
from tests.book.live_pages import get_page_url, replace_source, run_cell

MIN_LIVE_CELL_COUNT = 180
# The chapter in which the interface is tested, and its exercise in the stored fixture.
CHAPTER = ROOT / "book" / "gradient.ipynb"
EXERCISE_NAME = "gradient"
STORAGE_KEY = f"lsq-book:exercise:{EXERCISE_NAME}"
STORED_ANSWERS = Path(__file__).with_name("fixtures") / "stored-answers-v1.json"
PAGE_ASSETS = {"live.js", "live.css", "scenes.js", "scenes.css"}


def find_solution(notebook, exercise_name):
    """Return the code of the book's solution, up to the block that checks it."""
    for cell in filter(is_solution, notebook.cells):
        blocks = [block["code"] for block in PYTHON_BLOCK.finditer(cell.source)]
        for index, block in enumerate(blocks):
            if re.search(rf'\bcheck\(\s*"{exercise_name}"', block):
                return "\n".join(blocks[: index + 1])
    raise LookupError(f"No solution calls check({exercise_name!r}, ...).")


def get_cell(page, index):
    return page.locator(f".cell.tag_live-{index}")


def click_button(cell, name):
    cell.get_by_role("button", name=name, exact=True).click()


def expect_state(cell, state):
    expect(cell).to_have_attribute("data-live-state", state)


@pytest.fixture(scope="module")
def reports():
    return classify_cells(read_notebook(CHAPTER))


@pytest.fixture(scope="module")
def exercise_index(reports):
    return [report.exercise_name for report in reports].index(EXERCISE_NAME)


@pytest.fixture
def page(open_page, site):
    """A tab that fails the test on an uncaught exception or a request to another origin."""
    tab = open_page()
    # Typesetting would take most of these tests' time, and test_site.py covers it.
    tab.route("**/mathjax/**", lambda route: route.fulfill(body=""))
    problems = []
    tab.on("pageerror", problems.append)
    tab.context.on(
        "request",
        lambda request: (
            request.url.startswith((site, "blob:", "data:", "file:"))
            or problems.append(request.url)
        ),
    )
    yield tab
    assert problems == []


@pytest.fixture
def exercise(page, site, exercise_index):
    page.goto(get_page_url(site, CHAPTER))
    return get_cell(page, exercise_index)


def test_enough_cells_and_every_exercise_are_live():
    notebooks = map(read_notebook, list_notebooks())
    reports = [report for notebook in notebooks for report in classify_cells(notebook)]
    live_reports = [report for report in reports if report.is_live]
    assert len(live_reports) >= MIN_LIVE_CELL_COUNT
    # A name is also a storage key, so it must occur once.
    exercise_names = [report.exercise_name for report in live_reports if report.exercise_name]
    assert sorted(exercise_names) == sorted(get_tasks())
    assert [(r.source, r.folded_names) for r in reports if r.folded_names] == []


@pytest.mark.parametrize("path", list_notebooks(), ids=lambda path: path.stem)
def test_live_cells_match_the_build_and_checkers_grade(page, site, path):
    notebook = read_notebook(path)
    reports = dict(enumerate(classify_cells(notebook)))
    live_indexes = [index for index, report in reports.items() if report.is_live]
    page.goto(get_page_url(site, path))
    assert page.locator("[data-live-state]").count() == len(live_indexes)

    problems = []
    # In reverse order, every cell runs before the cells that it depends on.
    for index in reversed(live_indexes):
        result = run_cell(get_cell(page, index))
        is_ignored = f"tag_{IGNORE_TAG}" in result["classNames"]
        actual, expected = result["text"], result["builtText"]
        if result["state"] != "done" or not (is_ignored or is_output_close(actual, expected)):
            problems.append(f"Cell {index} printed\n{actual}\nbut the page has\n{expected}")
        actual, expected = "\n".join(result["sceneTexts"]), "\n".join(result["builtSceneTexts"])
        if not (is_ignored or is_output_close(actual, expected)):
            problems.append(f"Cell {index} drew\n{actual}\nbut the page has\n{expected}")

    for index, report in reports.items():
        if name := report.exercise_name:
            cell = get_cell(page, index)
            wrong_answer = f'check("{name}", lambda *args, **kwargs: 12345.0)'
            solution = find_solution(notebook, name)
            for source, verdict in [(solution, "Passed: "), (wrong_answer, "Not yet: ")]:
                replace_source(cell, source)
                result = run_cell(cell)
                first_verdict = re.search("^(Passed|Not yet): ", result["text"], re.MULTILINE)
                if result["state"] != "done" or not first_verdict or first_verdict[0] != verdict:
                    problems.append(f"Expected {verdict!r} for {name}, got\n{result['text']}")
            click_button(cell, "Reset")
    assert not problems, "\n\n".join(problems)


def test_runtime_loads_on_the_first_action_with_progress(page, site, exercise_index):
    urls = []
    page.context.on("request", lambda request: urls.append(request.url))
    page.goto(get_page_url(site, CHAPTER), wait_until="networkidle")
    cell = get_cell(page, exercise_index)
    cell.hover()
    assert {re.sub(r".*/|\?.*", "", url) for url in urls if "/live/" in url} <= PAGE_ASSETS
    assert (SITE / "_static" / "live" / "live.js").stat().st_size < 12_000
    assert page.workers == []

    click_button(cell, "Run")
    expect(page.get_by_role("progressbar", name="Loading Python")).to_be_visible()
    expect_state(cell, "done")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    assert len(page.workers) == 1
    # The outside-request check in `page` relies on seeing the worker's requests.
    assert any(url.endswith(".wasm") for url in urls)


def test_editing_errors_output_limit_and_reset(page, exercise, reports, exercise_index):
    output = exercise.locator(".live-output")
    exercise.locator(".cell_input pre").click()
    exercise.locator(".cm-content").wait_for()
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.press("Delete")
    page.keyboard.type("def divide(x):\nreturn x / 0\n")
    page.keyboard.press("Backspace")
    page.keyboard.type("print('<b>text</b>'); divide(1)")
    # The theme turns the page on an arrow key that reaches the document.
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Shift+Enter")
    expect_state(exercise, "error")
    assert output.locator(".live-stdout").inner_text().strip() == "<b>text</b>"
    assert output.locator(".live-error").inner_text().splitlines()[2:] == [
        "Line 2, in divide:",
        "    return x / 0",
        "ZeroDivisionError: division by zero",
    ]
    expect(exercise.locator(".cell_output")).to_be_hidden()

    for source, expected in [
        ("for k in range(10**5): print(k)", "The output is too long"),
        ("import scipy", "scipy is not available in the browser"),
        ("def recurse(): recurse()\nrecurse()", "RecursionError"),
        ("raise SystemExit", "SystemExit"),
        (
            "import sys\nsys.version_info[:2], lsq.solve([[1], [2]], [3, 6]).W",
            "(3, 14), array([3.])",
        ),
    ]:
        replace_source(exercise, source)
        text = run_cell(exercise)["text"]
        assert expected in text and len(text) < 21_000

    click_button(exercise, "Reset")
    expect(exercise.locator(".cell_output")).to_be_visible()
    expect(output).to_be_empty()
    expect(exercise.locator(".cm-line")).to_have_text(reports[exercise_index].source.split("\n"))
    page.keyboard.press("ControlOrMeta+Z")
    expect(exercise.locator(".cm-content")).to_contain_text("sys.version_info")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(exercise.get_by_role("button", name="Run")).to_be_focused()


def test_enter_indents_on_a_slow_device(page, exercise):
    replace_source(exercise, "def negate(x)")
    # Each call advances the clock past the 20 ms that CodeMirror parses for after a keystroke.
    page.evaluate("() => { let time = Date.now(); Date.now = () => (time += 25); }")
    page.keyboard.type(":\nif x:\nreturn -x")
    lines = exercise.locator(".cm-line").all_text_contents()
    assert lines == ["def negate(x):", "    if x:", "        return -x"]


def test_an_edit_reaches_later_cells(page, exercise, reports):
    first_cell = get_cell(page, 0)
    replace_source(first_cell, f"{reports[0].source}\ncheck = lambda *args: print('edited')")
    click_button(exercise, "Update")
    expect(exercise.locator(".live-output")).to_have_text("edited")
    expect(exercise.get_by_role("button", name="Update")).to_have_count(0)
    click_button(first_cell, "Reset")
    click_button(exercise, "Update")
    expect(exercise.locator(".live-output")).to_contain_text("Not yet")


def test_stop_ends_an_endless_loop(exercise):
    # Stop must also work while Python is loading.
    click_button(exercise, "Run")
    click_button(exercise, "Stop")
    expect_state(exercise, "stopped")

    replace_source(exercise, "while True:\n    print('looping')")
    click_button(exercise, "Run")
    expect(exercise.locator(".live-output")).to_contain_text("The output is too long")
    replace_source(exercise, "6 * 7")
    expect_state(exercise, "running")
    # Chromium closes a busy worker some time after terminate() returns.
    with exercise.page.workers[-1].expect_event("close"):
        click_button(exercise, "Stop")
    expect_state(exercise, "stopped")
    assert run_cell(exercise)["text"] == "42\n"
    assert len(exercise.page.workers) == 1


def test_an_answer_survives_a_reload_and_downloads(page, exercise, reports, exercise_index):
    answer = "def gradient(X, Y, W):\n    return '</script> λ'"
    replace_source(exercise, answer)
    stored_entry = page.evaluate("key => localStorage.getItem(key)", STORAGE_KEY)
    assert json.loads(stored_entry) == {"version": 1, "source": answer}
    page.reload()
    assert exercise.locator(".cell_input pre").inner_text() == answer
    expect(exercise.locator(".cell_output")).to_be_hidden()

    with page.expect_download() as download:
        click_button(exercise, "Download notebook")
    assert download.value.suggested_filename == CHAPTER.name
    notebook = nbformat.read(download.value.path(), as_version=4)
    nbformat.validate(notebook)
    expected_sources = [report.source for report in reports]
    expected_sources[exercise_index] = answer
    assert [cell.source for cell in get_code_cells(notebook)] == expected_sources

    click_button(exercise, "Reset")
    expect(exercise.locator(".cell_output")).to_be_visible()
    assert page.evaluate("key => localStorage.getItem(key)", STORAGE_KEY) is None


def test_version_1_answers_load_and_pass(page, exercise):
    entries = json.loads(STORED_ANSWERS.read_text("utf-8"))
    page.evaluate("entries => Object.assign(localStorage, entries)", entries)
    page.reload()
    expect(exercise.locator(".cell_input")).to_contain_text("# ∇E")
    assert run_cell(exercise)["text"].startswith("Passed: ")


def test_unreadable_entries_are_ignored_and_later_versions_are_kept(page, exercise):
    page.route("**/worker.js*", lambda route: route.abort())
    for entry in ["{", "7", '{"version":1,"source":5}', '{"version":2,"source":"later"}']:
        page.evaluate("entries => Object.assign(localStorage, entries)", {STORAGE_KEY: entry})
        page.reload()
        expect(exercise.locator(".cell_input pre")).to_contain_text("def gradient")
    replace_source(exercise, "x = 1")
    expect(exercise.get_by_role("status")).to_contain_text("could not save")
    assert page.evaluate("key => localStorage.getItem(key)", STORAGE_KEY) == entry


def test_a_file_page_keeps_its_outputs_and_says_why(page, exercise_index):
    page.goto(get_page_url(SITE.as_uri(), CHAPTER))
    cell = get_cell(page, exercise_index)
    click_button(cell, "Run")
    expect(cell.get_by_role("status")).to_contain_text("opened from a file")
    expect(cell.locator(".cell_output")).to_be_visible()


def test_a_failed_download_is_explained_and_can_be_retried(page, exercise):
    for pattern, status in [("runtime.js*", 503), ("*.wasm", 404), ("numpy-*.zip", 503)]:
        with page.context.route(
            f"**/{pattern}", lambda route, _, s=status: route.fulfill(status=s)
        ):
            assert run_cell(exercise)["state"] == "unavailable"
        expect(exercise.get_by_role("status")).to_contain_text("could not be loaded")
        expect(exercise.locator(".cell_output")).to_be_visible()
    assert run_cell(exercise)["state"] == "done"
    expect(page.get_by_text("could not be loaded")).to_have_count(0)


def test_a_static_cell_says_how_to_run_it(page, site, reports):
    page.goto(get_page_url(site, CHAPTER))
    index = [report.requirement for report in reports].index("Matplotlib")
    note = get_cell(page, index).locator(".live-note")
    expect(note).to_contain_text("This cell needs Matplotlib")
    response = page.request.get(note.locator("a").evaluate("link => link.href"))
    assert response.json()["nbformat"] == 4


def test_a_rebuild_needs_no_package_index(tmp_path, monkeypatch):
    (tmp_path / "node").symlink_to(shutil.which("node"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    build_assets(tmp_path / "live")
    manifest = (tmp_path / "live" / "manifest.json").read_text("utf-8")
    assert manifest == (SITE / "_static" / "live" / "manifest.json").read_text("utf-8")
