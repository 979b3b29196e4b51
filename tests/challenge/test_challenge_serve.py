import asyncio
import hashlib
import os
import queue
import re
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from challenge_support import FLAG, HEADER, PRIZE, Client, Server, scripted, solved
from support import COMMAND, assert_refused, hyperlife, program

from hyperlife import HyperlifeError, play, serve
from hyperlife._challenge.server import Log, find_flag, make_room, origin_of

SMALL = ("--width", 8, "--height", 8, "--generations", "1..4")
WITH_FLAG = {**os.environ, "FLAG": FLAG}
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals, a shell or devices")


@pytest.fixture(scope="module")
def server():
    with Server("--rounds", 2, "--pause", 0, *SMALL) as running:
        yield running


def test_the_default_game_is_byte_for_byte_that_of_the_first_release(tmp_path):
    with Server("--seed", 7, "--pause", 0) as server:
        assert play("127.0.0.1", server.port, transcript=tmp_path / "game").won
    digest = hashlib.sha256((tmp_path / "game").read_bytes()).hexdigest()
    assert digest == "3817c04082ef3c139520dc832ceba45a127ac92af3bdb964b2b4c3369ed68677"


@posix
def test_nc_shows_a_board_and_then_too_slow():
    with Server("--rounds", 2, "--timeout", 0.01, *SMALL) as server:
        command = [program("nc"), "127.0.0.1", str(server.port)]
        shown = subprocess.run(command, input=b"", capture_output=True, check=True).stdout
        assert server.outcome() == "0/2 too slow"
    assert re.fullmatch(HEADER.pattern + rb"#{10}\n(#[ *]{8}#\n){8}#{10}\n\nToo slow!\n", shown)


def flood(client, board, answer):
    while True:
        client.send(b"#" * 65536)


def one_cell_wrong(client, board, answer):
    client.send(answer[:-14] + (b" " if answer[-14:-13] == b"*" else b"*") + answer[-13:])


LOSING = {
    "wrong": (one_cell_wrong, "wrong answer"),
    "endless": (flood, "wrong answer"),
    "blank": (lambda client, board, answer: client.send(b"\n"), "wrong answer"),
    "empty": (lambda client, board, answer: client.socket.shutdown(socket.SHUT_WR), "hung up"),
    "echoed": (lambda client, board, answer: client.send(board), "wrong answer"),
    "binary": (lambda client, board, answer: client.send(bytes(range(256))), "wrong answer"),
    "crlf": (
        lambda client, board, answer: client.send(answer.replace(b"\n", b"\r\n")),
        "wrong answer",
    ),
}


@pytest.mark.parametrize("kind", LOSING)
def test_a_bad_last_reply_gets_no_flag_and_ends_only_its_own_game(kind, server):
    reply, outcome = LOSING[kind]
    with Client(server.port) as client, ThreadPoolExecutor() as pool:
        client.send(solved(*client.question()))
        board, generations = client.question()
        bystander = pool.submit(play, "127.0.0.1", server.port)
        with suppress(ConnectionError):
            reply(client, board, solved(board, generations))
        rest = client.rest()
        won = bystander.result().won
    assert {server.outcome(), server.outcome()} == {f"1/2 {outcome}", "2/2 won"}
    assert rest == b""
    assert won


def test_a_reply_in_pieces_is_fine_within_the_deadline(server):
    with Client(server.port) as client:
        for _ in range(2):
            for byte in solved(*client.question()):
                client.send(bytes([byte]))
        assert client.rest() == PRIZE
    assert server.outcome() == "2/2 won"


def test_a_client_that_never_reads_is_dropped_even_when_the_board_fills_its_buffers():
    largest = ("--width", 4093, "--height", 4094, "--generations", 1)
    with Server("--rounds", 1, "--timeout", 1, *largest) as server, Client(server.port):
        assert "old clients" in server.log_line()
        assert server.outcome() == "0/1 not reading"


def test_a_board_too_large_for_one_write_is_won():
    with Server("--rounds", 1, "--width", 3000, "--height", 2000) as server:
        assert play("127.0.0.1", server.port).won


