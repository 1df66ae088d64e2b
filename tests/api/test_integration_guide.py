"""The programs in docs/integrate.md, run as they stand there."""

import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.apps import api_keys
from tests.support.http_game import ok
from tests.support.processes import require
from tests.support.service import environment

GUIDE = (Path(__file__).parents[2] / "docs/integrate.md").read_text(encoding="utf-8")


def block(language):
    (text,) = re.findall(rf"^```{language}\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL)
    return text


def run(command, file, language, url, key):
    file.write_text(block(language))
    env = environment({"RUMMY_URL": url, "RUMMY_API_KEY": key, "no_proxy": "127.0.0.1"})
    return subprocess.run([*command, file], env=env, capture_output=True, text=True, timeout=120)


def run_python(folder, url, key):
    return run([sys.executable, "-S"], folder / "play.py", "python", url, key)


@contextmanager
def losing_replies(client, count):
    """The address of a relay that passes every request on, and loses the replies to the first POSTs."""
    lost = []

    class Relay(BaseHTTPRequestHandler):
        def relay(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = client.request(self.command, self.path, content=sent, headers=dict(self.headers))
            key = self.headers["Idempotency-Key"]
            if self.command == "POST" and key not in lost and len(lost) < count:
                lost.append(key)
                return
            self.send_response(reply.status_code)
            self.end_headers()
            self.wfile.write(reply.content)

        do_GET = do_POST = relay

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", lost
        server.shutdown()


def test_the_python_program_plays_one_game_to_its_end_though_replies_are_lost(service, tmp_path):
    key = api_keys(service).create("guide-python", "operator")
    with service.client(key) as client, losing_replies(client, 4) as (url, lost):
        ran = run_python(tmp_path, url, key)
        assert ran.returncode == 0, ran.stderr
        (game,) = ok(client.get("/v1/games"))["games"]
    assert lost and game["status"] == "finished"
    assert ran.stdout == f"Game {game['id']} was won by {game['players'][game['winners'][0]]['id']}.\n"


def test_the_python_program_says_what_is_wrong_with_a_key(service, tmp_path):
    ran = run_python(tmp_path, service.url, "mistyped")
    assert ran.returncode == 1 and ran.stderr.startswith("This key or token is unknown")


@pytest.mark.slow
def test_the_javascript_program_prints_what_the_guide_says(service, tmp_path):
    require("node")
    ran = run(["node"], tmp_path / "stage.mjs", "js", service.url, service.key)
    assert (ran.returncode, ran.stderr, ran.stdout) == (0, "", block("text"))
