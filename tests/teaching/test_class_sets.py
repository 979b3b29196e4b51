"""`assign` gives each student an input, and `mark` checks what they hand in."""

import csv
import os
import re
import shutil
import subprocess
import time
import zipfile

import naive
import psutil
import pytest
from formats_support import gzipped
from student_programs import cells_in
from support import CASES, COMMAND, assert_refused, hyperlife

from hyperlife import HyperlifeError
from hyperlife._cli.group import dispatch
from hyperlife._teaching.assigning import Student
from hyperlife._teaching.marking import Owners
from hyperlife._teaching.roster import read_roster

NAMES = ["Ada Lovelace", "Emmy Noether", "Paul Erdős", "Alan Turing"]


def sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def assign(folder, names, *flags, seed="autumn", output="class"):
    flags = ("-d", 3, "-n", 2, "--seed", seed, "-o", output, *flags)
    return hyperlife("assign", "-", *flags, stdin="\n".join(names), cwd=folder)


def inputs(folder):
    return {path.name: path.read_text() for path in (folder / "inputs").iterdir()}


def solved(folder, row):
    rows = (folder / "inputs" / row["file"].lstrip("'")).read_text().split()
    return naive.step(cells_in(rows, 3), generations=2)


def test_every_answer_is_right_and_nobody_else_s(tmp_path):
    names = [f"s{number:03}" for number in range(60)]
    assert assign(tmp_path, names).returncode == 0
    key = sheet(tmp_path / "class" / "key.csv")
    assert [row["name"] for row in key] == names
    assert len({row["answer"] for row in key}) == 60
    assert all(int(row["answer"]) == len(solved(tmp_path / "class", row)) for row in key)


def test_a_name_added_later_changes_no_other_input(tmp_path):
    names = [f"s{number}" for number in range(24)]
    tight = ("--size", "6x6")
    assign(tmp_path, names[6:], *tight)
    before = inputs(tmp_path / "class")
    assign(tmp_path, names[6:] + names[:6], *tight, output="afresh")
    assert before.items() < inputs(tmp_path / "afresh").items()

    (tmp_path / "class" / "inputs" / "s20.txt").unlink()
    assert "Wrote 7 inputs" in assign(tmp_path, names, *tight).stdout
    assert before.items() < inputs(tmp_path / "class").items()
    assert len({row["answer"] for row in sheet(tmp_path / "class" / "key.csv")}) == 24
    assert_refused(assign(tmp_path, names, *tight, seed="spring"), "another seed")


def test_an_input_never_changes_or_leaves_the_key(tmp_path):
    names, tight = [f"s{number}" for number in range(24)], ("--size", "6x6")
    key = tmp_path / "class" / "key.csv"
    assign(tmp_path, names[:18], *tight)
    assert "Wrote 6 inputs in" in assign(tmp_path, names[18:], *tight).stdout
    handed_out, answers = inputs(tmp_path / "class"), sheet(key)
    assert [row["name"] for row in answers] == names
    assert "Wrote 0 inputs" in assign(tmp_path, names[::-1], *tight).stdout
    assert (inputs(tmp_path / "class"), sheet(key)) == (handed_out, answers)

    key.write_text("\n".join(key.read_text().split("\n")[:3]))
    assert "Wrote 0 inputs" in assign(tmp_path, names[::-1], *tight).stdout
    assert inputs(tmp_path / "class") == handed_out
    assert sorted(sheet(key), key=str) == sorted(answers, key=str)


def test_a_class_may_run_on_a_line(tmp_path):
    assert assign(tmp_path, ["ada"], "-d", 1, "--rule", "Rule 30").returncode == 0
    row = inputs(tmp_path / "class")["ada.txt"].strip()
    for _ in range(2):
        live = [mark == "#" for mark in f"..{row}.."]
        row = "".join(".#"[a ^ (b | c)] for a, b, c in zip(live, live[1:], live[2:], strict=False))
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "ada.txt").write_text(f"After 2 cycles\n{row}")
    assert hyperlife("mark", "class", "in", cwd=tmp_path).stdout.startswith("1 correct")


def test_too_small_an_input_for_the_class_is_refused_before_anything_is_written(tmp_path):
    assert_refused(assign(tmp_path, list("abcdefgh"), "--size", "2x2"), "--size")
    assert list(tmp_path.iterdir()) == []


