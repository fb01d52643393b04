"""Time a call of R's BayesFactor package, through Rscript."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

R_SCRIPT = """
suppressMessages(library(BayesFactor))
d <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
cat(min(replicate({repeats}, system.time({call})[["elapsed"]])))
"""


def has_bayesfactor() -> bool:
    command = ["Rscript", "-e", "library(BayesFactor)"]
    return (
        bool(shutil.which("Rscript"))
        and not subprocess.run(command, capture_output=True).returncode
    )


def seconds_in_r(call: str, data: pd.DataFrame, repeats: int) -> float:
    """The best time of the call alone, without starting R or reading the data."""
    with tempfile.TemporaryDirectory() as folder:
        script, table = Path(folder, "time.R"), Path(folder, "data.csv")
        script.write_text(R_SCRIPT.format(call=call, repeats=repeats))
        data.to_csv(table, index=False)
        run = subprocess.run(["Rscript", script, table], capture_output=True, text=True, check=True)
    return float(run.stdout)
