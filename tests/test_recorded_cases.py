"""Small files, a command line for each, and the right outcome.

A case has `file_name` and `text`, `args`, and perhaps `extra_files` and `env`. `expect` has the
exit status, or a list of those allowed, and any values of the JSON that is printed. `may_refuse`
also allows a refusal.
"""

import json

import pytest
from support import cases, hyperlife, program

from hyperlife._cli.group import dispatch

FILES = ("misreads.json", "notations.json")


def outcome(case, capsys):
    if "env" in case:
        result = hyperlife(*case["args"], env=case["env"])
        return result.returncode, result.stdout, result.stderr
    return dispatch(case["args"]), *capsys.readouterr()


@pytest.mark.parametrize(
    "case", [case for name in FILES for case in cases(name)], ids=lambda case: case["name"]
)
def test_a_recorded_case_has_its_outcome(case, tmp_path, monkeypatch, capsys):
    if "Golly's own" in case.get("note", ""):
        program("bgolly")
    monkeypatch.chdir(tmp_path)
    for name, text in {case["file_name"]: case["text"], **case.get("extra_files", {})}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    status, printed, errors = outcome(case, capsys)
    if status == 2:
        assert (printed + errors).strip()
        assert "Traceback" not in errors
        if case.get("may_refuse"):
            return
    expected = dict(case["expect"])
    allowed = expected.pop("exit")
    assert status in (allowed if isinstance(allowed, list) else [allowed]), printed + errors
    assert {key: json.loads(printed)[key] for key in expected} == expected