def first_questions(*options):
    with Server("--pause", 0, *options) as server, Client(server.port) as one:  # noqa: SIM117
        with Client(server.port) as other:
            return [one.question(), other.question()]


def test_boards_differ_between_games_unless_there_is_a_seed():
    assert len({*first_questions(), *first_questions()}) == 4
    assert len({*first_questions("--seed", 0), *first_questions("--seed", 0)}) == 1
    assert first_questions("--seed", 0) != first_questions("--seed", 1)


def test_a_board_is_never_its_own_answer_even_where_most_are_empty():
    options = ("--pause", 0, "--width", 3, "--height", 3, "--seed", 1)
    with Server(*options) as server, Client(server.port) as client:
        for _ in range(100):
            board, generations = client.question()
            assert solved(board, generations) != board
            client.send(solved(board, generations))


def test_a_variant_is_hosted():
    options = ("--rounds", 10, "--pause", 0, "--rule", "B02/S3", "--edges", "wrap", *SMALL)
    with Server(*options) as server, Client(server.port) as client:
        for _ in range(10):
            client.send(solved(*client.question(), birth=(0, 2), survival=(3,), edges="wrap"))
        assert client.rest() == PRIZE


@pytest.mark.parametrize(
    ("cap", "outcome"), [("--max-clients", "server full"), ("--max-per-address", "address full")]
)
def test_past_a_cap_a_client_gets_one_line_and_a_close(cap, outcome):
    with Server(cap, 2, "--rounds", 1, "--timeout", 60) as server, ExitStack() as stack:
        first, second = (stack.enter_context(Client(server.port)) for _ in range(2))
        question = first.question()
        second.question()
        with Client(server.port) as third:
            assert re.fullmatch(rb"[^\n]+ Try again later\.\n", third.rest())
        assert server.outcome() == f"0/1 refused: {outcome}"
        first.send(solved(*question))
        assert first.rest() == PRIZE
        assert play("127.0.0.1", server.port).won


@posix
def test_a_refused_limit_on_open_files_is_tried_again_smaller(monkeypatch):
    import resource

    def as_on_macos(kind, limits):
        if limits[0] > 2000:
            raise ValueError("current limit exceeds maximum limit")

    monkeypatch.setattr(resource, "getrlimit", lambda kind: (256, resource.RLIM_INFINITY))
    monkeypatch.setattr(resource, "setrlimit", as_on_macos)
    assert make_room(1024) == 1024


def test_the_cap_for_an_address_counts_an_ipv6_network_as_one():
    assert origin_of("2001:db8::1") == origin_of("2001:db8::2") != origin_of("2001:db8:0:1::1")
    assert origin_of("::ffff:192.0.2.1") == origin_of("192.0.2.1") != origin_of("::ffff:192.0.2.2")


@posix
@pytest.mark.parametrize(("limit", "admitted"), [("-Sn", 80), ("-n", 32)])
def test_a_low_limit_on_open_files_is_raised_or_else_lowers_the_cap(limit, admitted):
    launcher = ("sh", "-c", f'ulimit {limit} 64 && exec "$@"', "sh")
    with Server("--timeout", 60, "--pause", 0, launcher=launcher) as server, ExitStack() as stack:
        firsts = [stack.enter_context(Client(server.port)).stream.readline() for _ in range(80)]
        assert firsts.count(b"\n") == admitted
        assert admitted == 80 or "room for 32 clients" in server.log_line()


@posix
@pytest.mark.parametrize(
    ("stop", "status", "last"),
    [("SIGTERM", 0, ""), ("SIGINT", 130, "Interrupted.\n"), ("SIGHUP", 129, "Interrupted.\n")],
)
def test_a_signal_ends_the_games_and_the_server(stop, status, last):
    with Server("--timeout", 60) as server, Client(server.port) as client:
        client.question()
        server.process.send_signal(getattr(signal, stop))
        assert server.process.wait(20) == status
        assert client.rest() == b""
        assert server.outcome() == "0/100 server stopped"
        assert server.process.stderr.read() == last


