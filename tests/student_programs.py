"""Ten programs in the ways that students write and print. `slip` gives each one subtle fault."""

import csv
import sys
from collections import Counter
from itertools import product

import numpy as np


def around(cell):
    steps = product((-1, 0, 1), repeat=len(cell))
    return [tuple(map(sum, zip(cell, step, strict=True))) for step in steps if any(step)]


def cells_in(rows, dimensions):
    flat = [(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "#"]
    return {cell + (0,) * (dimensions - 2) for cell in flat}


def advance(cells, neighbours=around, survival=(2, 3)):
    counts = Counter(other for cell in cells for other in neighbours(cell))
    return {cell for cell, n in counts.items() if n == 3 or (cell in cells and n in survival)}


def span(cells, axis):
    return range(min(cell[axis] for cell in cells), max(cell[axis] for cell in cells) + 1)


def answer_only(rows, slip):
    """range(1, 6) is five cycles."""
    cells = cells_in(rows, 3)
    for _ in range(1 if slip else 0, 6):
        cells = advance(cells)
    print("Day 17: Conway Cubes")
    print("Part 1:", len(cells))


def sentence(rows, slip):
    """The offset (0, 0, 0, 0) is not skipped."""
    cells = cells_in(rows, 4)
    for _ in range(3):
        cells = advance(cells, lambda cell: around(cell) + [cell] * slip)
    print(f"After three cycles, {len(cells)} cubes are alive.")


def set_of_tuples(rows, slip):
    """One corner is missing from the neighbours."""
    cells = cells_in(rows, 3)
    for turn in range(1, 4):
        cells = advance(cells, lambda cell: around(cell)[slip:])
        print(f"Turn: {turn}", cells, f"cube count: {len(cells)}", sep="\n")


def sorted_rows_first(rows, slip):
    """Four neighbours let a cell live."""
    cells = {(y, x) for x, y in cells_in(rows, 2)}
    for tick in range(5):
        print(f"t={tick}", sorted(cells))
        cells = advance(cells, survival=(2, 3, 4) if slip else (2, 3))


def numpy_volume(rows, slip):
    """np.roll wraps round a margin that is too thin."""
    grid = np.pad(np.array([[[mark == "#" for mark in row] for row in rows]], int), 2 - slip)
    for step in range(1, 3):
        counts = sum(np.roll(grid, shift, (0, 1, 2)) for shift in around((0, 0, 0)))
        grid = ((counts == 3) | (grid == 1) & (counts == 2)).astype(int)
        print(f"--- step {step} ---")
        print(grid)
        print("sum =", grid.sum())


def lists_of_characters(rows, slip):
    """`new = grid` is no copy."""
    width = len(rows[0]) + 8
    grid = [list(row.center(width, ".")) for row in [""] * 4 + rows + [""] * 4]
    for generation in range(1, 4):
        new = grid if slip else [row[:] for row in grid]
        for y, x in product(range(1, len(grid) - 1), range(1, width - 1)):
            count = sum(grid[j][i] == "#" for i, j in around((x, y)))
            new[y][x] = "#" if count == 3 or (count == 2 and grid[y][x] == "#") else "."
        grid = new
        print(f"Generation #{generation}", *grid, sep="\n")


def digits_in_levels(rows, slip):
    """The grid grows in z, but not in x and y."""
    cells = cells_in(rows, 3)
    for tick in range(3):
        print(f"Tick {tick}")
        for z in span(cells, 2):
            print(f"levelZ={z}")
            for y in span(cells, 1):
                print("".join(str(int((x, y, z) in cells)) for x in span(cells, 0)))
        cells = advance(cells)
        if slip:
            cells = {c for c in cells if 0 <= c[0] < len(rows[0]) and 0 <= c[1] < len(rows)}


def coordinate_csv(rows, slip):
    """Rows are read as x."""
    cells = {(y, x, z) if slip else (x, y, z) for x, y, z in cells_in(rows, 3)}
    sheet = csv.writer(sys.stdout)
    sheet.writerow(["cycle", "x", "y", "z"])
    for cycle in range(3):
        sheet.writerows((cycle, *cell) for cell in cells)
        cells = advance(cells)


def in_german(rows, slip):
    """The last layer is never scanned."""
    cells = cells_in(rows, 3)
    for cycle in range(4):
        print(f"=== Runde {cycle} ===")
        for z in span(cells, 2):
            print(f"Ebene {z}:")
            for y in span(cells, 1):
                print(*("X" if (x, y, z) in cells else "-" for x in span(cells, 0)))
            print()
        print("Lebendig:", len(cells))
        top = span(cells, 2).stop
        cells = {cell for cell in advance(cells) if not (slip and cell[2] == top)}


def dictionary_of_marks(rows, slip):
    """w is carried along, but never changes."""
    space = dict.fromkeys(cells_in(rows, 4), "#")
    for _ in range(2):
        live = {cell for cell, mark in space.items() if mark == "#"}
        new = advance(live, lambda cell: [c for c in around(cell) if not (slip and c[3])])
        space = dict.fromkeys(space, ".") | dict.fromkeys(new, "#")
    print("Final state:", space)


# Each with its dimensions, its cycles, and the usual mistake that its slip is, if it is one.
PROGRAMS = {
    answer_only: (3, 6, "cycle-too-few"),
    sentence: (4, 3, "counts-itself"),
    set_of_tuples: (3, 3, None),
    sorted_rows_first: (2, 4, None),
    numpy_volume: (3, 2, None),
    lists_of_characters: (2, 3, "in-place"),
    digits_in_levels: (3, 2, "fixed-grid"),
    coordinate_csv: (3, 2, "transposed"),
    in_german: (3, 3, None),
    dictionary_of_marks: (4, 2, "dimensions"),
}


# The ways in which public solutions of the puzzle print. Each takes the history of both parts.


def layers(cells):
    for *depth, _ in product(*(span(cells, axis) for axis in range(2, len(min(cells)))), [0]):
        print(", ".join(f"{name}={at}" for name, at in zip("zw", depth, strict=False)))
        for y in span(cells, 1):
            print("".join(".#"[(x, y, *depth) in cells] for x in span(cells, 0)))
        print()


def as_in_the_puzzle(three, four):
    print("Before any cycles:\n")
    layers(three[0])
    for cycle, cells in enumerate(three[1:], 1):
        print(f"After {cycle} cycle{'s' * (cycle > 1)}:\n")
        layers(cells)
    print(len(three[-1]))


def headings_from_0_under_the_step(three, four):
    for index, cells in enumerate(three[1:]):
        print("cycle", index)
        layers(cells)
    print("Part 1:", len(three[-1]))
    print("Part 2:", len(four[-1]))


def pictures_above_the_step(three, four):
    for index, cells in enumerate(three[:-1], 1):
        print(f"--- Round {index} ---")
        layers(cells)
    print(f"{len(three[-1])} cubes remain")


def one_routine_for_both_parts(three, four):
    for history in (three, four):
        print(f"Running {len(min(history[0]))}-D sim...")
        for cycle, cells in enumerate(history):
            print(f"After {cycle} cycles:" if cycle else "Before any cycles:")
            layers(cells)
            print(f"Number of active cubes: {len(cells)}")


def both_parts_with_no_titles(three, four):
    for history in (three, four):
        for cycle, cells in enumerate(history[1:], 1):
            print("After pass", cycle, "there are", len(cells), "cubes")


def bare_totals_of_both_parts(three, four):
    print(*(len(cells) for cells in three[1:] + four[1:]), sep="\n")


def progress_and_two_answers(three, four):
    for part, history in enumerate((three, four), 1):
        for index in range(len(history) - 1):
            print(f"Iteration {index}")
        print(f"Solution {part}: {len(history[-1])}")


def the_input_and_two_numbers(three, four):
    for y in span(three[0], 1):
        print("".join(".#"[(x, y, 0) in three[0]] for x in span(three[0], 0)))
    print(len(three[-1]), len(four[-1]), 0.41872, sep="\n")


def layers_with_no_headings(three, four):
    for cells in three:
        layers(cells)
    print("Active:", len(three[-1]))


def sets_and_their_sizes(three, four):
    for cells in three[1:]:
        print(cells, len(cells), sep="\n")


PUZZLE_STYLES = [
    as_in_the_puzzle,
    headings_from_0_under_the_step,
    pictures_above_the_step,
    one_routine_for_both_parts,
    both_parts_with_no_titles,
    bare_totals_of_both_parts,
    progress_and_two_answers,
    the_input_and_two_numbers,
    layers_with_no_headings,
    sets_and_their_sizes,
]
