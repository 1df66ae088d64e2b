import os
import signal
import subprocess
import sys

import pytest

from rummy.server.data_dir import DataDir
from rummy.server.supervisor import Child, Supervisor, end_orphans
from rummy.settings import SetupError
from tests.support.processes import living, require
from tests.support.service import Service
from tests.support.waiting import wait_until

GAME = {"variant": "deals", "players": [{"id": "asha"}, {"id": "ben"}]}


@pytest.fixture(scope="module")
def supervised():
    with Service() as running:
        yield running


@pytest.fixture
def data_dir(tmp_path):
    directory = DataDir(tmp_path)
    directory.run.mkdir()
    return directory


def test_every_child_that_is_killed_comes_back_and_due_work_goes_on(supervised):
    with supervised.client() as client:
        game = client.post("/v1/games", json=GAME).json()
    before = supervised.children()
    assert set(before) == {"api", "redis", "worker-games", "worker-tallies", "worker-webhooks"}
    for pid in before.values():
        os.kill(pid, signal.SIGKILL)

    wait_until(lambda: len(set(supervised.children().values()) - set(before.values())) == len(before))
    assert living(set(before.values())) == set()
    wait_until(lambda: supervised.answers("/readyz"))
    with supervised.client(game["tokens"]["seats"][0]) as client:
        assert client.post(f"/v1/games/{game['id']}/moves", json={"type": "leave"}).status_code == 200
        wait_until(lambda: client.get(f"/v1/games/{game['id']}").json()["status"] == "finished")


def test_after_kill_9_of_the_supervisor_the_next_start_is_clean(supervised):
    with supervised.client() as client:
        game = client.post("/v1/games", json=GAME).json()
    before = set(supervised.children().values())
    supervised.kill()

    supervised.start()
    assert living(before) == set()
    assert supervised.answers(f"/v1/games/{game['id']}")


def test_where_the_system_allows_children_die_with_the_supervisor(supervised):
    groups = set(supervised.children().values())
    supervised.kill()
    if sys.platform != "linux":
        end_orphans(DataDir(supervised.data_dir))
    wait_until(lambda: not living(groups), interval=0.1)


def test_an_orphan_is_ended_with_the_processes_that_it_started(data_dir):
    require("ps")
    orphan = Child("orphan", ["sh", "-c", "sleep 60 & wait"], data_dir, os.environ)
    orphan.start()
    wait_until(lambda: len(living({orphan.process.pid})) == 2)
    end_orphans(data_dir)
    assert orphan.process.wait(60) == -signal.SIGTERM
    wait_until(lambda: not living({orphan.process.pid}))


def test_a_stranger_that_was_given_an_old_pid_is_left_alone(data_dir):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as stranger:
        (data_dir.run / "redis.pid").write_text(f"{stranger.pid}\n")
        end_orphans(data_dir)
    assert stranger.returncode == 0
    assert not (data_dir.run / "redis.pid").exists()


def test_a_child_that_never_gets_going_is_given_up_on(data_dir):
    child = Child("quitter", ["sh", "-c", "echo >> tries; exit 4"], data_dir, os.environ, cwd=data_dir.path)
    child.start()
    with pytest.raises(SetupError, match="The quitter process exited with status 4 as it started"):
        wait_until(Supervisor([child]).restart_exited)
    assert (data_dir.path / "tries").read_text() == "\n" * 3
