"""The README's first steps, in a fresh copy of the checkout, on a machine that has no compiler."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from rummy.server import conda_forge
from tests.support.processes import require
from tests.support.service import Server

ROOT = Path(__file__).parents[2]
OWN_PYTHON = "{}.{}".format(*sys.version_info)
IMAGE_PYTHON = re.match(r"FROM python:([\d.]+)", (ROOT / "Dockerfile").read_text())[1]
SUPPORTED = re.findall(r"python(3\.\d+)", (ROOT / "Makefile").read_text())
# All that is on the PATH, apart from Python.
PROGRAMS = ("sh", "bash", "make", "touch", "cat", "curl")


@pytest.fixture
def clone(tmp_path):
    require("git")
    listed = subprocess.run(["git", "ls-files", "-zco", "--exclude-standard"], cwd=ROOT, capture_output=True, text=True)
    for name in listed.stdout.split("\0"):
        if (ROOT / name).is_file():
            (tmp_path / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, tmp_path / "clone" / name)
    return tmp_path / "clone"


@pytest.fixture
def path(tmp_path):
    """A folder to serve as the whole PATH, with the tests' own Python in it."""
    (tmp_path / "bin").mkdir()
    for program in PROGRAMS:
        require(program)
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    for name in ("python3", f"python{OWN_PYTHON}"):
        (tmp_path / "bin" / name).symlink_to(Path(sys.executable).resolve())
    return tmp_path / "bin"


@pytest.mark.parametrize("newest", sorted({OWN_PYTHON, IMAGE_PYTHON}))
def test_make_run_takes_the_newest_python_and_the_readmes_game_is_played_and_verified(clone, path, newest):
    if newest != OWN_PYTHON:
        (path / f"python{newest}").symlink_to(conda_forge.install(f"python{newest}", f"{newest}.*", package="python"))
    unset = dict.fromkeys(["RUMMY_API_KEY", "RUMMY_SECRET", "RUMMY_RATE_LIMIT", "RUMMY_ACCEPT_DATA_LOSS"], "")
    # MAKEFLAGS would pass on the ARGS of the `make` that runs these tests.
    env = unset | {"PATH": path, "PIP_ONLY_BINARY": ":all:", "MAKEFLAGS": "", "ARGS": ""}
    with Server([path / "make", "-C", clone, "run"], env, sandbox=False) as service:
        assert (clone / f".venv/lib/python{newest}").is_dir()
        script = re.search(r"<!-- walk-through -->\n```sh\n(.*?)```", (clone / "README.md").read_text(), re.DOTALL)[1]
        key = (clone / "rummy-data/api-key").read_text().strip()
        env = {"PATH": f"{clone}/.venv/bin:{path}", "URL": service.url, "KEY": key}
        bash = [path / "bash", "-euo", "pipefail", "-c", script]
        played = subprocess.run(bash, env=env, cwd=clone, capture_output=True, text=True)
        assert played.returncode == 0, played.stdout + played.stderr
        assert "sound" in played.stdout.splitlines()[-1].lower()


@pytest.mark.parametrize("version", sorted(set(SUPPORTED) - {OWN_PYTHON, IMAGE_PYTHON}))
def test_every_required_package_has_a_wheel_for_each_other_python(tmp_path, version):
    required = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    options = ["--only-binary", ":all:", "--python-version", version, "--constraint", ROOT / "constraints.txt"]
    pip = [sys.executable, "-m", "pip", "download", "--dest", tmp_path, *options, *required]
    done = subprocess.run(pip, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
