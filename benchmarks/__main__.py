"""Run the benchmarks: `python -m benchmarks [NAME ...]`.

Each module named in SUITES has `rows()`, which yields a Row for each timing or a note as text.
"""

import importlib
import sys

from benchmarks.harness import HEADER, Row

SUITES = [
    "core",
    "any_prior",
    "ready_tests",
    "counts_and_meta",
    "linear",
    "studies",
    "files",
    "corners",
    "sweep",
]

for name in sys.argv[1:] or SUITES:
    print(f"\n## {name}\n", flush=True)
    is_in_table = False
    for row in importlib.import_module(f"benchmarks.{name}").rows():
        if isinstance(row, Row) and not is_in_table:
            print(HEADER)
        is_in_table = isinstance(row, Row)
        print(row, flush=True)
