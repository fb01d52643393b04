"""One self-contained page that states an analysis fully enough to be checked."""

import os
from collections.abc import Mapping

from bayesbox.display.files import replacing
from bayesbox.display.result import Result
from bayesbox.errors import InputError

__all__ = ["report"]


def report(
    result: Result | Mapping[str, Result],
    path: str | os.PathLike[str],
    *,
    specification: str | None = None,
) -> None:
    """Write an HTML page for a reader who has neither Python nor the data.

    It holds the question, the data's summary, both priors, the result with its numerical error,
    the plots, prior sensitivity where that applies, the methods, and how to run it again. It has
    no scripts, and asks nothing of the network.

    Args:
        result: Any result, or a dict from titles to results.
        path: The file to write. A failure leaves any earlier file as it was.
        specification: TOML that `bayesbox run` would take. By default the Python call is shown.

    >>> import pathlib, tempfile
    >>> import bayesbox as bb
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "report.html")
    ...     bb.report(bb.ttest_from_t(2.5, 30), path)
    ...     "BF10 = 2.709" in path.read_text(encoding="utf-8")
    True
    """
    from bayesbox.reporting.page import render_page

    results = dict(result) if isinstance(result, Mapping) else {"": result}
    if not results or not all(isinstance(each, Result) for each in results.values()):
        raise InputError(
            "result must come from an analysis, such as update or ttest, or be a dict from titles"
            f" to such results; got {result!r:.80}"
        )
    if os.path.splitext(path)[1].lower() not in (".html", ".htm", ""):
        raise InputError(f"a report's file must end in .html; got {os.fspath(path)!r}")
    text = render_page(results, specification)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")
