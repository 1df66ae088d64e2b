"""The Redis that `rummy serve` runs: other versions of it, odd file systems and a full disk."""

import errno
import os
import socket
import subprocess
from contextlib import contextmanager

import pytest
from redis import RedisError

from rummy.server import conda_forge
from rummy.server.data_dir import DataDir, Owner
from rummy.server.private_redis import client_for, private_redis
from rummy.settings import SetupError
from tests.support.http_game import HttpGame
from tests.support.service import Service
from tests.support.waiting import wait_until


@contextmanager
def running(path):
    directory = DataDir(path)
    with directory.claim(Owner(os.getpid(), serving=False)), private_redis(directory) as child:
        yield child, client_for(directory.socket)


def put_on_path(monkeypatch, folder, program):
    folder.mkdir()
    (folder / "redis-server").symlink_to(program)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


def test_files_that_the_server_on_path_cannot_open_are_opened_by_the_downloaded_one(tmp_path, monkeypatch):
    downloaded = conda_forge.install("redis-server", ">=7")
    put_on_path(monkeypatch, tmp_path / "new", downloaded)
    with running(tmp_path / "data") as (_, redis):
        redis.set("kept", "yes")
    put_on_path(monkeypatch, tmp_path / "other", conda_forge.install("valkey-server"))
    with running(tmp_path / "data") as (child, redis):
        assert (child.argv[0], redis.get("kept")) == (str(downloaded), b"yes")

    [base] = (tmp_path / "data").glob("redis/appendonlydir/*.base.rdb")
    base.write_bytes(b"REDIS0999" + base.read_bytes()[9:])
    with pytest.raises(SetupError, match="which another version wrote"), running(tmp_path / "data"):
        pass


def test_it_starts_where_no_socket_can_be_bound(tmp_path, monkeypatch):
    def refuse(self, address):
        raise OSError(errno.EOPNOTSUPP, os.strerror(errno.EOPNOTSUPP))

    monkeypatch.setattr(socket.socket, "bind", refuse)
    monkeypatch.setattr("rummy.server.data_dir.MAX_SOCKET_PATH", 1000)
    with running(tmp_path / "data") as (_, redis):
        assert redis.ping()
        assert DataDir(tmp_path / "data").socket.is_socket()
        assert not DataDir(tmp_path / "data").socket.is_relative_to(tmp_path)


@pytest.fixture
def small_disk(tmp_path):
    as_root = ["sudo", "-n"] * (os.geteuid() != 0)
    try:
        subprocess.run([*as_root, "mount", "-t", "tmpfs", "-o", "size=20m", "tmpfs", tmp_path], check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("This user cannot mount a file system")
    yield tmp_path
    subprocess.run([*as_root, "umount", "--lazy", tmp_path], check=True)


def fill(disk, name, leaving):
    space = os.statvfs(disk)
    (disk / name).write_bytes(bytes(space.f_bavail * space.f_frsize - leaving))


def write_past_the_guard(service):
    """The few writes that are still let through may take minutes to need another block. This is more than is left."""
    with client_for(DataDir(service.data_dir).socket) as redis, pytest.raises(RedisError):
        redis.eval("#!lua flags=allow-oom\nreturn redis.call('SET', KEYS[1], ARGV[1])", 1, "filler", bytes(2_000_000))


def test_a_disk_that_fills_refuses_writes_names_itself_loses_nothing_and_recovers(small_disk):
    with Service(data_dir=small_disk / "data") as service, service.client() as client:
        game = HttpGame(client, "points")
        seat = game.view()["turn"]["seat"]
        drawn = game.move(seat, "draw_stock")
        card = drawn["events"][0]["secret"]["card"]
        new_game = {"variant": "points", "players": [{"id": "asha"}, {"id": "ben"}]}

        fill(small_disk, "most", leaving=1_000_000)
        wait_until(lambda: client.post("/v1/games", json=new_game).status_code == 503)
        assert "disk is nearly full" in client.get("/readyz").json()["detail"]
        assert "disk is nearly full" in service.output
        assert game.view()["head"] == drawn["head"]
        assert "The redis process" not in service.output

        fill(small_disk, "rest", leaving=0)
        write_past_the_guard(service)
        service.wait_for_output("The redis process")
        assert "disk is nearly full" in client.get("/readyz").json()["detail"]

        for name in ("most", "rest"):
            (small_disk / name).unlink()
        wait_until(lambda: service.answers("/readyz"))
        assert game.view()["head"] == drawn["head"]
        assert game.move(seat, "discard", card=card)["version"] == drawn["version"] + 1


def test_the_service_starts_on_a_nearly_full_disk_for_reading_and_plays_on_once_there_is_room(small_disk):
    with Service(data_dir=small_disk / "data") as service, service.client() as client:
        game = HttpGame(client, "points")
        before = game.view()
        service.stop()
        fill(small_disk, "most", leaving=1_000_000)

        service.start()
        assert "disk is nearly full" in service.output
        assert game.view()["head"] == before["head"]
        assert client.post(f"{game.path}/seats/0/token").status_code == 503

        (small_disk / "most").unlink()
        wait_until(lambda: 'rummy_worker_up{queue="tallies"} 1' in client.get("/metrics").text)
        assert game.move(before["turn"]["seat"], "draw_stock")["version"] == before["version"] + 1
        assert "Starting it again" not in service.output
        assert "Traceback" not in service.output
