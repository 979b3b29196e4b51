"""A finished run is never lost, whatever happens to the streams, the files or the process."""

import os
import shlex
import signal
import subprocess
import sys
import threading

import pytest
from support import COMMAND, assert_refused, hyperlife

from hyperlife import HyperlifeError, Universe, load
from hyperlife._api import checkpoint as _checkpoint
from hyperlife._api.checkpoint import Checkpoint
from hyperlife._base import files, signals
from hyperlife._cli.outputs import Output
from hyperlife._cli.run import RunJob

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a shell")

TORUS = {"size": (9, 9), "edges": "wrap"}
ENDLESS = ["run", "glider", "--size", "9x9", "--edges", "wrap", "--engine", "sparse"]
ENDLESS += ["-n", "1e15", "--each", "--count"]
GLIDER_AT_8 = Universe("glider").pattern.shift(2, 2)


def shell(line, folder):
    command = f"{shlex.join(COMMAND)} {line}"
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)


def started(*arguments, cwd, **options):
    """A run that has printed its first generation."""
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen([*COMMAND, *arguments], cwd=cwd, text=True, **pipes, **options)
    assert process.stdout.readline()
    return process


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@posix
@pytest.mark.parametrize(
    ("ending", "status", "words"),
    [
        (">/dev/full", 3, "No space left"),
        ("--each >/dev/full", 3, "No space left"),
        (">&-", 3, "closed"),
        ("2>&-", 0, None),
        ("2>/dev/full", 0, None),
        ("<&- >&- 2>&-", 3, None),
    ],
)
def test_files_are_written_whatever_the_streams(ending, status, words, tmp_path):
    if "/dev/full" in ending and sys.platform != "linux":
        pytest.skip("only Linux has /dev/full")
    # A .cells file brings a remark on standard error.
    result = shell(f"run glider -n 8 -o a.cells --checkpoint c {ending}", tmp_path)
    assert (result.returncode, names(tmp_path)) == (status, ["a.cells", "c"])
    assert load(tmp_path / "c").pattern == load(tmp_path / "a.cells").pattern.shift(2, 2)
    assert load(tmp_path / "c").pattern == GLIDER_AT_8
    if words:
        _, complaint = sorted(result.stderr.splitlines(), key=lambda line: words in line)
        assert words in complaint


@posix
@pytest.mark.parametrize("line", ["run - <&-", "info glider >&-", "convert glider - >&-"])
def test_a_closed_stream_gets_one_line(line, tmp_path):
    result = shell(line, tmp_path)
    assert result.returncode in (2, 3) and len(result.stderr.splitlines()) == 1


@posix
def test_a_closed_terminal_loses_no_file(tmp_path):
    screen, terminal = os.openpty()
    os.close(screen)
    command = [*COMMAND, "run", "glider", "-n", "8", "--each", "-o", "a.rle"]
    run = subprocess.run(command, stdout=terminal, stderr=terminal, cwd=tmp_path, check=False)
    os.close(terminal)
    assert (run.returncode, load(tmp_path / "a.rle").pattern) == (3, GLIDER_AT_8)


def test_text_that_the_output_cannot_encode_is_escaped(tmp_path):
    (tmp_path / "a.rle").write_text("#N left → right\nx = 1, y = 1\no!\n", encoding="utf-8")
    result = hyperlife("info", tmp_path / "a.rle", env={"PYTHONIOENCODING": "cp1252"})
    assert (result.returncode, "left \\u2192 right" in result.stdout) == (0, True)


@posix
@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGHUP", 129)])
def test_a_request_to_stop_acts_as_ctrl_c_even_when_sent_twice(name, status, tmp_path):
    run = started(*ENDLESS, "-o", "out.rle", "--checkpoint", "c", cwd=tmp_path)
    run.send_signal(getattr(signal, name))
    run.send_signal(getattr(signal, name))
    _, errors = run.communicate(timeout=60)
    saved = load(tmp_path / "c")
    assert (run.returncode, errors) == (status, f"Interrupted at generation {saved.generation}.\n")
    unbroken = Universe("glider", **TORUS)
    unbroken.step(saved.generation)
    assert saved.pattern == unbroken.pattern == load(tmp_path / "out.rle").pattern
    assert names(tmp_path) == ["c", "out.rle"]


