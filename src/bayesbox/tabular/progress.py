"""A progress bar on standard error, for work that turns out to be slow."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 1.0

_Stage = tuple[str, Callable[[], float]]
_local = threading.local()
_changing = threading.Lock()
"""Keeps a stage from being asked for its percentage once it has ended."""


@contextmanager
def progress(title: str, percent: Callable[[], float] = lambda: -1) -> Iterator[None]:
    """Follow `percent`, which is negative while unknown, if a person is there to see it.

    Stages within one another share one bar, which shows the innermost.
    """
    if sys.stderr is None or not sys.stderr.isatty():
        yield
        return
    stages: list[_Stage] = vars(_local).setdefault("stages", [])
    finished = threading.Event()
    watcher = threading.Thread(target=_watch, args=(stages, finished), daemon=True)
    if not stages:
        watcher.start()
    stages.append((title, percent))
    try:
        yield
    finally:
        with _changing:
            stages.pop()
        finished.set()
        if not stages:
            watcher.join()


def _watch(stages: list[_Stage], finished: threading.Event) -> None:
    if finished.wait(QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    label = TextColumn("{task.description}", markup=False)
    columns = label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        shown, task = None, bar.add_task("", total=None)
        while not finished.wait(0.1):
            with _changing:
                if not stages:
                    break
                stage, done = stages[-1], stages[-1][1]()
            if stage is not shown:
                bar.remove_task(task)
                shown, task = stage, bar.add_task(stage[0], total=None)
            if done >= 0:
                bar.update(task, completed=done, total=100)
