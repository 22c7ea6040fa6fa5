"""The notebooks' widgets, in JupyterLab, in a real Chromium."""

import os
import shutil
import signal

from playwright.sync_api import expect

import harness
from tests.views.support import live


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


def test_killing_the_kernel_loses_no_label(open_notebook, notebook_folder):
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
    os.kill(int((notebook_folder / "pid").read_text()), signal.SIGKILL)
    page.close()

    saved = harness.load_dataset("choir", labels=notebook_folder / "choir.txt.labels.json").messages.dropna(
        subset="addressed"
    )
    assert saved[["addressed", "should_reply"]].to_numpy().tolist() == [[True, False]] * 3
    shutil.copy(notebook_folder / "5-your-own-chat.ipynb", notebook_folder / "again.ipynb")
    page = open_notebook("again")
    expect(live(page, "p:has-text('labelled, saved')")).to_contain_text("3 labelled")
    assert live(page, ".bubble.current").inner_text() == next_message
