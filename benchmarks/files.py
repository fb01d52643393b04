"""The command line on a large CSV file, start-up included, beside pandas with pingouin."""

import compileall
import csv
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import bayesbox
from benchmarks.harness import Row, seconds

# The quickest way with these two: one grouped aggregation, then a Bayes factor for each t.
PEER = """
import sys
import numpy as np, pandas as pd, pingouin
groups = pd.read_csv(sys.argv[1]).groupby(["gene", "arm"])["score"]
n, mean, var = (getattr(groups, name)().unstack() for name in ("count", "mean", "var"))
pooled = ((n - 1) * var).sum(axis=1) / (n.sum(axis=1) - 2)
t = (mean["control"] - mean["treated"]) / np.sqrt(pooled * (1 / n).sum(axis=1))
tests = zip(t, n["control"], n["treated"])
bf10 = [pingouin.bayesfactor_ttest(*test, r=0.5**0.5) for test in tests]
pd.DataFrame({"gene": t.index, "bf10": bf10}).to_csv(sys.stdout, index=False)
"""


def write_scores(path: Path, size: int, genes: int) -> None:
    """Generated scores in two arms, for genes that differ in level."""
    rng = np.random.default_rng()
    level = rng.normal(100, 20, genes)
    with path.open("wb") as stream:
        for start in range(0, size, 1_000_000):
            gene = rng.integers(genes, size=min(size - start, 1_000_000))
            columns = {
                "gene": "g" + pl.Series(gene).cast(pl.String),
                "arm": pl.Series(["control", "treated"]).gather(rng.integers(2, size=len(gene))),
                "score": rng.normal(level[gene], 10).round(4),
            }
            pl.DataFrame(columns).write_csv(stream, include_header=start == 0)


def bayes_factors(*arguments: str) -> dict[str, float]:
    printed = subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, check=True
    )
    return {row["gene"]: float(row["bf10"]) for row in csv.DictReader(printed.stdout.splitlines())}


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scores.csv")
        write_scores(path, 5_000_000, 10_000)
        options = ["--value", "score", "--group", "arm", "--by", "gene", "--format", "csv"]
        ours, peer = ["-m", "bayesbox", "ttest", str(path), *options], ["-c", PEER, str(path)]
        # An installed package has its bytecode already, so an editable one should not compile.
        compileall.compile_dir(Path(bayesbox.__file__).parent, quiet=1)
        found, expected = bayes_factors(*ours), bayes_factors(*peer)
        np.testing.assert_allclose([found[gene] for gene in expected], [*expected.values()], 1e-4)
        yield Row(
            "Command line: a CSV of 5 million rows, 10,000 groups",
            seconds(lambda: bayes_factors(*ours), budget=3),
            "pandas with pingouin",
            seconds(lambda: bayes_factors(*peer), budget=3),
            target=2,
        )
