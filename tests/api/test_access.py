"""Every route against every credential, on two processes."""

import secrets

import pytest

from tests.support.apps import api_keys
from tests.support.http_game import HttpGame, bearer, ok
from tests.support.receiver import Receiver
from tests.support.socket_client import HANDSHAKE
from tests.support.waiting import wait_until

DEAD = ("none", "nonsense", "revoked key", "reissued token", "reissued spectator token", "token with another seat")
LIVE = ("operator", "auditor", "seat", "spectator", "other app's operator", "other app's auditor", "other game's seat")

# The status for each credential in LIVE. The seat is out of turn, so its 409 shows that it was let in.
OPEN = (200, 200, 200, 200, 200, 200, 200)
APP_READ = (200, 200, 403, 403, 200, 200, 403)
OWN_READ = (200, 200, 403, 403, 404, 404, 403)
GAME_READ = (200, 200, 200, 200, 404, 404, 404)
GAME_WRITE = (200, 403, 403, 403, 404, 404, 404)

NEW_GAME = {"variant": "deals", "players": [{"id": "a"}, {"id": "b"}]}
ACCESS = {
    "create_game": ((201, 403, 403, 403, 201, 403, 403), NEW_GAME),
    "list_games": (APP_READ, None),
    "get_game": (GAME_READ, None),
    "get_scores": (GAME_READ, None),
    "get_how_to_play": (GAME_READ, None),
    "reissue_token": (GAME_WRITE, None),
    "make_move": ((403, 403, 409, 403, 404, 404, 404), {"type": "draw_stock"}),
    "make_moves": ((200, 403, 403, 403, 200, 403, 403), {"moves": [{}]}),
    "list_events": (GAME_READ, None),
    "stream_events": (GAME_READ, None),
    "open_socket": ((101, 101, 101, 101, 404, 404, 404), None),
    "get_credential": (OPEN, None),
    "evaluate_hand": (OPEN, {"variant": "deals", "cards": ["AS"]}),
    "list_variants": (OPEN, None),
    "get_player": (OWN_READ, None),
    "find_player": (OWN_READ, None),
    "get_leaderboard": (APP_READ, None),
    "list_attempts": ((200, 200, 200, 403, 404, 404, 404), None),
    "list_declarations": (GAME_READ, None),
    "get_transcript": (GAME_READ, None),
    "get_evidence": (GAME_READ, None),
    "verify_game": (GAME_READ, None),
    "stream_evidence": (APP_READ, None),
    "make_ruling": (GAME_WRITE, {"kind": "note", "reason": "Seen."}),
    "preview_ruling": (GAME_WRITE, {"kind": "note", "reason": "Seen."}),
    "list_ledger": (APP_READ, None),
    "get_checkpoint": (APP_READ, None),
    "download_ledger": (APP_READ, None),
    "get_proof": (GAME_READ, None),
    "list_leads": (APP_READ, None),
    "create_webhook": ((201, 403, 403, 403, 201, 403, 403), "webhook"),
    "list_webhooks": (APP_READ, None),
    "get_webhook": (OWN_READ, None),
    "delete_webhook": ((204, 403, 403, 403, 404, 403, 403), None),
    "enable_webhook": ((200, 403, 403, 403, 404, 403, 403), None),
    "list_deliveries": (OWN_READ, None),
    "redeliver": ((202, 403, 403, 403, 404, 403, 403), None),
}
PUBLIC = {"check_health", "check_readiness", "get_metrics", "get_public_keys"}


