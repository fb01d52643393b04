"""Progress through a known number of steps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from bayesbox.tabular.progress import progress


@contextmanager
def steps(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the steps done so far.

    Slow work shows a bar on a terminal, unless it has no title because its caller shows one.
    """
    done = 0

    def reach(step: int) -> None:
        nonlocal done
        done = step

    with progress(title, lambda: 100 * done / total) if title else nullcontext():
        yield reach
