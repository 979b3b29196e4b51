"""`assign` gives each student an input, and `mark` checks what they hand in."""

import csv
import os
import re
import shutil

import naive
import pytest
from formats_support import gzipped
from student_programs import cells_in
from support import CASES, assert_refused, hyperlife

from hyperlife import HyperlifeError
from hyperlife._teaching.classes.roster import read_roster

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
        ("unsure", "correct", "", ""),
        ("link", "unreadable", "", ""),
        ("ann", "missing", "", ""),
        ("ann.lee", "correct", "", ""),
        ("Zoë", "correct", "", ""),
    ]
    assert "passed over line 2" in rows[8]["message"]
    assert "Of the correct, 1 had lines" in result.stdout
    assert sorted(os.listdir(tmp_path)) == ["class", "in", "marks.csv"]
    hyperlife("mark", "class", "in", "--strict", cwd=tmp_path)
    assert sheet(tmp_path / "marks.csv")[8]["verdict"] == "unreadable"
    assert_refused(hyperlife("mark", "class", "in", "-o", "class/key.csv", cwd=tmp_path), "key")
    assert_refused(hyperlife("mark", "in", "in", cwd=tmp_path), "key.csv")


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
        table("sep=;\nUsername;Full name", "u{n};{} {}"),
    ],
)
def test_a_roster_is_read_as_people_save_it(text):
    assert read_roster(text, "roster").names == NAMES


def test_a_name_may_hold_a_comma_and_any_column_may_be_chosen():
    assert read_roster("Noether, Emmy\nTuring, Alan", "roster").names[1] == "Turing, Alan"
    assert read_roster('Name,ID\n"Turing, Alan",7', "roster").names == ["Turing, Alan"]
    assert read_roster("Name,Matrikel\nAda,7", "roster", "matrikel").names == ["7"]
    assert read_roster("7,Ada\n8,Alan", "roster", "2").names == ["Ada", "Alan"]
    assert read_roster("Nr,Nom\n7,Ada\n8,Alan", "roster", "2").names == ["Ada", "Alan"]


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
