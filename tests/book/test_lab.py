"""The notebooks in a real JupyterLab, driven through Chromium. Run with `make test-lab`."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from book._tools.contents import list_notebooks
from tests.book.scene_pages import check_handle_redraws, check_slider_redraws

# JupyterLab otherwise leaves cells that are off the screen out of the page.
RENDER_EVERY_CELL = {"windowingMode": "none"}
PANEL = "window.jupyterapp?.shell.currentWidget"
# Exceeds the 2 seconds that anywidget allows, as a browser that is busy with Run All can.
DELAY_WIDGET_MODULES_SCRIPT = """{
    const createObjectURL = URL.createObjectURL;
    const delay = "await new Promise((resolve) => setTimeout(resolve, 2500));";
    URL.createObjectURL = (blob) => createObjectURL(
        blob.type === "text/javascript" ? new Blob([delay, blob], { type: blob.type }) : blob
    );
}"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A JupyterLab on loopback with its own settings, over copies of the notebooks."""
    config_directory, notebook_directory = (
        tmp_path_factory.mktemp("jupyter"),
        tmp_path_factory.mktemp("notebooks"),
    )
    for path in list_notebooks():
        shutil.copy(path, notebook_directory)
    settings = (
        config_directory
        / "lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    )
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps(RENDER_EVERY_CELL))
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--expose-app-in-browser",
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    environment = os.environ | {
        "JUPYTER_CONFIG_DIR": str(config_directory),
        "JUPYTER_RUNTIME_DIR": str(config_directory),
    }
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=notebook_directory, env=environment) as server:
        try:
            yield wait_for_server_info(server, config_directory / f"jpserver-{server.pid}.json")
        finally:
            server.terminate()


def wait_for_server_info(process, info_path):
    while not (info_path.exists() and info_path.stat().st_size):
        assert process.poll() is None, "JupyterLab did not start"
        time.sleep(0.1)
    return json.loads(info_path.read_text())


def run_notebook(tab, lab, name, workspace):
    tab.goto(f"{lab['url']}lab/workspaces/{workspace}/tree/{name}?token={lab['token']}")
    tab.wait_for_function(f"{PANEL}?.sessionContext?.session?.kernel?.status === 'idle'")
    tab.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    tab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")


@pytest.mark.parametrize("path", list_notebooks(), ids=lambda path: path.name)
def test_notebook_runs_renders_and_redraws_its_explorers(open_page, lab, path, find_mathjax_errors):
    tab = open_page(viewport={"width": 1300, "height": 1000})
    run_notebook(tab, lab, path.name, workspace=path.stem)

    cells = json.loads(tab.evaluate(f"{PANEL}.model.toString()"))["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    outputs = [output for cell in code for output in cell["outputs"]]
    assert [o for o in outputs if o["output_type"] == "error" or o.get("name") == "stderr"] == []
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))

    tab.wait_for_function(
        "[...document.querySelectorAll('.jp-MarkdownCell .jp-RenderedMarkdown')]"
        ".every(cell => !cell.textContent.includes('$'))"
    )
    assert find_mathjax_errors(tab, ".jp-MarkdownCell .jp-RenderedMarkdown") == []
    solutions = sum("<summary>Solution" in "".join(cell["source"]) for cell in cells)
    assert tab.locator("details:not([open]) > summary:text-is('Solution')").count() == solutions

    explorers = tab.locator(".widget-vbox:visible:has(.noUi-handle)")
    expected = sum(
        "[Explorer: " in "".join(output.get("data", {}).get("text/plain", ""))
        for cell in code
        if "solution" not in cell["metadata"].get("tags", [])
        for output in cell["outputs"]
    )
    scenes = tab.locator(".lsq-scene:visible:has(.scene-footer)")
    expect(explorers.or_(scenes)).to_have_count(expected)
    for scene in scenes.all():
        for slider in scene.get_by_role("slider").all()[:1]:
            check_slider_redraws(scene, slider)
        for handle in scene.locator("[data-handle]").all()[:1]:
            check_handle_redraws(scene, handle)
    for explorer in explorers.all():
        image, handle = explorer.locator("img"), explorer.locator(".noUi-handle").first
        before = image.get_attribute("src")
        handle.press("End" if float(handle.get_attribute("aria-valuenow")) == 0 else "Home")
        expect(image).not_to_have_attribute("src", before)
    tab.evaluate(f"{PANEL}.sessionContext.shutdown()")


def test_a_scene_whose_module_loads_slowly_redraws(open_page, lab):
    tab = open_page()
    tab.add_init_script(DELAY_WIDGET_MODULES_SCRIPT)
    run_notebook(tab, lab, "playground.ipynb", workspace="slow-module")
    scene = tab.locator(".lsq-scene")
    check_slider_redraws(scene, scene.get_by_role("slider"))
    tab.evaluate(f"{PANEL}.sessionContext.shutdown()")