class World:
    def __init__(self, service, second_api, receiver):
        keys, (app, other) = api_keys(service), (secrets.token_hex(4) for _ in range(2))
        self.servers = (service.url, second_api.url)
        self.client = service.client(keys.create(app, "operator"))
        self.webhook = {"url": receiver.url, "events": ["game_aborted"]}
        self.hook = self.new_hook()
        ok(HttpGame(self.client).rule("abort"))
        wait_until(lambda: self.client.get("/v1/players/p0").status_code == 200)
        self.delivery = wait_until(lambda: ok(self.client.get(f"/v1/webhooks/{self.hook}/deliveries"))["deliveries"])[0]

        self.game = game = HttpGame(self.client, players=3)
        self.credentials = {
            "nonsense": "nonsense",
            "revoked key": keys.create(app, "operator"),
            "reissued token": game.tokens["seats"][1],
            "reissued spectator token": game.tokens["spectator"],
        }
        # Both processes have accepted these before they are ended.
        for url in self.servers:
            for name in DEAD[2:5]:
                ok(self.client.get(url + game.path, headers=bearer(self.credentials[name])))
        keys.revoke(self.credentials["revoked key"])
        self.credentials |= {
            "token with another seat": game.tokens["seats"][2].replace(f"{game.id}_2_", f"{game.id}_0_"),
            "operator": keys.create(app, "operator"),
            "auditor": keys.create(app, "auditor"),
            "seat": ok(self.client.post(f"{game.path}/seats/1/token"))["token"],
            "spectator": ok(self.client.post(f"{game.path}/seats/spectator/token"))["token"],
            "other app's operator": keys.create(other, "operator"),
            "other app's auditor": keys.create(other, "auditor"),
            "other game's seat": HttpGame(self.client).tokens["seats"][0],
        }
        paths = ok(self.client.get("/openapi.json"))["paths"]
        self.routes = {
            operation["operationId"]: (method, path)
            for path, methods in paths.items()
            for method, operation in methods.items()
            if method != "parameters"
        }

    def new_hook(self):
        return ok(self.client.post("/v1/webhooks", json=self.webhook), 201)["id"]

    def statuses(self, server, operation, body=None):
        method, path = self.routes[operation]
        hook = self.new_hook() if operation == "delete_webhook" else self.hook
        id = hook if "webhooks" in path else "p0" if "players" in path else self.game.id
        url = server + path.format(id=id, seat=2, delivery=self.delivery["id"])
        url += "?id=p0" if operation == "find_player" else ""
        # The one that may change things goes last, so that the others find them there.
        return {name: self._status(method, url, body, name) for name in (*DEAD, *reversed(LIVE))}

    def _status(self, method, url, body, name):
        request = self.client.build_request(method, url, json=self.webhook if body == "webhook" else body)
        del request.headers["Authorization"]
        request.headers.update(bearer(self.credentials[name]) if name != "none" else {})
        request.headers.update(HANDSHAKE if url.endswith("/socket") else {})
        response = self.client.send(request, stream=True)
        response.close()
        return response.status_code


@pytest.fixture(scope="module")
def world(service, second_api):
    with Receiver() as receiver:
        world = World(service, second_api, receiver)
        yield world
        world.client.close()


def test_the_table_has_every_route(world):
    assert world.routes.keys() == ACCESS.keys() | PUBLIC


@pytest.mark.parametrize("operation", ACCESS)
def test_each_credential_gets_its_answer_from_both_processes(world, operation):
    statuses, body = ACCESS[operation]
    wanted = dict.fromkeys(DEAD, 401) | dict(zip(LIVE, statuses, strict=True))
    assert [world.statuses(server, operation, body) for server in world.servers] == [wanted, wanted]


@pytest.mark.parametrize("operation", sorted(PUBLIC))
def test_a_public_route_takes_no_notice_of_credentials(world, operation):
    assert {status for server in world.servers for status in world.statuses(server, operation).values()} == {200}


@pytest.mark.parametrize(("route", "field"), [("games", "games"), ("leaderboard", "players"), ("webhooks", "webhooks")])
def test_an_apps_lists_hold_nothing_of_another_apps(service, world, route, field):
    with service.client(api_keys(service).create("stranger", "auditor")) as stranger:
        assert ok(stranger.get(f"/v1/{route}"))[field] == []
