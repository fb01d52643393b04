"""Run the benchmarks: `python -m benchmarks [NAME ...]`.

Each module named in SUITES has `rows()`, which yields a Row for each timing or a note as text.
"""

import importlib
import sys

from benchmarks.harness import HEADER

SUITES = ["core", "any_prior", "ready_tests", "counts_and_meta", "linear", "studies", "files"]

for name in sys.argv[1:] or SUITES:
    print(f"\n## {name}\n\n{HEADER}", flush=True)
    for row in importlib.import_module(f"benchmarks.{name}").rows():
        print(row, flush=True)
