import io
import time

import pytest

from bayesbox.tabular import progress


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_only_on_a_terminal(monkeypatch, is_terminal):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    with progress.progress("Reading [red]a.csv", lambda: 42):
        deadline = time.monotonic() + (5 if is_terminal else 0.2)
        while "42%" not in screen.getvalue() and time.monotonic() < deadline:
            time.sleep(0.02)
    shown = screen.getvalue()
    assert ("Reading [red]a.csv" in shown and "42%" in shown) if is_terminal else not shown
