"""The package works from outside the checkout."""

import os
import subprocess
import sys

import pytest
from support import ROOT, missing, program


def pip(*arguments):
    command = [sys.executable, "-m", "pip", *map(str, arguments), "--quiet", "--no-deps"]
    subprocess.run(command, check=True)


def wheel(folder):
    pip("wheel", ROOT, "--wheel-dir", folder)
    return next(folder.glob("*.whl"))


def git_url(folder):
    program("git")
    if not (ROOT / ".git").exists():
        missing("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("origin", [wheel, git_url])
def test_an_installed_copy_runs_the_main_job(origin, tmp_path):
    site = tmp_path / "site"
    pip("install", origin(tmp_path), "--target", site)
    assert (site / "hyperlife" / "py.typed").exists()
    assert list((site / "hyperlife").rglob("index.html"))

    def output(*command):
        env = {**os.environ, "PYTHONPATH": str(site)}
        return subprocess.check_output(command, env=env, cwd=tmp_path, text=True)

    assert str(site) in output(sys.executable, "-c", "import hyperlife; print(hyperlife.__file__)")
    job = output(site / "bin" / "hyperlife", "run", ".#. ..# ###", "-d", "4", "-n", "10")
    assert job.endswith("Total active: 6328\n")
