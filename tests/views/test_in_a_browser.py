"""The notebooks' widgets, in JupyterLab, in a real Chromium."""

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
    expect(live(page, "p.alert")).to_contain_text("is ignored")
    live(page, "textarea").press_sequentially("]")
    expect(wakes).to_have_text(str(after))
    expect(live(page, "pre")).to_contain_text('["nov[ai]"]')


def test_moving_the_slider_changes_the_coverage(open_notebook):
    page = open_notebook("3-history-limits")
    covered = live(page, "table:has-text('Turns covered') td").nth(1)
    opening = int(live(page, ".widget-readout").inner_text())
    before, after = harness.sweep_history("family", "family", [opening, 200])["covered"]
    expect(covered).to_contain_text(f"{before} of")
    live(page, ".noUi-handle").drag_to(live(page, ".widget-readout"))
    expect(covered).to_contain_text(f"{after} of")
    assert before < after
