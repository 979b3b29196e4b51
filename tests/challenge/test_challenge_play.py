import random
import socket
import subprocess
import sys
from functools import cache

import pytest
from challenge_support import (
    BLINKER_TURNED,
    FLAG,
    ONE_ROUND,
    PRIZE,
    Server,
    drawn,
    read_exactly,
    scripted,
    solved,
)
from support import assert_refused, hyperlife

from hyperlife import HyperlifeError, play
from hyperlife._challenge import player


@cache
def rounds(count, **variant):
    chance, game = random.Random(1), []
    for number in range(1, count + 1):
        width, height, generations = (chance.randint(4, 12) for _ in range(3))
        cells = {(chance.randrange(width), chance.randrange(height)) for _ in range(30)}
        board = drawn(cells, width, height)
        header = f"\n##### Round {number}: {generations} Generations #####\n".encode()
        game.append((header + board, solved(board, generations, **variant)))
    return game


def hosting(game, send=socket.socket.sendall, prize=PRIZE):
    def script(connection):
        send(connection, b"#########\n# Hello #\n#########\n")
        for question, answer in game:
            send(connection, question)
            if read_exactly(connection, len(answer)) != answer:
                return
        send(connection, prize)

    return script


def bytewise(connection, data):
    for byte in data:
        connection.sendall(bytes([byte]))


def with_crlf(connection, data):
    connection.sendall(data.replace(b"\n", b"\r\n"))


def all_at_once(connection):
    questions, answers = map(b"".join, zip(*rounds(100), strict=True))
    connection.sendall(questions)
    if read_exactly(connection, len(answers)) == answers:
        connection.sendall(PRIZE)


def ending_with(words, stay=False):
    def script(connection):
        connection.sendall(ONE_ROUND)
        read_exactly(connection, len(BLINKER_TURNED))
        connection.sendall(words)
        if stay:
            connection.recv(1)

    return script


def test_play_wins_100_rounds_against_serve_without_numpy_or_a_compiler():
    with Server("--pause", 0) as server:
        result = hyperlife("play", "127.0.0.1", server.port, env={"PYTHONPROFILEIMPORTTIME": 1})
        assert server.outcome() == "100/100 won"
    assert (result.returncode, result.stdout) == (0, PRIZE.decode().lstrip())
    assert "Answered round 37\n" in result.stderr and "Won 100 rounds" in result.stderr
    assert "hyperlife._engines.light" in result.stderr
    assert not any(heavy in result.stderr for heavy in ("numpy", "llvmlite"))


@pytest.mark.parametrize("style", ["joined", "bytewise", "crlf", "all at once"])
def test_play_wins_however_the_bytes_come(style):
    send = {"bytewise": bytewise, "crlf": with_crlf}.get(style, socket.socket.sendall)
    seen = []
    with scripted(all_at_once if style == "all at once" else hosting(rounds(100), send)) as port:
        game = play("127.0.0.1", port, progress=seen.append)
    assert (game.won, game.rounds, game.cause) == (True, 100, None)
    assert game.message == PRIZE.decode().strip()
    assert seen == list(range(1, 101))


def test_a_variant_is_won_with_its_rule_and_edges_and_lost_without():
    script = hosting(rounds(20, birth=(3, 6), edges="wrap"))
    with scripted(script) as port:
        result = hyperlife("play", "127.0.0.1", port, "--rule", "HighLife", "--edges", "wrap")
    assert result.returncode == 0 and FLAG in result.stdout
    with scripted(script) as port:
        result = hyperlife("play", "127.0.0.1", port)
    assert (result.returncode, result.stdout) == (1, "")
    assert "Lost in round 1. " in result.stderr and "probably wrong" in result.stderr


@pytest.mark.parametrize(
    ("words", "won_rounds", "cause"),
    [
        (PRIZE, 1, None),
        (b"key{too slow? wrong!}", 1, None),
        (b"You win: 12345\n", 1, None),
        (b"", 0, "probably wrong"),
        (b"Wrong! No flag{...} for you.\n", 0, "probably wrong"),
        (b"\nToo slow!\n", 0, "too late"),
        (b"You won't see me again.\n", 0, "not a prize"),
        (ONE_ROUND[:-8], 1, "before the whole board"),
        (ONE_ROUND.replace(b"***", b"ooo"), 1, "Row 2"),
        (ONE_ROUND.replace(b"1 G", b"1000001 G"), 1, "limit of 10^6"),
    ],
)
def test_the_ending_says_who_won_and_why(words, won_rounds, cause):
    with scripted(ending_with(words)) as port:
        game = play("127.0.0.1", port)
    assert (game.won, game.rounds) == (cause is None, won_rounds)
    assert game.cause is None if cause is None else cause in game.cause


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        ((), 1, "after 99 accepted answers, with no word on answer 100. That may be a win"),
        (("--rounds", 100), 0, "Won 100 rounds"),
        (("--rounds", 101), 1, "Lost in round 100. The server closed the connection, so"),
    ],
)
def test_a_silent_close_after_the_last_round(flags, status, words):
    with scripted(hosting(rounds(100), prize=b"")) as port:
        result = hyperlife("play", "127.0.0.1", port, *flags)
    assert (result.returncode, result.stdout) == (status, "")
    assert words in result.stderr
    assert flags or not any(blame in result.stderr for blame in ("Lost", "wrong", "rule"))


