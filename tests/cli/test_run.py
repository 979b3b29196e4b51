"""`hyperlife run`, as a process."""

import json
import os
import re
import signal
import subprocess
import sys
import time

import pytest
from support import COMMAND, assert_refused, hyperlife

from hyperlife import Pattern, Universe, load

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and pseudo-terminals")


def test_the_main_job():
    result = hyperlife("run", ".#. ..# ###", "-d", 4, "-n", 10)
    assert result.stdout.splitlines()[-1] == "Total active: 6328"
    assert (result.returncode, result.stderr) == (0, "")


def test_the_table_has_each_cycles_number_total_and_time():
    result = hyperlife("run", "glider", "-d", 4, "--cycles", 2, "--each", "--count", "--times")
    header, *rows = result.stdout.splitlines()
    assert header.split() == ["Cycle", "Active", "Seconds"]
    assert [row.split()[:2] for row in rows] == [["0", "5"], ["1", "29"], ["2", "60"]]
    assert [float(row.split()[2]) > 0 for row in rows] == [False, True, True]
    assert hyperlife("check", "glider", "-", "-d", 4, stdin=result.stdout).returncode == 0


@pytest.mark.parametrize("left", [[".#.", "..#"], ["'.#.", "..#", "###'", "-n", "4"], []])
def test_what_a_shell_leaves_of_an_unquoted_picture_gets_a_hint(left):
    assert_refused(hyperlife("run", *left), "in quotes")


def test_one_row_at_the_end_of_the_line_runs_with_a_hint():
    result = hyperlife("run", ".###.")
    assert result.stdout.endswith("Total active: 3\n")
    assert "in quotes" in result.stderr


def test_a_soup_has_any_dimensions():
    flat, solid = (hyperlife("soup", "--size", s, "--seed", "a").stdout for s in ("8x64", "8x8x8"))
    assert (Pattern(solid).to_array() == Pattern(flat).to_array().reshape(8, 8, 8)).all()


def test_each_shows_every_cycle_with_its_time():
    lines = hyperlife("run", "-", "-d", 4, "-n", 2, "--each", stdin=".#.\n..#\n###\n").stdout
    headings = re.findall(r"(?m)^(?:Starting|After|Total).*", lines)
    assert headings == [
        *("Starting condition", "Total active: 5", "After 1 cycles", "Total active: 29"),
        *("After 2 cycles", "Total active: 60"),
    ]
    assert lines.count("Time: ") == 2
    assert "z=-1, w=0\n" in lines


def test_count_prints_only_totals():
    result = hyperlife("run", "### ###", "-d", 3, "-n", 2, "--each", "--count")
    assert result.stdout == "Total active: 6\nTotal active: 10\nTotal active: 18\n"


def test_json_is_one_object_a_generation():
    result = hyperlife("run", "glider", "-d", 3, "-n", 2, "--each", "--json", "--engine", "sparse")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["generation"], row["population"]) for row in rows] == [(0, 5), (1, 11), (2, 21)]
    assert rows[2].items() >= {"dimensions": 3, "rule": "B3/S23", "engine": "sparse"}.items()
    assert rows[0]["seconds"] == 0 < rows[1]["seconds"] < rows[2]["seconds"]


@pytest.mark.parametrize(
    ("text", "generation"),
    [("0", 0), ("1e6", 10**6), ("2^20", 2**20), ("1.5e3", 1500), ("1,000", 1000), ("1e40", 10**40)],
)
def test_ways_to_write_a_count(text, generation):
    result = hyperlife("run", "#", "-n", text, "--json", "--engine", "sparse")
    assert json.loads(result.stdout)["generation"] == generation


def test_a_file_beats_a_name_and_n_counts_from_its_generation(tmp_path):
    hyperlife("run", "###", "-n", 5, "-o", "glider", cwd=tmp_path)
    last = json.loads(hyperlife("run", "glider", "-n", 2, "--json", cwd=tmp_path).stdout)
    assert (last["generation"], last["population"]) == (7, 3)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((".#. .?# ###",), "'?'"),
        (("nowhere.txt",), "no such file"),
        (("glidr",), "no such file"),
        (("glider", "--rule", "B3/S2x"), "B3/S2x"),
        (("glider", "-n", "-1"), "negative"),
        (("glider", "-n", "2.5"), "2.5"),
        (("glider", "-n", "9^9999999999"), "10^1000"),
        (("glider", "-n", "1e99999999999"), "10^1000"),
        (("glider", "-d", "four"), "four"),
        (("glider", "--size", "2x2"), "outside"),
        (("glider", "--size", "big"), "big"),
        (("glider", "--bogus"), "--bogus"),
        (("glider", "--to", "rle", "--json"), "standard output"),
        (("glider", "-d", 3, "-n", "1e9", "-o", "no/such/folder.txt"), "Cannot write"),
        (("glider", "-d", 3, "-n", "1e9", "-o", "."), "folder"),
        (("glider", "-o", "a.hyperlife", "--checkpoint", "a.hyperlife"), "same file"),
        (("\x1b[2Jglider",), "\\x1b"),
    ],
)
def test_bad_input_gets_one_line(arguments, words, tmp_path):
    assert_refused(hyperlife("run", *arguments, cwd=tmp_path), words)


