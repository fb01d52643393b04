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


def test_stages_within_one_another_share_a_bar(monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")

    def shown_once(text):
        deadline = time.monotonic() + 5
        while text not in screen.getvalue() and time.monotonic() < deadline:
            time.sleep(0.02)
        return screen.getvalue()

    with progress.progress("Outer"):
        with progress.progress("Inner", lambda: 42):
            during = shown_once("42%")
        after = shown_once("Outer")
    assert "42%" in during
    assert after.rindex("Outer") > after.rindex("Inner")
    assert after.count("\x1b[?25l") == 1  # each bar hides the cursor
