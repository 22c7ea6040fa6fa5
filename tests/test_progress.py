from types import SimpleNamespace

import pytest

from harness.progress import with_progress


@pytest.mark.parametrize("takes_input", [True, False])
def test_a_notebook_gets_a_bar_only_if_someone_is_there_to_see_it(monkeypatch, takes_input):
    kernel = SimpleNamespace(get_parent=lambda: {"content": {"allow_stdin": takes_input}})
    monkeypatch.setattr("IPython.get_ipython", lambda: SimpleNamespace(kernel=kernel))
    items = [1, 2]
    assert (with_progress(items, "Working") is not items) == takes_input
    assert with_progress(items, "Working", show=True) is not items