def test_outgrowing_the_memory_limit_keeps_the_generation_reached(tmp_path):
    arguments = "-d", 4, "-n", 1000, "--engine", "sparse", "--max-memory", "5MB"
    result = hyperlife("run", "glider", *arguments, "--json", "-o", tmp_path / "out.txt")
    reached = json.loads(result.stdout)["generation"]
    assert_refused(result, f"generation {reached}.", "memory limit", status=3)
    assert load(tmp_path / "out.txt").generation == reached > 3


def test_a_failed_write_does_not_hide_why_the_run_stopped(tmp_path):
    arguments = "-d", 40, "-n", 1000, "--max-memory", "20MB", "--json", "-o", tmp_path / "out.txt"
    result = hyperlife("run", "glider", *arguments)
    stopped, unwritten = result.stderr.splitlines()
    assert ("memory limit" in stopped, "hyperlife" in unwritten) == (True, True)
    assert (result.returncode, json.loads(result.stdout)["engine"]) == (3, "symmetric")


@posix
def test_writing_to_redirected_output_keeps_what_is_there(tmp_path):
    log = tmp_path / "log"
    log.write_text("old\n")
    with log.open("a") as output:
        command = [*COMMAND, "run", "###", "--count", "--to", "rle", "-o", "/dev/stdout"]
        subprocess.run(command, stdout=output, check=True)
    assert re.fullmatch(r"(?s)old\nTotal active: 3\n.*o\$o\$o!\n", log.read_text())


@posix
def test_ctrl_c_reports_the_generation_and_still_writes(tmp_path):
    arguments = ["run", "glider", "--size", "9x9", "--edges", "wrap", "--engine", "sparse"]
    arguments += ["-n", "1e15", "--each", "--count", "-o", tmp_path / "out.txt"]
    run = subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    for _ in range(5):
        run.stdout.readline()
    run.send_signal(signal.SIGINT)
    _, errors = run.communicate(timeout=60)
    saved = load(tmp_path / "out.txt")
    assert run.returncode == 130
    assert errors.decode() == f"Interrupted at generation {saved.generation}.\n"
    unbroken = Universe("glider", size=(9, 9), edges="wrap")
    unbroken.step(saved.generation)
    assert saved.pattern == unbroken.pattern


@posix
@pytest.mark.parametrize("output", [[], ["-o", "out.txt"]])
def test_a_closed_pipe_is_no_traceback_and_loses_no_file(output, tmp_path):
    command = [*COMMAND, "run", "glider", "-d", "4", "-n", "9", "--each", *output]
    run = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=tmp_path)
    run.stdout.readline()
    run.stdout.close()
    assert (run.stderr.read(), run.wait()) == (b"", 0)
    assert not output or load(tmp_path / "out.txt").population == 5160


@posix
def test_a_long_run_shows_progress_on_a_terminal():
    screen, terminal = os.openpty()
    command = [*COMMAND, "run", "acorn", "-n", "1e9", "--engine", "sparse", "--count"]
    env = {**os.environ, "TERM": "xterm"}
    run = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal, env=env)
    os.close(terminal)
    shown, deadline = b"", time.monotonic() + 60
    try:
        while b"of 1,000,000,000" not in shown and time.monotonic() < deadline:
            shown += os.read(screen, 4096)
    finally:
        run.kill()
        run.wait()
        os.close(screen)
    assert re.search(rb"Generation [\d,]+ of 1,000,000,000", shown)


def test_help_lists_every_command():
    listed = re.findall(r"(?m)^  ([a-z]+)  ", hyperlife("--help").stdout)
    assert {"run", "patterns", "formula", "check", "view", "census", "serve"} <= set(listed)


def test_each_prints_only_the_generations_of_a_strip(tmp_path):
    options = ("--each", "--every", "400", "--count", "--times", "-o", tmp_path / "strip.png")
    rows = hyperlife("run", "glider", "-n", "1000", *options).stdout.splitlines()[1:]
    assert [row.split()[0] for row in rows] == ["0", "400", "800", "1000"]
