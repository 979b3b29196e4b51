"""What many test files share."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
COMMAND = [sys.executable, "-m", "hyperlife"]


def cases(name):
    return json.loads((CASES / name).read_text(encoding="utf-8"))


def hyperlife(*arguments, stdin=None, env=None, cwd=None, timeout=120):
    """Run the command in a process of its own. `env` adds to the environment."""
    env = {"PYTHONIOENCODING": "utf-8", **(env or {})}
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin or "",
        env={**os.environ, **{name: str(value) for name, value in env.items()}},
        cwd=cwd,
        timeout=timeout,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def assert_refused(result, *words, status=2):
    """One line on standard error that holds the words, and the exit status."""
    assert result.returncode == status, result.stderr
    assert len(result.stderr.splitlines()) == 1, result.stderr
    for word in words:
        assert word in result.stderr


def missing(reason):
    """Skip for want of something from outside, but never in CI."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(name):
    """The path of an outside program."""
    return shutil.which(name) or missing(f"{name} is not installed")