def test_rounds_makes_no_win_of_a_refusal():
    with scripted(ending_with(b"Wrong!\n")) as port:
        assert not play("127.0.0.1", port, rounds=1).won


def test_ctrl_c_keeps_the_transcript(tmp_path):
    def interrupt(number):
        raise KeyboardInterrupt

    with scripted(ending_with(b"", stay=True)) as port, pytest.raises(KeyboardInterrupt):
        play("127.0.0.1", port, transcript=tmp_path / "game.txt", progress=interrupt)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [ONE_ROUND + BLINKER_TURNED]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/full")
def test_a_transcript_that_cannot_be_written_loses_no_flag():
    with scripted(hosting(rounds(100))) as port, pytest.raises(HyperlifeError) as error:
        play("127.0.0.1", port, transcript="/dev/full")
    assert "no space left" in str(error.value) and FLAG in str(error.value)


def test_a_prize_before_any_round_is_no_win():
    with scripted(lambda connection: connection.sendall(PRIZE)) as port:
        game = play("127.0.0.1", port)
    assert not game.won and "before it sent a board" in game.cause


@pytest.mark.parametrize(("words", "won"), [(b"", False), (PRIZE, True)])
def test_silence_ends_the_game(words, won, monkeypatch):
    monkeypatch.setattr(player, "SILENCE_SECONDS", 0.5)
    with scripted(ending_with(words, stay=True)) as port:
        game = play("127.0.0.1", port)
    assert game.won == won
    assert won or "silent for 0.5 seconds" in game.cause


def test_a_hopeless_round_is_given_up_when_the_server_leaves(monkeypatch):
    monkeypatch.setattr(player, "_SECONDS_BETWEEN_LOOKS", 0.01)
    board = drawn({(x, x * x % 499) for x in range(500)}, 500, 501)
    script = b"\n##### Round 1: 1000000 Generations #####\n" + board + b"\nToo slow!\n"
    with scripted(lambda connection: connection.sendall(script)) as port:
        game = play("127.0.0.1", port, rule="B12/S3")
    assert (game.won, game.rounds, game.message) == (False, 0, "Too slow!")
    assert "1,000,000 generations of a 500x501 board" in game.cause


def test_control_characters_are_made_harmless_on_screen_and_in_the_transcript(tmp_path):
    words = "Congratulations\x1b]0;x\x07\r\x9b\u202e é\nbye\n".encode() + b"\xff"
    with scripted(ending_with(words)) as port:
        arguments = ("play", "127.0.0.1", port, "--transcript", tmp_path / "game.txt")
        result = hyperlife(*arguments, env={"PYTHONIOENCODING": "utf-8"})
    assert result.stdout == "Congratulations\\x1b]0;x\\x07\\r\\x9b\\u202e é\nbye\n\\xff\n"
    recorded = (tmp_path / "game.txt").read_bytes()
    assert recorded.startswith(ONE_ROUND + BLINKER_TURNED + b"Congratulations\\x1b]0;x\\x07")
    assert recorded.endswith(b"\nbye\n\\xff")


@pytest.fixture
def closed_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


def test_no_connection_is_status_3_and_leaves_no_transcript(closed_port, tmp_path):
    result = hyperlife("play", "127.0.0.1", closed_port, "--transcript", tmp_path / "game.txt")
    assert_refused(result, f"Cannot connect to 127.0.0.1:{closed_port}", "refused", status=3)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"port": 65536}, "port, 65,536, is past the limit of 65,535"),
        ({"host": ""}, "host"),
        ({"rule": "B9/S"}, "only 8"),
        ({"edges": "infinite"}, "dead or wrap"),
        ({"rounds": 0}, "at least 1"),
        ({"rule": "B2/S/C3"}, "Generations"),
        ({"transcript": "."}, "Cannot write"),
    ],
)
def test_bad_settings_are_refused_before_connecting(settings, words, closed_port):
    with pytest.raises(HyperlifeError, match=words):
        play(**{"host": "127.0.0.1", "port": closed_port, **settings})


def test_the_server_needs_no_numpy_either():
    code = "import sys, hyperlife._cli.serve; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
