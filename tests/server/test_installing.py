"""The service as users install it. Dependencies are borrowed from the tests' own environment, to stay quick."""

import json
import os
import re
import shlex
import shutil
import site
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from tests.support.processes import require
from tests.support.redis_server import RedisServer
from tests.support.service import Api, Service, Worker, environment
from tests.support.waiting import wait_until

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text()
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
IMAGE_PYTHON = re.match(r"FROM python:([\d.]+)", DOCKERFILE)[1]


def run(*argv, **options):
    done = subprocess.run(argv, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """What the Dockerfile's COPY lines bring."""
    folder = tmp_path / "source"
    folder.mkdir()
    allowed = (ROOT / ".dockerignore").read_text().split()
    for line in re.findall(r"^COPY (.*) \S+$", DOCKERFILE, re.MULTILINE):
        for name in line.split():
            assert f"!{name}" in allowed
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture
def bin(tmp_path):
    """A new environment's programs. The checkout is not on its path, since borrowed .pth files are not read."""
    venv.create(tmp_path / "env", symlinks=True)
    [packages] = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    return tmp_path / "env/bin"


def pip(bin, *args, **options):
    run(bin / "python", "-m", "pip", *args, "--no-deps", **options)


def files_in(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in paths if "__pycache__" not in path.parts and not path.name.startswith(".")}


def assert_serves_from_its_own_copy(bin, source):
    [installed] = bin.parent.glob("lib/*/site-packages/rummy")
    assert files_in(installed) == files_in(source / "service/rummy")
    shutil.rmtree(source)
    assert run(bin / "python", "-c", "import rummy; print(rummy.__file__)", cwd="/").startswith(str(bin.parent))
    with Service(program=[bin / "rummy"]) as service:
        assert service.answers("/openapi.json")


def test_the_service_runs_when_installed_from_a_wheel(source, bin, tmp_path):
    pip(bin, "wheel", source, "--wheel-dir", tmp_path)
    pip(bin, "install", "--ignore-installed", *tmp_path.glob("*.whl"))
    assert_serves_from_its_own_copy(bin, source)


def test_the_service_runs_when_installed_from_a_git_url(source, bin):
    require("git")
    shutil.copy(ROOT / ".gitignore", source)
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=no"]
    for args in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        run(*git, *args)
    pip(bin, "install", "--ignore-installed", f"git+{source.as_uri()}")
    assert_serves_from_its_own_copy(bin, source)


def test_the_install_service_and_health_commands_of_the_containers_work(source, bin):
    install = shlex.split(re.search(r"^RUN pip (.*)$", DOCKERFILE, re.MULTILINE)[1])
    pip(bin, *install, "--ignore-installed", cwd=source)
    _, *redis_args, _ = COMPOSE["redis"]["command"]
    api_program, api_command = COMPOSE["api"]["command"]
    [worker_program] = COMPOSE["worker"]["command"]
    health_program, *health_args = json.loads(re.search(r"^HEALTHCHECK .*\n +CMD (.*)$", DOCKERFILE, re.MULTILINE)[1])
    assert api_command == "api"
    with (
        RedisServer(*redis_args, "password", tcp=True, password="password") as server,
        Worker(server.url, program=[bin / worker_program]),
        Api(server.url, program=[bin / api_program], sandbox=False, env={"RUMMY_ACCEPT_DATA_LOSS": ""}) as api,
    ):
        wait_until(lambda: api.answers("/readyz"))
        assert "Warning" not in api.output
        health = [bin / health_program, *health_args]
        assert subprocess.run(health, env=api.env).returncode == 0
        api.stop()
        assert subprocess.run(health, env=api.env, capture_output=True).returncode == 1


def test_the_containers_have_no_default_secret_no_root_and_no_published_redis():
    text = (ROOT / "docker-compose.yml").read_text()
    assert set(re.findall(r"\$\{\w+(?:SECRET|KEY|PASSWORD)(..)", text)) == {":?"}
    assert "ports" not in COMPOSE["redis"]
    assert int(re.findall(r"^USER (\d+)$", DOCKERFILE, re.MULTILINE)[-1]) > 0


def test_the_containers_share_a_sqlite_archive_on_a_volume():
    for service in (COMPOSE["api"], COMPOSE["worker"]):
        [(_, folder)] = [volume.split(":") for volume in service["volumes"]]
        assert service["environment"]["RUMMY_ARCHIVE_URL"].startswith(f"${{RUMMY_ARCHIVE_URL:-sqlite:///{folder}/")
        assert f"install -d -o rummy -m 700 {folder}\n" in DOCKERFILE


@pytest.mark.parametrize("version", [(3, 10, 9), (3, 15, 0)])
def test_make_says_so_when_python_is_too_old_or_too_new(tmp_path, version):
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\nexec {sys.executable} -c "import sys; sys.version_info = {version}; $2"\n')
    python.chmod(0o755)
    done = subprocess.run(["make", "run", f"PYTHON={python}", f"VENV={tmp_path}/env"], cwd=ROOT, capture_output=True)
    assert done.returncode != 0
    assert done.stderr.startswith(f"Rummy Referee needs Python 3.11 to {IMAGE_PYTHON}.".encode())


def test_a_redis_that_is_too_old_is_passed_over_and_two_first_starts_share_one_install(tmp_path):
    old = tmp_path / "redis-server"
    old.write_text("#!/bin/sh\necho Redis server v=6.2.14 sha=00000000:0\n")
    old.chmod(0o755)
    env = environment({"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", "XDG_CACHE_HOME": tmp_path / "cache"})
    env |= {"HOME": str(tmp_path)}
    find = [sys.executable, "-c", "from rummy.server.private_redis import find_redis_server as find; print(find())"]
    with ThreadPoolExecutor() as pool:
        done = list(pool.map(lambda _: subprocess.run(find, env=env, capture_output=True, text=True), range(2)))
    for each in done:
        assert each.returncode == 0, each.stderr
    assert "".join(each.stderr for each in done).count("Installing redis-server") == 1
    [found] = {each.stdout.strip() for each in done}
    assert int(re.search(r"v=(\d+)", run(found, "--version"))[1]) >= 7
