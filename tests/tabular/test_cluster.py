"""The same call on a real Dask cluster: two worker processes on loopback."""

import os

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayesbox as bb

PARTS, ROWS = 4, 5000


def generated(part):
    rng = np.random.default_rng(part)
    site = np.arange(ROWS) % 2
    return pd.DataFrame(
        {
            "site": site,
            "arm": rng.choice(["new", "old"], ROWS),
            "score": 1e9 * (1 + site) + rng.normal(size=ROWS),
        }
    )


def test_only_summaries_leave_the_workers(tmp_path, monkeypatch):
    import dask.dataframe as dd
    from distributed import Client, LocalCluster

    frames = [generated(part) for part in range(PARTS)]
    for part, frame in enumerate(frames):
        frame.to_parquet(tmp_path / f"{part}.parquet")
    returned = []
    compute = dd.DataFrame.compute

    def counting_rows(frame, **options):
        returned.append(len(result := compute(frame, **options)))
        return result

    monkeypatch.setattr(dd.DataFrame, "compute", counting_rows)
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            local_directory=tmp_path / "work",
        ) as cluster,
        Client(cluster) as client,
    ):
        data = dd.read_parquet(tmp_path / "*.parquet")
        result = bb.ttest("score", data=data, group="arm", by="site")
        assert len(set(client.run(os.getpid).values()) - {os.getpid()}) == 2
        assert any(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    assert 0 < max(returned) <= 4

    whole = pd.concat(frames)
    for site, rows in whole.groupby("site"):
        # Subtracting the nearby constant is exact.
        new, old = (part - 1e9 * (1 + site) for _, part in rows.groupby("arm")["score"])
        expected = bb.ttest_from_t(stats.ttest_ind(new, old).statistic, len(new), len(old))
        assert result.log_bf10[site] == pytest.approx(expected.log_bf10, abs=1e-10)