def test_a_name_is_never_a_path_or_a_formula(tmp_path):
    names = ["../up", "a/b", "a\\b", "NUL", "=1+1", "-x", "..", "é" * 150, "bell\x1b\a"]
    assert assign(tmp_path, names).returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["class"]
    files = inputs(tmp_path / "class")
    assert len(files) == len(names)
    assert {"_._up.txt", "a_b.txt", "a_b-2.txt", "_NUL.txt"} < set(files)

    (tmp_path / "in").mkdir()
    for row in sheet(tmp_path / "class" / "key.csv"):
        (tmp_path / "in" / row["file"].lstrip("'")).write_text(row["answer"])
    assert hyperlife("mark", "class", "in", cwd=tmp_path).stdout.startswith("9 correct")
    for path in (tmp_path / "marks.csv", tmp_path / "class" / "key.csv"):
        cells = [cell for row in sheet(path) for cell in row.values()]
        assert "'=1+1" in cells
        assert [cell for cell in cells if re.search(r"^[-=+@]|\x1b", cell)] == []


def test_each_student_gets_one_row_whatever_they_hand_in(tmp_path):
    names = ["right", "wrong", "copied", "lone", "absent", "binary", "program", "far", "unsure"]
    names += ["link", "ann", "ann.lee", "Zoë"]
    assign(tmp_path, names)
    folder, handed = tmp_path / "class", tmp_path / "in"
    cells = {row["name"]: solved(folder, row) for row in sheet(folder / "key.csv")}
    handed.mkdir()
    files = {
        "RIGHT.out": f"Cycle 2\n{cells['right']}".encode("utf-16"),
        "right.py": b"",
        "wrong.txt": b"Cycle 1: 3\nCycle 2: 4",
        "copied.txt": f"Cycle 2\n{cells['ann']}".encode(),
        "lone.txt": b"%d" % len(cells["right"]),
        "binary.txt": bytes(range(256)),
        "program.py": f"open('ran', 'w')\n# {len(cells['program'])} cubes".encode(),
        "far.txt": b"Cycle 999999999: 5",
        "unsure.txt": b"Active: %d\nborn: 3" % len(cells["unsure"]),
        "ann.lee.txt.gz": gzipped(b"%d" % len(cells["ann.lee"])),
        "zoe.txt": b"Part 1: %d" % len(cells["Zoë"]),
        "stranger.txt": b"5",
    }
    for name, data in files.items():
        (handed / name).write_bytes(data)
    (handed / "link.d").mkdir()

    result = hyperlife("mark", "class", "in", "-o", "marks.csv", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "stranger.txt matches no name.\n")
    rows = sheet(tmp_path / "marks.csv")
    assert [(row["name"], row["verdict"], row["cycle"], row["answer_of"]) for row in rows] == [
        ("right", "correct", "", ""),
        ("wrong", "wrong", "1", ""),
        ("copied", "wrong", "2", "ann"),
        ("lone", "wrong", "2", "right"),
        ("absent", "missing", "", ""),
        ("binary", "unreadable", "", ""),
        ("program", "unreadable", "", ""),
        ("far", "unreadable", "", ""),
        ("unsure", "unreadable", "", ""),
        ("link", "unreadable", "", ""),
        ("ann", "missing", "", ""),
        ("ann.lee", "correct", "", ""),
        ("Zoë", "correct", "", ""),
    ]
    assert "Unreadable on line 2" in rows[8]["message"]
    assert sorted(os.listdir(tmp_path)) == ["class", "in", "marks.csv"]
    result = hyperlife("mark", "class", "in", "--no-strict", cwd=tmp_path)
    assert sheet(tmp_path / "marks.csv")[8]["verdict"] == "correct"
    assert "Of the correct, 1 had lines" in result.stdout
    assert_refused(hyperlife("mark", "in", "in", cwd=tmp_path), "key.csv")


CLASS = [
    Student("Ina Vale", 1, "Ina Vale", ("ivale", "501")),
    Student("ann", 2, "ann", ("10",)),
    Student("ann.lee", 3, "ann.lee"),
    Student("Berg, Jo Marie", 4, "Berg, Jo Marie", ("777",)),
    Student("Li Wei", 5, "Li Wei", ("601",)),
    Student("Wei Li", 6, "Wei Li", ("602",)),
    Student("s1", 7, "s1"),
    Student("s12", 8, "s12"),
]


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("valeina_LATE_501_9001_out.txt", ["Ina Vale"]),
        ("Ina Vale_4101_assignsubmission_file/out.txt", ["Ina Vale"]),
        ("Life_ivale_attempt_2026-10-02-11-12-13_out.txt", ["Ina Vale"]),
        ("week-3/life-IVALE/results/out.txt", ["Ina Vale"]),
        ("501.txt", ["Ina Vale"]),
        ("ann.lee_503_out.txt", ["ann.lee"]),
        ("ann_out.txt", ["ann"]),
        ("Jo Marie Berg_4102_assignsubmission_file_out.txt", ["Berg, Jo Marie"]),
        ("bergjomarie_777_9002_out.txt", ["Berg, Jo Marie"]),
        ("Li Wei.txt", ["Li Wei"]),
        ("liwei_602_9003_out.txt", ["Wei Li"]),
        ("liwei_out.txt", ["Li Wei", "Wei Li"]),
        ("s1_2.txt", ["s1"]),
        ("ann_501_out.txt", ["Ina Vale", "ann"]),
        ("Ina Vale_4101_assignsubmission_file/ann.txt", ["Ina Vale", "ann"]),
        ("joanna_5011.txt", []),
    ],
)
def test_a_file_is_the_student_s_whom_its_path_mentions(path, names):
    assert [CLASS[at].name for at in sorted(Owners(CLASS).of(path))] == names


