"""The challenge in three and four dimensions, and under other two-state rules."""

import re
from itertools import product

import naive
import pytest
from challenge_support import FLAG, PRIZE, Client, Server, drawn
from hypothesis import given
from hypothesis import strategies as st
from support import hyperlife

from hyperlife import Pattern, Rule, Universe, play
from hyperlife._challenge import protocol
from hyperlife._challenge.protocol import Variant

HEADER = re.compile(
    rb"##### Round \d+: (\d+) Generations size=(\S+) rule=(\S+) edges=(\w+) #####\n"
)


def places(size):
    return [place[::-1] for place in product(*map(range, size[::-1]))]


def in_layers(cells, size):
    text = b""
    for layer in places(size[2:]):
        label = ", ".join(f"{axis}={at}" for axis, at in zip("zw", layer, strict=False))
        flat = {cell[:2] for cell in cells if cell[2:] == layer}
        text += (f"{label}\n".encode() if label else b"") + drawn(flat, *size[:2])
    return text


def question(client):
    """The next round, read as the docs describe it."""
    assert client.stream.readline() == b"\n"
    generations, size, rule, edges = HEADER.fullmatch(client.stream.readline()).groups()
    size = tuple(map(int, size.split(b"x")))
    text, cells = b"", set()
    for layer in places(size[2:]):
        lines = [client.stream.readline() for _ in range(size[1] + 3)]
        text += b"".join(lines)
        cells |= {(x, y, *layer) for x, y in places(size[:2]) if lines[y + 2][x + 1] == ord("*")}
    assert text == in_layers(cells, size)
    return cells, size, rule.decode(), edges.decode(), int(generations)


@pytest.mark.parametrize("edges", ["dead", "wrap"])
@pytest.mark.parametrize("dimensions", [3, 4])
def test_a_player_written_from_the_docs_wins(dimensions, edges):
    options = ("-d", dimensions, "--edges", edges, "--rule", "B3,10/S2,4,11", "--rounds", 4)
    small = ("--width", "1..5", "--height", 4, "--depth", "2..3", "--generations", "1..3")
    with Server(*options, *small, "--pause", 0) as server, Client(server.port) as client:
        for _ in range(4):
            cells, size, *terms, generations = question(client)
            assert (len(size), size[1], terms) == (dimensions, 4, ["B3,10/S2,4,11", edges])
            cells = naive.step(
                cells, (3, 10), (2, 4, 11), size=size, edges=edges, generations=generations
            )
            client.send(in_layers(cells, size))
        assert client.rest() == PRIZE


@pytest.mark.parametrize(
    "options",
    [
        ("-d", 3),
        ("-d", 4, "--banner", "Welcome!\n#####\nCongratulations on coming. flag{no}"),
        ("--rule", "0-6/1,3/2/N", "--edges", "wrap", "--density", 0.3),
    ],
)
def test_play_wins_with_no_flag(options):
    with Server(*options, "--pause", 0) as server:
        result = hyperlife("play", "127.0.0.1", server.port)
        assert server.outcome() == "100/100 won"
    assert (result.returncode, result.stdout) == (0, PRIZE.decode().lstrip())


def test_a_wrong_cell_in_the_last_layer_loses():
    with Server("-d", 3, "--generations", 1) as server, Client(server.port) as client:
        cells, size, *_ = question(client)
        answer = naive.step(cells, size=size, edges="dead") ^ {places(size)[-1]}
        client.send(in_layers(answer, size))
        assert (client.rest(), server.outcome()) == (b"", "0/100 wrong answer")


def test_the_banner_comes_first():
    with Server("--banner", "Hello, é") as server, Client(server.port) as client:
        assert client.stream.readline() == "Hello, é\n".encode()
        assert client.question()


def test_a_flat_variant_needs_its_rule():
    with Server("--rule", "B2-a/S12", "--rounds", 10, "--pause", 0, "--seed", 1) as server:
        assert FLAG in play("127.0.0.1", server.port, rule="B2-a/S12").message
        assert not play("127.0.0.1", server.port, rule="B2/S12").won


def test_a_two_state_rule_file_is_hosted_and_played(tmp_path):
    table = "n_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,1,0,0,1\n1,0,0,0,0,0\n"
    (rule := tmp_path / "Corners.rule").write_text(f"@RULE Corners\n@TABLE\n{table}")
    with Server("--rule", rule, "--rounds", 5, "--pause", 0) as server:
        assert FLAG in hyperlife("play", "127.0.0.1", server.port, "--rule", rule).stdout


@pytest.mark.parametrize(
    ("rule", "dimensions"),
    [
        ("B2-a/S12", 2),
        ("B2/S34H", 2),
        ("B02/S1V", 2),
        ("R2,C0,M1,S4..9,B5..7,NM", 2),
        ("B13/S012V", 3),
        ("B0,4/S5,10", 4),
    ],
)
@given(data=st.data(), edges=st.sampled_from(["dead", "wrap"]), generations=st.integers(0, 6))
def test_every_two_state_family_is_played_as_it_is_run(rule, dimensions, data, edges, generations):
    size = data.draw(st.tuples(*[st.integers(1, 5)] * dimensions))
    cells = data.draw(st.sets(st.sampled_from(places(size)), min_size=1))
    variant = Variant(Rule(rule), edges, dimensions)
    questions = protocol.Puzzles()
    questions.feed(protocol.header(1, generations, size, variant) + in_layers(cells, size))
    asked = questions.next()
    board = (asked.variant or variant).board(*asked.size)
    universe = Universe(Pattern(cells), rule=rule, size=size, edges=edges, engine="general")
    universe.step(generations)
    reply = protocol.frame(board, board.advance(asked.cells, asked.generations))
    assert reply == in_layers(set(universe.pattern), size)


@pytest.mark.parametrize(("number", "edges"), [(30, "wrap"), (45, "dead")])
def test_a_line_is_a_board_of_one_row(number, edges):
    row = "#..##.#.."
    line = Universe(row, rule=f"W{number}", edges=edges)
    line.step(5)
    reader = protocol.Puzzles()
    reader.feed(protocol.header(1, 5) + drawn(set(Pattern(row)), 9, 1))
    puzzle = reader.next()
    board = Variant.of(line.rule, edges).board(*puzzle.size)
    *_, answer = board.advance_in_slices(puzzle.cells, 5)
    assert protocol.frame(board, answer) == drawn({(x, 0) for (x,) in line.pattern}, 9, 1)
    options = ("-d", 1, "--rule", line.rule, "--edges", edges, "--rounds", 2, "--pause", 0)
    with Server(*options) as server:
        assert play("127.0.0.1", server.port, rule=line.rule, edges=edges).won
