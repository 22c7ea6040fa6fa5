"""The notebooks' widgets, in JupyterLab, in a real Chromium."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import harness
from tests.conftest import ROOT

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE_MS = 120_000

pytestmark = pytest.mark.skipif(not (CHROMIUM or os.environ.get("CI")), reason="Chromium is not on the PATH")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return Path(shutil.copytree(ROOT / "notebooks", tmp_path_factory.mktemp("lab") / "notebooks"))


@pytest.fixture(scope="module")
def lab(folder):
    """A server of its own on the loopback address, which keeps nothing and looks nothing up."""
    home = folder.parent
    names = ("CONFIG", "DATA", "RUNTIME")
    environment = os.environ | {f"JUPYTER_{name}_DIR": str(home / name) for name in names}
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
        *("--LabApp.extension_manager=readonly", "--LabApp.news_url=None"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with (home / "server.log").open("w") as log:
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options], cwd=folder, env=environment, stderr=log
        )
    try:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not list(home.glob("RUNTIME/jpserver-*-open.html")):
            assert server.poll() is None, (home / "server.log").read_text()
            assert time.monotonic() < deadline
            time.sleep(0.2)
        yield json.loads(next(home.glob("RUNTIME/jpserver-*.json")).read_text())
    finally:
        server.terminate()
        server.wait()


@pytest.fixture
def open_notebook(lab):
    """Runs all the cells of a notebook, and gives its page."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)

        def run(name):
            page = browser.new_page(viewport={"width": 1200, "height": 6000})
            page.set_default_timeout(PATIENCE_MS)
            page.goto(f"{lab['url']}doc/tree/{name}.ipynb?token={lab['token']}&reset")
            page.wait_for_function(
                "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
            )
            page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")
            return page

        yield run
        browser.close()


def live(page, selector):
    """Inside a running widget, as opposed to the still picture saved with the notebook."""
    return page.locator(f".jupyter-widgets {selector}")


def test_typing_a_pattern_changes_the_scores(open_notebook):
    page = open_notebook("2-mention-patterns")
    wakes = live(page, "tr:has-text('these patterns') td").nth(1)
    before, after = harness.compare_patterns("family", "family", ["@?nova", "nov[ai]"])["wakes"]
    expect(wakes).to_have_text(str(before))
    live(page, "textarea").fill("")
    live(page, "textarea").press_sequentially("nov[ai")
    expect(live(page, ".alert")).to_contain_text("is ignored")
    live(page, "textarea").press_sequentially("]")
    expect(wakes).to_have_text(str(after))
    expect(live(page, "pre")).to_contain_text('["nov[ai]"]')


def test_moving_the_slider_changes_the_coverage(open_notebook):
    page = open_notebook("3-history-limits")
    covered = live(page, "table:has-text('Turns covered') td").nth(1)
    before, after = harness.sweep_history("family", "family", [10, 200])["covered"]
    expect(covered).to_contain_text(f"{before} of")
    live(page, ".noUi-handle").drag_to(live(page, ".widget-readout"))
    expect(covered).to_contain_text(f"{after} of")
    assert before < after


def test_killing_the_kernel_loses_no_label(open_notebook, folder):
    page = open_notebook("5-your-own-chat")
    progress = live(page, "p:has-text('labelled, saved')")
    for done in range(3):
        expect(progress).to_contain_text(f"{done} labelled")
        live(page, "button:text-is('Yes')").first.click()
        live(page, "button:text-is('No')").last.click()
    expect(progress).to_contain_text("3 labelled")
    next_message = live(page, ".bubble.current").inner_text()

    kernel = "window.jupyterapp.shell.currentWidget.sessionContext.session.kernel"
    code = "import os; open('pid', 'w').write(str(os.getpid()))"
    page.evaluate(f"code => {kernel}.requestExecute({{code}}).done.then(() => null)", code)
    os.kill(int((folder / "pid").read_text()), signal.SIGKILL)
    page.close()

    saved = harness.load_dataset("choir", labels=folder / "choir.txt.labels.json").messages.dropna(
        subset="addressed"
    )
    assert saved[["addressed", "should_reply"]].to_numpy().tolist() == [[True, False]] * 3
    shutil.copy(folder / "5-your-own-chat.ipynb", folder / "again.ipynb")
    page = open_notebook("again")
    expect(live(page, "p:has-text('labelled, saved')")).to_contain_text("3 labelled")
    assert live(page, ".bubble.current").inner_text() == next_message
