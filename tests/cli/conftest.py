import csv
import io
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from bayesbox.cli import main


class Shell:
    def run(self, line, stdin=None):
        return CliRunner().invoke(main, shlex.split(line), input=stdin, catch_exceptions=False)

    def output(self, line, stdin=None):
        done = self.run(line, stdin)
        assert done.exit_code == 0, done.stderr
        return done.stdout

    def rows(self, line, stdin=None):
        return list(csv.DictReader(io.StringIO(self.output(f"{line} --format csv", stdin))))

    def numbers(self, line, column, stdin=None):
        return [float(row[column]) for row in self.rows(line, stdin)]

    def refusal(self, line):
        done = self.run(line)
        assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (1, "", 1)
        return done.stderr


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """The program, run in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return Shell()


@pytest.fixture
def scores(tmp_path):
    """Generated data, saved as the scores.csv that the help and the manual speak of."""
    rng = np.random.default_rng(1)
    before = rng.normal(size=24)
    frame = pd.DataFrame(
        {
            "id": np.arange(24) // 2,
            "arm": ["drug", "placebo"] * 12,
            "gene": ["A"] * 12 + ["B"] * 12,
            "score": rng.normal(size=24) + np.tile([1, 0], 12),
            "before": before,
            "after": before + rng.normal(size=24),
            "age": rng.integers(20, 60, size=24),
            "passed": ["yes", "no", "yes"] * 8,
            "visits": rng.poisson(2, size=24),
        }
    ).round(3)
    frame.to_csv(tmp_path / "scores.csv", index=False)
    return frame
