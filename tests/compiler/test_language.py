"""The kernel language gives what plain Python gives, and its errors name the line."""

import random
from itertools import product
from typing import Annotated, NamedTuple

import numpy as np
import pytest

from hyperlife._base.errors import KernelError
from hyperlife._compiler import link
from hyperlife._compiler.backend import object_code
from hyperlife._compiler.language import (
    I8,
    U8,
    U32,
    U64,
    Array,
    Atomic,
    Record,
    count_ones,
    give_way,
    inline,
    kernel,
    leading_zeros,
    mirrored,
    on_stack,
    runtime,
    select,
    spread,
    table,
    trailing_zeros,
    unsigned_shift,
    vector,
    view_as,
)
from hyperlife._compiler.records import dtype_of


def compiled(function, constant=None):
    return link(object_code([function], constant))[function.__name__]


@kernel
def arithmetic(a: int, b: int) -> int:
    quotient, rest = divmod(a, b or 7)
    total = quotient * 1000 + rest - a // 8 + a % 8 + a // -3 + a % 5 + 100 // (b or 1)
    return total + (a >> 2) + (~a & 6 | b ^ 9) + (1 << (b & 7)) - abs(-a) + min(a, b, 3) * max(a, b)


@kernel
def logic(a: int, b: int) -> int:
    chosen = (a and b) + 10 * (a or b) + 100 * (not a) + (a if a < b else -b)
    flags = [-3 < a <= b, a != b, bool(b), any((a, b)), all(n > 0 for n in (a, b))]
    return chosen * 32 + sum(flag << place for place, flag in enumerate(flags)) + select(a, b, 5)


@kernel
def words(a: int, b: int) -> int:
    bits = count_ones(a) + 100 * leading_zeros(a) + 10_000 * trailing_zeros(b)
    return bits ^ mirrored(a) ^ unsigned_shift(a, b & 63)


