import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from rummy.rules.games import VARIANTS
from tests.support.http_game import ok
from tests.support.service import KEY, RUMMY, Api, run_rummy
from tests.support.waiting import free_port


def only_line(done):
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    [line] = done.stderr.splitlines()
    return line


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_demo_tells_every_event_then_the_scores_then_a_link_that_shows_all_hands(service, variant):
    done = service.command("demo", "--variant", variant.upper().replace("_", "-"), "--delay-ms", 0)
    assert done.returncode == 0, done.stderr
    link = re.fullmatch(rf"{service.url}/replay#game=(\w+)&token=(\S+)", done.stdout.splitlines()[-1])
    assert service.key not in done.stdout
    with service.client(link[2]) as client:
        ended = ok(client.get(f"/v1/games/{link[1]}"))
        dealt = ok(client.get(f"/v1/games/{link[1]}", params={"at": 5}))
    assert (ended["variant"], ended["status"]) == (variant, "finished")
    assert all(player["hand"] for player in dealt["players"])

    story, sheet = done.stdout.split("Score sheet")
    assert re.findall(r"^ *(\d+)  ", story, re.MULTILINE) == [str(seq + 1) for seq in range(ended["version"])]
    assert re.search(" +".join(str(player["total"]) for player in ended["players"]) + "\nWon by", sheet)


def test_moves_are_shown_while_the_game_is_still_being_played(service):
    argv = [*RUMMY, "demo", "--url", f"127.0.0.1:{service.port}/", "--key", f" {service.key}\n", "--delay-ms", "10000"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as demo:
        heading, first = demo.stdout.readline(), demo.stdout.readline()
        demo.terminate()
    assert first.split()[0] == "1"
    with service.client() as client:
        assert ok(client.get(f"/v1/games/{heading.split()[1].rstrip(',')}"))["status"] == "playing"


def test_with_no_service_the_demo_says_how_to_start_one(tmp_path):
    assert "rummy serve" in only_line(run_rummy("demo", cwd=tmp_path))
    line = only_line(run_rummy("demo", "--key", KEY, env={"RUMMY_PORT": (port := free_port())}, cwd=tmp_path))
    assert f"No service answers at http://127.0.0.1:{port}" in line


def test_with_no_worker_the_demo_says_so_and_starts_no_game(redis_server):
    with Api(redis_server.url) as api, api.client() as client:
        assert "No worker is running" in only_line(api.command("demo"))
        assert ok(client.get("/v1/games"))["games"] == []


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(("--key", "wrong"), "401"), (("--key", "clé\nx"), "Copy it again"), (("--url", "ftp://"), "not an address")],
)
def test_a_bad_key_or_address_is_named_in_one_line(service, flags, cause):
    assert cause in only_line(service.command("demo", *flags))


def test_another_kind_of_server_is_not_taken_for_the_service():
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as other:
        threading.Thread(target=other.handle_request, daemon=True).start()
        done = run_rummy("demo", "--url", f"http://127.0.0.1:{other.server_port}", "--key", KEY)
    assert "is not Rummy Referee" in only_line(done)