@posix
def test_nohup_is_respected(tmp_path):
    ignoring = {"preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)}
    run = started(*ENDLESS, cwd=tmp_path, **ignoring)
    run.send_signal(signal.SIGHUP)
    run.send_signal(signal.SIGTERM)
    run.communicate(timeout=60)
    assert run.returncode == 143


@pytest.fixture
def as_a_command(monkeypatch):
    if threading.current_thread() is not threading.main_thread():
        pytest.skip("signals reach only the main thread")
    monkeypatch.setattr(signals, "_ECHO_SECONDS", 0)
    before = {number: signal.signal(number, signal.SIG_DFL) for number in signals.STOP_SIGNALS}
    signals.stop_on_signals()
    yield
    for number, handler in before.items():
        signal.signal(number, handler)


@pytest.mark.parametrize("number", signals.STOP_SIGNALS)
@pytest.mark.parametrize("requests", [1, 2])
def test_one_request_waits_for_the_files_and_a_second_does_not(number, requests, as_a_command):
    written = []

    def write(universe):
        for _ in range(requests):
            signal.raise_signal(number)
        written.append(universe.generation)

    with pytest.raises(KeyboardInterrupt) as stop:
        RunJob(Universe("glider"), [Output(write, is_file=True)], None).run(4)
    assert signals.exit_status(stop.value) == 128 + number
    assert written == ([4] if requests == 1 else [])


def test_a_checkpoint_that_stops_being_writable_costs_neither_the_run_nor_its_file(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(_checkpoint, "monotonic", iter(range(0, 10**6, 100)).__next__)
    monkeypatch.setattr(_checkpoint, "_WORK_FOR_EACH_SAVE", 0)
    universe, seen = Universe("glider"), []
    saver = Checkpoint(tmp_path / "gone" / "c", universe)
    output = Output(lambda end: seen.append(end.pattern), lambda now: None, 1, is_file=True)
    assert RunJob(universe, [output], saver).run(8) == 2
    during, after = capsys.readouterr().err.splitlines()
    assert "The run goes on" in during and "Cannot write" in after
    assert seen == [GLIDER_AT_8]


def test_a_result_that_the_format_cannot_hold_is_kept_beside_it(tmp_path):
    (tmp_path / "x.hyperlife").write_text("older")
    result = hyperlife("run", "gosper-gun", "-n", "2^100", "-o", "x.rle", "--count", cwd=tmp_path)
    assert result.returncode == 2
    assert "cannot hold" in result.stderr and "kept in x-2.hyperlife.\n" in result.stderr
    assert result.stdout == f"Total active: {load(tmp_path / 'x-2.hyperlife').population}\n"
    assert load(tmp_path / "x-2.hyperlife").generation == 2**100
    assert names(tmp_path) == ["x-2.hyperlife", "x.hyperlife"]
    assert (tmp_path / "x.hyperlife").read_text() == "older"


@pytest.mark.parametrize(
    "flags", [("-o", "--plot"), ("--checkpoint", "--plot"), ("-o", "--checkpoint")]
)
def test_two_outputs_cannot_share_a_file(flags, tmp_path):
    result = hyperlife("run", "glider", flags[0], "c.png", flags[1], "./c.png", cwd=tmp_path)
    assert_refused(result, *flags, "same file")


def test_a_checkpoint_in_use_is_refused_until_its_run_ends_in_any_way(tmp_path):
    with started(*ENDLESS, "--checkpoint", "c", cwd=tmp_path) as run:
        try:
            second = hyperlife("run", "acorn", "--checkpoint", "c", cwd=tmp_path)
        finally:
            run.kill()
    assert_refused(second, "still going")
    (tmp_path / "c").unlink(missing_ok=True)
    assert hyperlife("run", "acorn", "--checkpoint", "c", cwd=tmp_path).returncode == 0
    assert not list(tmp_path.glob("*.lock"))


def test_without_locks_a_run_still_never_writes_over_another(tmp_path):
    first, second = Universe("glider"), Universe("acorn")
    savers = [Checkpoint(tmp_path / "c", universe) for universe in (first, second)]
    assert [saver.resume() for saver in savers] == [first, second]
    savers[0].save(first)
    with pytest.raises(HyperlifeError, match="another starting pattern"):
        savers[1].save(second)
    assert load(tmp_path / "c").pattern == first.pattern


def test_a_file_that_a_reader_holds_is_replaced_once_it_lets_go(tmp_path, monkeypatch):
    refusals, replace = [PermissionError()] * 2, os.replace

    def as_on_windows(draft, target):
        if refusals:
            raise refusals.pop()
        replace(draft, target)

    monkeypatch.setattr(files, "_WAITS_FOR_A_READER", (0, 0, 0))
    monkeypatch.setattr(os, "replace", as_on_windows)
    Universe("glider").save(tmp_path / "a.rle")
    assert (load(tmp_path / "a.rle").population, refusals) == (5, [])


def test_the_null_device_is_not_standard_output():
    result = hyperlife("run", "glider", "--count", "--to", "rle", "-o", os.devnull)
    assert (result.returncode, result.stdout) == (0, "Total active: 5\n")


@pytest.mark.parametrize(
    "line",
    [
        "mark week handed-in -o",
        "census --soups 1 -o",
        "assign roster.csv --seed a -o",
        "run glider --checkpoint",
        "search --size 3x3 --checkpoint",
        "reverse glider --checkpoint",
    ],
)
def test_a_dash_never_names_a_file(line, tmp_path):
    assert_refused(hyperlife(*line.split(), "-", cwd=tmp_path), "standard output")
    assert not list(tmp_path.iterdir())
