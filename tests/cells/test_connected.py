"""Components at any reach, against comparing every cell with every other."""

import tracemalloc

import numpy as np
import pytest

from hyperlife import Pattern


def naive_components(cells, reach):
    groups = []
    for cell in cells:
        near = [
            group
            for group in groups
            if any(np.abs(np.array(list(group)) - cell).max(axis=1) <= reach)
        ]
        groups = [group for group in groups if group not in near] + [{cell}.union(*near)]
    return set(map(frozenset, groups))


@pytest.mark.parametrize("dimensions", [1, 2, 3, 4])
@pytest.mark.parametrize("reach", [2, 3, 7, 40])
def test_clumps_join_when_two_of_their_cells_are_within_reach(dimensions, reach):
    random = np.random.default_rng([dimensions, reach])
    for _ in range(3):
        side = int(1.7 * reach * 15 ** (1 / dimensions))
        centres = random.integers(-side // 2, side // 2, (15, 1, dimensions))
        cells = centres + random.integers(0, reach // 2 + 1, (15, 6, dimensions))
        pattern = Pattern(cells.reshape(-1, dimensions))
        expected = naive_components(pattern, reach)
        assert set(map(frozenset, pattern.components(reach))) == expected
        assert len(pattern.shift(10**30).components(reach)) == len(expected)


@pytest.mark.parametrize(("gap", "count"), [(100, 1), (101, 2)])
def test_two_slopes_join_through_one_cell(gap, count):
    upper = Pattern([(x, y) for x in range(60) for y in range(60 - x)])
    lower = upper.rotate(2).shift(59 + 101, 59 + 101)
    assert len((upper | lower | Pattern([(30 + gap, 29 + gap)])).components(100)) == count


def test_memory_does_not_grow_with_the_reach():
    soup, peaks = Pattern.random((200, 200), seed=1), []
    for reach in (1, 1, 10, 1000):
        tracemalloc.start()
        soup.components(reach)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert max(peaks[2:]) < 1.5 * peaks[1]