def test_a_platform_s_zip_is_marked_as_it_comes(tmp_path):
    roster = ["Last Name,First Name,Username,Student ID"]
    roster += ["Vale,Ina,ivale,501", "Marsh,Zoë,zm,502", "Holt,Ian,iholt,503", "Lee,Ann,al,504"]
    assign(tmp_path, roster)
    ina, zoe, ian, _ = (row["answer"] for row in sheet(tmp_path / "class" / "key.csv"))
    receipt = (
        "Name: Ina Vale (ivale)\nAssignment: Life\nDate Submitted: Friday, October 2, 2026 "
        "11:12:13 AM EDT\nCurrent Grade: 0\n\nFiles:\n\tOriginal filename: out.txt\n"
    )
    files = {
        "Life_ivale_attempt_2026-10-02-11-12-13_out.txt": ina,
        "Life_ivale_attempt_2026-10-02-11-12-13.txt": receipt,
        "Zoë Marsh_4101_assignsubmission_file/out.txt": zoe,
        "__MACOSX/._out.txt": "",
        "holtian_LATE_503_9001_out.txt": ian + "0",
        "leeann_501_9002_out.txt": "5",
    }
    with zipfile.ZipFile(tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    with zipfile.ZipFile(tmp_path / "all.zip") as archive:
        archive.extractall(tmp_path / "all")
    for handed_in in ("all.zip", "all"):
        result = hyperlife("mark", "class", handed_in, cwd=tmp_path)
        assert result.stderr.startswith("leeann_501_9002_out.txt may be from Ina Vale or Ann Lee")
        verdicts = [row["verdict"] for row in sheet(tmp_path / "marks.csv")]
        assert verdicts == ["correct", "correct", "wrong", "missing"]
    assert_refused(hyperlife("mark", "class", "all.zip", "-o", "all.zip", cwd=tmp_path), "an input")
    assert_refused(hyperlife("mark", "class", "marks.csv", "-o", "m", cwd=tmp_path), "zip")


def test_the_marks_replace_nothing_but_earlier_marks(tmp_path, monkeypatch, capsys):
    assign(tmp_path, ["ada"])
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    for name in ("ada.csv", "stranger.csv"):
        (tmp_path / "in" / name).write_text("5")
    for path in ("in/ada.csv", "in/stranger.csv", "class/key.csv", "class/inputs/ada.txt"):
        before = (tmp_path / path).read_text()
        assert dispatch(["mark", "class", "in", "-o", path]) == 2
        assert "is an input" in capsys.readouterr().err
        assert (tmp_path / path).read_text() == before
    for _ in range(2):
        assert dispatch(["mark", "class", "in", "-o", "in/marks.csv"]) == 0
        assert capsys.readouterr().err == "stranger.csv matches no name.\n"


def test_a_copy_of_the_input_costs_no_mark_and_a_stroke_is_an_accent(tmp_path):
    assign(tmp_path, ["Łukasz Søren"])
    (row,) = sheet(tmp_path / "class" / "key.csv")
    shutil.copytree(tmp_path / "class" / "inputs", tmp_path / "in")
    (tmp_path / "in" / "lukasz_soren.out").write_text(row["answer"])
    result = hyperlife("mark", "class", "in", cwd=tmp_path)
    assert result.stdout == "1 correct, 0 wrong, 0 unreadable, 0 missing.\n"


def test_a_large_class_keeps_its_order(tmp_path):
    assign(tmp_path, [f"s{number}" for number in range(110)])
    key = sheet(tmp_path / "class" / "key.csv")
    (tmp_path / "in").mkdir()
    for number, row in enumerate(key):
        (tmp_path / "in" / row["file"]).write_text(row["answer"] + "0" * (number % 7 == 0))
    assert hyperlife("mark", "class", "in", cwd=tmp_path).stderr == ""
    assert [(row["name"], row["verdict"]) for row in sheet(tmp_path / "marks.csv")] == [
        (f"s{number}", "correct" if number % 7 else "wrong") for number in range(110)
    ]


def test_a_killed_mark_leaves_no_workers(tmp_path):
    assign(tmp_path, [f"s{number}" for number in range(100)])
    (tmp_path / "in").mkdir()
    for number in range(100):
        (tmp_path / "in" / f"s{number}.txt").write_text("born: 1\n" * 20_000)
    two_cores = "import sys; from hyperlife._teaching import marking as m; "
    two_cores += "m.thread_count = lambda _: 2; from hyperlife._cli import main; sys.exit(main())"
    with subprocess.Popen(
        [COMMAND[0], "-c", two_cores, "mark", "class", "in"], cwd=tmp_path
    ) as run:
        while len(workers := psutil.Process(run.pid).children()) < 2:
            assert run.poll() is None
            time.sleep(0.05)
        run.kill()
    deadline = time.monotonic() + 120
    while any(map(is_running, workers)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_class_of_version_1_is_marked_and_drawn_the_same(tmp_path):
    shutil.copytree(CASES / "class-version-1", tmp_path / "old")
    assign(tmp_path, NAMES[:2])
    assert inputs(tmp_path / "class") == inputs(tmp_path / "old")

    key = tmp_path / "old" / "key.csv"
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "ada_lovelace.txt").write_text(str(len(solved(key.parent, sheet(key)[0]))))
    for text in (key.read_text(), key.read_text().replace(",", ";").replace("\n", ";\r\n")):
        key.write_text(text)
        result = hyperlife("mark", "old", "in", cwd=tmp_path)
        assert result.stdout == "1 correct, 0 wrong, 0 unreadable, 1 missing.\n"
    key.write_text(text.replace("Ada Lovelace.txt", "../key.txt"))
    assert_refused(hyperlife("mark", "old", "in", cwd=tmp_path), "line 2", "../key.txt")
    key.write_text(text.replace(";1;", ";2;"))
    assert_refused(hyperlife("mark", "old", "in", cwd=tmp_path), "newer")


def table(header, row):
    return "\n".join([header, *(row.format(*name.split(), n=n) for n, name in enumerate(NAMES))])


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(NAMES),
        "# Group A\n\n  " + " \n\n".join(NAMES),
        table("Name", '"{} {}"'),
        table("", "{} {};;"),
        table("id,Student Name,email", "{n},{} {},s{n}@example.org"),
        table("Autumn term;;\n;;\nSurname;First name;ID", "{1};{0};{n}"),
        table("Students\nID\tName\tSurname", "{n}\t{}\t{}") + "\nTotal\t\t",
        table("Student,Name", "100{n},{} {}"),
        table('"identifier","github_username","github_id","name"', '"{} {}","u{n}","9{n}","Nick"'),
        table("Identifier,Full name,Status", "Participant 41{n},{} {},Submitted"),
        table("Student,ID,SIS Login ID\n    Points Possible,,", "{} {},50{n},u{n}")
        + '\n"Student, Test",599,abc',
        table("Last Name,First Name,Email Address,Life\nDate,,,2 Oct\nPoints,,,100", "{1},{0},,"),
        table("sep=;\nUsername;Full name", "u{n};{} {}"),
    ],
)
def test_a_roster_is_read_as_people_save_it(text):
    assert list(read_roster(text, "roster").ids) == NAMES