@pytest.mark.skipif(sys.platform != "linux", reason="sets the size of a pipe")
@pytest.mark.parametrize(("stop", "status"), [("SIGTERM", 0), ("SIGINT", 130)])
def test_games_and_signals_go_on_when_nobody_reads_the_log(stop, status):
    import fcntl

    with Server("--rounds", 1, "--pause", 0, *SMALL) as server:
        room = fcntl.fcntl(server.process.stderr, fcntl.F_SETPIPE_SZ, 4096)
        assert all(play("127.0.0.1", server.port).won for _ in range(room // 20))
        server.process.send_signal(getattr(signal, stop))
        assert server.process.wait(60) == status


def test_a_log_that_fell_behind_says_how_many_lines_it_dropped(monkeypatch):
    written, taken, reading = [], threading.Event(), threading.Event()

    def write(line):
        taken.set()
        reading.wait()
        written.append(line)

    monkeypatch.setattr("hyperlife._challenge.server._write", write)
    monkeypatch.setattr("hyperlife._challenge.server._MOST_WAITING", 2)
    monkeypatch.setattr("hyperlife._challenge.server._PATIENCE_SECONDS", 60)
    lines = Log()
    lines("first")
    taken.wait()
    for number in range(5):
        lines(str(number))
    reading.set()
    lines.close()
    assert "".join(written) == "first\n0\n1\nLines dropped while nobody read this log: 3\n"


@posix
def test_a_long_computation_holds_up_neither_newcomers_nor_sigterm():
    endless = ("--width", 999, "--height", 999, "--generations", "1e6", "--rule", "B12/S3")
    with Server("--max-clients", 1, *endless) as server, Client(server.port):
        with Client(server.port) as newcomer:
            assert b"full" in newcomer.rest()
        server.process.terminate()
        assert server.process.wait(20) == 0


def test_with_no_flag_one_is_made_up_and_kept_out_of_the_log():
    with Server("--rounds", 1, flag="") as server:
        assert re.search(r": flag\{[0-9a-f]{32}\}$", play("127.0.0.1", server.port).message)
        assert re.fullmatch(r"No flag was given [^{]* made up\.", server.log_line())
        assert server.outcome() == "1/1 won"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_flag_file_is_read_as_editors_save_it_and_beats_the_variable(encoding, tmp_path):
    (tmp_path / "flag").write_bytes("flag{é b}\r\n".encode(encoding))
    with Server("--rounds", 1, "--flag-file", tmp_path / "flag") as server:
        assert play("127.0.0.1", server.port).message.endswith("prize: flag{é b}")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"\n", "empty"),
        (b"secret\nb", "one line"),
        (b"secret\x07", "printable"),
        (b"x" * 5000, "limit"),
    ],
)
def test_a_bad_flag_file_is_refused_without_quoting_it(content, words, tmp_path):
    (tmp_path / "flag").write_bytes(content)
    with pytest.raises(HyperlifeError, match=words) as refusal:
        find_flag(None, tmp_path / "flag")
    assert "secret" not in str(refusal.value).replace(str(tmp_path), "")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--rounds", 0), "at least 1"),
        (("--timeout", "nan"), "timeout"),
        (("--pause", -1), "pause"),
        (("--port", 70000), "port"),
        (("--width", "9..3"), "must rise"),
        (("--height", "tall"), "like 8..32"),
        (("--width", 5000, "--height", 5000), "16 MiB"),
        (("--generations", "1..2e6"), "10^6"),
        (("--flag-file", "absent.txt"), "absent.txt"),
        (("--rule", "B2/S/C3"), "Generations"),
        (("--rule", "LifeHistory"), "two states"),
        (("--rule", "B3/S23:K8*,8"), ":K8*,8"),
        (("--rule", "B2-a/S12", "-d", 3), "non-totalistic"),
        (("--edges", "klein"), "klein"),
        (("-d", 5), "2, 3 or 4"),
        (("--depth", 4), "3 or 4 dimensions"),
        (("-d", 4, "--depth", 999), "16 MiB"),
        (("--density", 30), "density"),
        (("--banner", "# Round 1: 2 Generations #"), "header"),
    ],
)
def test_bad_options_are_refused(options, words):
    assert_refused(hyperlife("serve", "--port", 0, *options, timeout=20), words)