@kernel
def loops(a: int, b: int) -> int:
    total, pair = 0, (1, 2)
    for i in range(a, b, 3):
        if i % 5 == 0:
            continue
        for j in range(b, a, -4):
            pair = pair[1], (pair[0] + j) % 97
            if j == i:
                break
        total += pair[0] * i
    while (b := b // 2) > 0:
        total += b
    return total


@kernel
def unrolled(a: int, b: int) -> int:
    weights, (first, *others) = (3, 5, 7, 11), (a, b, a - b)
    for index in range(len(weights)):
        if first == index:
            break
        if b & 1 << index:
            continue
        if first > 30:
            return -index
        first += weights[index] * others[index % 2]
    return first


class Pair(NamedTuple):
    low: int
    high: int


@inline
def ordered(a, b, is_reversed=False):
    if (a > b) != is_reversed:
        return Pair(b, a)
    return Pair(a, b)


@kernel
def widened(pair: Pair, scale) -> Pair:
    return Pair(scale(pair.low), pair.high + 1)


@kernel
def calls(a: int, b: int) -> int:
    pair = widened(ordered(a, b), abs)
    return pair.low * 1000 + pair.high + ordered(a, 4, is_reversed=True).low + recursion(a & 7, b)


@kernel
def recursion(a: int, b: int) -> int:
    return b if a <= 0 else recursion(a // 2, b + 1) + recursion(a // 3, a)


@pytest.mark.parametrize("function", [arithmetic, logic, words, loops, unrolled, calls, recursion])
def test_a_kernel_gives_what_python_gives(function):
    chance, run = random.Random(1), compiled(function)
    drawn = [(chance.randint(-60, 60), chance.randint(-60, 60)) for _ in range(300)]
    for a, b in [*product(range(-2, 3), repeat=2), *drawn]:
        assert run(a, b) == function(a, b), (a, b)


def test_integers_wrap_round():
    @kernel
    def product(a: int) -> int:
        return a * 0x9E3779B97F4A7C15

    assert compiled(product)(3) == (3 * 0x9E3779B97F4A7C15 + 2**63) % 2**64 - 2**63


class Shape(NamedTuple):
    dimensions: int


class Node(Record):
    tilt: I8
    children: Annotated[Array[U32], lambda shape: 2**shape.dimensions]


class Totals(Record, align=64):
    calls: Atomic[U32]
    sum: int


class Tree(Record):
    shape: Shape
    nodes: Array[Node]
    totals: Totals

    @property
    def corners(self):
        return 2**self.shape.dimensions


@kernel
def add_up(tree: Tree, count: int) -> int:
    for number in range(count):
        node = tree.nodes[number]
        for corner in range(tree.corners):
            tree.totals.sum += int(node.children[corner]) * int(node.tilt)
            node.children[corner] = corner
    tree.totals.calls.exchange_if(0, 10)
    return tree.totals.calls.add(1)


@pytest.mark.parametrize("dimensions", [1, 3])
def test_records_are_the_same_to_a_kernel_and_to_python(dimensions):
    shape, outcomes = Shape(dimensions), []
    for run in (add_up, compiled(add_up, shape)):
        nodes = np.zeros(3, dtype_of(Node, shape)).view(np.recarray)
        nodes.tilt, nodes.children = [1, -2, 5], 2**32 - 1
        tree = Tree(shape=shape, nodes=nodes)
        outcomes.append((run(tree, 2), run(tree, 3), tree.totals.sum, nodes.children.tolist()))
    assert outcomes[0] == outcomes[1]
    assert outcomes[0][:2] == (10, 11)


def test_vectors_give_what_numpy_gives():
    @kernel
    def mix(source: Array[U32], target: Array[U32], count: int) -> int:
        a, b = source.load(0, 16), source[16:].load(0, 16)
        total = spread(0, 16, 32)
        for shift in range(count):
            total += a >> shift ^ 1 - b
        target.store(0, total)
        target.store(16, a.compare("<", b).choose(a.gate(0xE8, b, total), count))
        target.store_first(32, a.shuffle(range(8, 24), b).count_ones(), count)
        target.store(48, vector([count, 7], 32))
        return (a & 1).nonzero_lanes() + (view_as(U8, source).load(0, 4).reduce("or") << 16)

    source = np.random.default_rng(1).integers(2**32, size=32, dtype=np.uint32)
    target, (a, b) = np.zeros(50, np.uint32), source.reshape(2, 16)
    result = compiled(mix)(source, target, 5)
    total = sum(a >> shift ^ 1 - b for shift in range(5))
    majority = a & b | total & (a | b)
    ones = np.bitwise_count(source[8:13])
    assert target.tolist() == [*total, *np.where(a < b, majority, 5), *ones, *[0] * 11, 5, 7]
    first_bytes = int(np.bitwise_or.reduce(source[:1].view(np.uint8)))
    assert result == sum(int(n & 1) << lane for lane, n in enumerate(a)) + (first_bytes << 16)


def test_a_kernel_has_a_stack_and_tables():
    @kernel
    def square(index: int) -> int:
        squares = on_stack(U64, 300)
        for number in range(runtime(300)):
            squares[number] = number * number
        give_way()
        return squares[table(U8, [5, 200, 9])[index]]

    assert [compiled(square)(index) for index in range(3)] == [25, 40_000, 81]


def test_bounds_checks_name_the_line(monkeypatch):
    @kernel
    def last(items: Array[U32], count: int) -> int:
        return items.load(count - 2, 2).lane(1)

    @kernel
    def outer(items: Array[U32], count: int) -> int:
        assert count != 3
        return last(items[1:], count) + 1

    monkeypatch.setenv("HYPERLIFE_BOUNDSCHECK", "1")
    run, items = compiled(outer), np.arange(5, dtype=np.uint32)
    line = last.__wrapped__.__code__.co_firstlineno + 2
    for count in (1, 5):
        with pytest.raises(IndexError, match=f"test_language.py, line {line}: an index is out"):
            run(items, count)
    with pytest.raises(IndexError, match="an assertion failed"):
        run(items, 3)
    assert run(items, 4) == 5


def plain_branch(number):
    return 1 if number else 2


@kernel
def branches_in_plain_python(a: int) -> int:
    return plain_branch(a)


@kernel
def unrolls_too_much(a: int) -> int:
    for number in range(1000):
        a += number
    return a


@kernel
def uses_a_float(a: int) -> int:
    return a * 0.5


@kernel
def uses_a_dictionary(a: int) -> int:
    return {1: a}[1]


@kernel
def changes_type(a: int) -> int:
    while a:
        a = spread(a, 4)
    return 0


@kernel
def may_not_be_set(a: int) -> int:
    return (b := 1) if a else b


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (branches_in_plain_python, "only a @kernel or @inline function can branch"),
        (unrolls_too_much, "too many to unroll"),
        (uses_a_float, "float"),
        (uses_a_dictionary, "cannot use this Dict"),
        (changes_type, "'a' must keep its type"),
        (may_not_be_set, "'b' is not set"),
    ],
)
def test_an_error_names_its_line_and_cause(function, cause):
    line = function.__wrapped__.__code__.co_firstlineno + 2
    with pytest.raises(KernelError, match=f"test_language.py, line {line}: .*{cause}"):
        compiled(function)