def test_a_name_may_hold_a_comma_and_any_column_may_be_chosen():
    assert list(read_roster("Noether, Emmy\nTuring, Alan", "roster").ids)[1] == "Turing, Alan"
    assert list(read_roster('Name,ID\n"Turing, Alan",7', "roster").ids) == ["Turing, Alan"]
    assert list(read_roster("Name,Matrikel\nAda,7", "roster", "matrikel").ids) == ["7"]
    assert list(read_roster("7,Ada\n8,Alan", "roster", "2").ids) == ["Ada", "Alan"]
    assert list(read_roster("Nr,Nom\n7,Ada\n8,Alan", "roster", "2").ids) == ["Ada", "Alan"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no names"),
        ("Ada\nAlan\nada", "line 3: 'ada' is also on line 1"),
        ("7,Ada\n8,Alan", "--column"),
        ("Vorname;Nachname\nAda;Lovelace", "--column"),
        ("Name,ID\nTuring, Alan,7", "line 2: this row has more values"),
        ("Class 7b\n\nAda\nAlan", "may be a title"),
    ],
)
def test_a_doubtful_roster_is_refused(text, words):
    with pytest.raises(HyperlifeError, match=re.escape(words)):
        read_roster(text, "roster")


def test_a_soup_depends_only_on_its_seed():
    first, other = (hyperlife("soup", "--size", "9x4", "--seed", seed).stdout for seed in "ab")
    assert re.fullmatch(r"([.#]{9}\n){4}", first)
    assert first != other
    assert hyperlife("soup", "--size", "9x4", "--seed", "a").stdout == first
    assert_refused(hyperlife("soup", "--size", "4xinf"), "8x8")
