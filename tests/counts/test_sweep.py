import pytest

from tests.counts import sweep


@pytest.mark.parametrize(
    ("kind", "count"),
    [
        (sweep.rates, 150),
        (sweep.ab, 2),
        (sweep.tables, 100),
        (sweep.multinomial, 100),
        (sweep.meta, 2),
    ],
)
def test_random_problems_agree_with_the_references(kind, count):
    assert sweep.run(kind, count).misses == []
