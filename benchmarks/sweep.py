"""The accuracy sweep: random priors and likelihoods against a high-precision oracle.

The oracle's answers are kept in .sweep_cache/, by the text of each problem, so that a second run
costs only bayesbox's side. Delete that folder after a change to the oracle.
"""

import json
from pathlib import Path

from tests.sweep import problems
from tests.sweep.tally import VERDICTS

PROBLEMS = 10_000
CACHE = Path(__file__).parent.parent / ".sweep_cache" / "oracle.jsonl"


def rows():
    tallies, left_out = problems.sweep(range(PROBLEMS), cached_reference())
    yield f"| Answer | {' | '.join(verdict.capitalize() for verdict in VERDICTS)} |"
    yield "|---|" + "--:|" * len(VERDICTS)
    for kind, tally in tallies.items():
        yield f"| {kind} | {' | '.join(f'{tally.counts[verdict]:,}' for verdict in VERDICTS)} |"
    yield f"\nOf {PROBLEMS:,} problems, the oracle had no answer for {len(left_out)}."
    loose = tallies[problems.MARGINAL].loose
    yield f"{loose} log marginal likelihoods reported an error above the tolerance."
    for kind, tally in tallies.items():
        for _, problem, detail in tally.wrong:
            yield f"\nWrong: {kind}, seed {problem}: {detail}"


def cached_reference():
    CACHE.parent.mkdir(exist_ok=True)
    CACHE.touch()
    known = dict(map(json.loads, CACHE.read_text().splitlines()))

    def reference(problem):
        key = f"{problem.seed}: {problem.text}"
        if key not in known:
            known[key] = problems.reference(problem)
            with CACHE.open("a") as file:
                print(json.dumps([key, known[key]]), file=file)
        return known[key]

    return reference
