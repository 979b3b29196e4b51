"""The tables that quadtrees are made of."""

import numpy as np
import pytest

from hyperlife._base.memory import Memory
from hyperlife._cells import tables


@pytest.mark.parametrize("count", [0, 1, 700])
@pytest.mark.parametrize("salt", [tables._ODD, np.uint64(1)], ids=["hashes", "colliding hashes"])
def test_dropping_repeats_by_their_hashes_loses_no_row(count, salt, monkeypatch):
    monkeypatch.setattr(tables, "_ODD", salt)
    rows = np.random.default_rng(count).integers(0, 3, (count, 5), np.uint32)
    table, numbers = tables.distinct_within(rows, Memory())
    assert table[numbers].tolist() == rows.tolist()
    assert list(map(tuple, table.tolist())) == sorted({(0,) * 5, *map(tuple, rows.tolist())})