def test_a_port_in_use_is_status_3(server):
    result = hyperlife("serve", "--port", server.port, timeout=20)
    assert_refused(result, f"127.0.0.1:{server.port}: address already in use.", status=3)


def test_python_hosts_in_a_thread_until_told_to_stop():
    ports, stop = queue.Queue(), threading.Event()
    with ThreadPoolExecutor() as pool:
        hosting = pool.submit(
            serve,
            port=0,
            rounds=3,
            timeout=60,
            width=range(8, 10),
            flag=FLAG,
            ready=ports.put,
            stop=stop,
        )
        try:
            game = play("127.0.0.1", ports.get(timeout=20))
        finally:
            stop.set()
        hosting.result()
    assert (game.won, game.rounds) == (True, 3)


def test_serve_says_why_it_cannot_run_inside_an_event_loop():
    async def cell():
        serve(port=0)

    with pytest.raises(HyperlifeError, match="thread"):
        asyncio.run(cell())


@posix
def test_a_game_through_socat_is_won(tmp_path):
    script = tmp_path / "game"
    script.write_text(
        f"#!/bin/sh\nexec '{COMMAND[0]}' -m hyperlife serve --stdio --pause 0 --timeout 60\n"
    )
    script.chmod(0o755)
    command = [program("socat"), "-d", "-d", "TCP-LISTEN:0,bind=127.0.0.1,nodelay", "EXEC:./game"]
    with subprocess.Popen(
        command, env=WITH_FLAG, cwd=tmp_path, stderr=subprocess.PIPE, text=True
    ) as socat:
        try:
            port = next(m[1] for line in socat.stderr if (m := re.search(r"on .*:(\d+)$", line)))
            game = play("127.0.0.1", int(port))
        finally:
            socat.terminate()
        log = socat.stderr.read()
    assert (game.won, game.rounds) == (True, 100)
    assert "127.0.0.1 100/100 won\n" in log and FLAG not in log


@posix
def test_the_log_stays_off_a_connection_that_is_also_standard_error():
    def xinetd(connection):
        connection.setblocking(True)
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), connection)
        command = [*COMMAND, "serve", "--stdio", "--rounds", "1", "--timeout", "60"]
        subprocess.run(command, env=WITH_FLAG, timeout=20, check=True, **streams)

    with scripted(xinetd) as port, Client(port) as client:
        client.send(solved(*client.question()))
        assert client.rest() == PRIZE


@posix
@pytest.mark.parametrize(
    ("source", "outcome"), [(os.devnull, "hung up"), ("/dev/zero", "wrong answer")]
)
def test_stdio_takes_files_too(source, outcome, tmp_path):
    with open(source) as stdin, open(tmp_path / "out", "w") as stdout:
        command = [*COMMAND, "serve", "--stdio", "--timeout", "60"]
        result = subprocess.run(
            command, env=WITH_FLAG, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, check=True
        )
    assert result.stderr.decode() == f"stdio 0/100 {outcome}\n"
    assert re.fullmatch(HEADER.pattern + rb"(#[ *#]+#\n)+", (tmp_path / "out").read_bytes())


@pytest.mark.parametrize(("size", "outcome"), [(8, b"too slow"), (2000, b"not reading")])
def test_stdio_leaves_a_player_who_neither_reads_nor_writes(size, outcome):
    options = f"--stdio --timeout 0.2 --width {size} --height {size} --generations 1".split()
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "serve", *options], env=WITH_FLAG, **pipes) as process:
        assert process.wait(20) == 0
        assert process.stderr.read().endswith(b"stdio 0/100 " + outcome + b"\n")
