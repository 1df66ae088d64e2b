"""Every route against every credential and every permission, on two processes."""

import secrets

import pytest
from flask import Flask

from rummy.api.routes import register_routes
from rummy.rules.table.commands import RULING_KINDS
from rummy.store.permissions import PERMISSIONS
from tests.support.apps import api_keys
from tests.support.http_game import HttpGame, bearer, ok, refused
from tests.support.receiver import Receiver
from tests.support.socket_client import HANDSHAKE
from tests.support.waiting import wait_until

DEAD = (
    *("none", "nonsense", "revoked key", "reissued token", "reissued spectator token", "token with another seat"),
    "expired key",
)
# What each key may do, written out so that a change to a role fails here.
KEYS = {
    "operator": {"read", "clock", "results", "seats", "create", "webhooks"},
    "support": {"read", "clock", "results"},
    "auditor": {"read"},
    **{permission: {permission} for permission in PERMISSIONS},
}
OTHERS = ("seat", "spectator", "other app's operator", "other app's auditor", "other game's seat")

# The status for each credential in OTHERS. The seat is out of turn, so its 409 shows that it was let in.
OPEN = (200, 200, 200, 200, 200)
APP_READ = (403, 403, 200, 200, 403)
OWN_READ = (403, 403, 404, 404, 403)
OWN_WRITE = (403, 403, 404, 403, 403)
GAME_READ = (200, 200, 404, 404, 404)
GAME_WRITE = (403, 403, 404, 404, 404)

ANY = " ".join(PERMISSIONS)
NEW_GAME = {"variant": "deals", "players": [{"id": "a"}, {"id": "b"}]}
NOTE = {"kind": "note", "reason": "Seen."}
# The permissions of which a key needs one, the status that it then gets, the statuses of OTHERS, and the body.
ACCESS = {
    "create_game": ("create", 201, (403, 403, 201, 403, 403), NEW_GAME),
    "list_games": ("read", 200, APP_READ, None),
    "get_game": ("read", 200, GAME_READ, None),
    "get_scores": ("read", 200, GAME_READ, None),
    "get_how_to_play": ("read", 200, GAME_READ, None),
    "reissue_token": ("seats", 200, GAME_WRITE, None),
    "make_move": ("", None, (409, 403, 404, 404, 404), {"type": "draw_stock"}),
    "make_moves": ("seats", 200, (403, 403, 200, 403, 403), {"moves": [{}]}),
    "list_events": ("read", 200, GAME_READ, None),
    "stream_events": ("read", 200, GAME_READ, None),
    "open_socket": ("read", 101, (101, 101, 404, 404, 404), None),
    "get_credential": (ANY, 200, OPEN, None),
    "evaluate_hand": (ANY, 200, OPEN, {"variant": "deals", "cards": ["AS"]}),
    "list_variants": (ANY, 200, OPEN, None),
    "get_player": ("read", 200, OWN_READ, None),
    "find_player": ("read", 200, OWN_READ, None),
    "get_leaderboard": ("read", 200, APP_READ, None),
    "list_attempts": ("read", 200, (200, 403, 404, 404, 404), None),
    "list_declarations": ("read", 200, GAME_READ, None),
    "get_transcript": ("read", 200, GAME_READ, None),
    "get_evidence": ("read", 200, GAME_READ, None),
    "verify_game": ("read", 200, GAME_READ, None),
    "stream_evidence": ("read", 200, APP_READ, None),
    "make_ruling": ("clock", 200, GAME_WRITE, NOTE),
    "preview_ruling": ("clock", 200, GAME_WRITE, NOTE),
    # The game is live, so a 409 shows that the key was let in.
    "purge_game": ("purge", 409, GAME_WRITE, None),
    "purge_players_games": ("purge", 409, (403,) * 5, None),
    "list_legal_rulings": ("clock results seats", 200, GAME_WRITE, None),
    "list_ledger": ("read", 200, APP_READ, None),
    "get_checkpoint": ("read", 200, APP_READ, None),
    "download_ledger": ("read", 200, APP_READ, None),
    "get_proof": ("read", 200, GAME_READ, None),
    "list_leads": ("read", 200, APP_READ, None),
    "create_webhook": ("webhooks", 201, (403, 403, 201, 403, 403), "webhook"),
    "list_webhooks": ("read webhooks", 200, APP_READ, None),
    "get_webhook": ("read webhooks", 200, OWN_READ, None),
    "delete_webhook": ("webhooks", 204, OWN_WRITE, None),
    "enable_webhook": ("webhooks", 200, OWN_WRITE, None),
    "list_deliveries": ("read webhooks", 200, OWN_READ, None),
    "redeliver": ("webhooks", 202, OWN_WRITE, None),
}
PUBLIC = {"check_health", "check_readiness", "get_metrics", "get_public_keys"}
# The permission that each kind takes, and fields with which a live, timed game allows it.
RULINGS = {
    "note": ("clock", {}),
    "pause": ("clock", {}),
    "resume": ("clock", {}),
    "extend": ("clock", {"seconds": 5}),
    "adjust": ("results", {"seat": 0, "from_seat": 1, "amount": 5}),
    "void": ("results", {}),
    "abort": ("results", {}),
    "remove": ("results", {"seat": 0}),
    "substitute": ("seats", {"seat": 0, "player": {"id": "new"}}),
}


class World:
    def __init__(self, service, second_api, receiver):
        keys, (app, other) = api_keys(service), (secrets.token_hex(4) for _ in range(2))
        self.servers = (service.url, second_api.url)
        self.client = service.client(keys.create(app, "operator"))
        self.webhook = {"url": receiver.url, "events": ["game_aborted"]}
        self.hook, self.spare_hook = self.new_hook(), self.new_hook()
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
            "expired key": keys.create(app, "operator", days=1e-9),
            **{name: keys.create(app, [name] if name in PERMISSIONS else name) for name in KEYS},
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
        return {name: self.send(server, operation, body, name).status_code for name in (*DEAD, *KEYS, *OTHERS)}

    def send(self, server, operation, body, name):
        method, path = self.routes[operation]
        if operation == "delete_webhook" and self.client.get(f"/v1/webhooks/{self.spare_hook}").is_error:
            self.spare_hook = self.new_hook()
        hook = self.spare_hook if operation == "delete_webhook" else self.hook
        id = hook if "webhooks" in path else "p0" if "players" in path else self.game.id
        url = server + path.format(id=id, seat=2, delivery=self.delivery["id"])
        url += "?id=p0" if path == "/v1/players" else ""
        request = self.client.build_request(method, url, json=self.webhook if body == "webhook" else body)
        del request.headers["Authorization"]
        request.headers.update(bearer(self.credentials[name]) if name != "none" else {})
        request.headers.update(HANDSHAKE if url.endswith("/socket") else {})
        response = self.client.send(request, stream=True)
        if response.is_error:
            response.read()
        response.close()
        return response


@pytest.fixture(scope="module")
def world(service, second_api):
    with Receiver() as receiver:
        world = World(service, second_api, receiver)
        yield world
        world.client.close()


def test_the_table_has_every_route(world):
    assert world.routes.keys() == ACCESS.keys() | PUBLIC


def test_no_route_of_the_api_is_left_out_of_the_spec_and_so_of_the_table():
    register_routes(app := Flask(__name__, static_folder=None))
    assert {rule.endpoint.rpartition(".")[2] for rule in app.url_map.iter_rules()} == ACCESS.keys() | PUBLIC


@pytest.mark.parametrize("operation", ACCESS)
def test_each_credential_gets_its_answer_from_both_processes(world, operation):
    needs, success, others, body = ACCESS[operation]
    wanted = dict.fromkeys(DEAD, 401) | dict(zip(OTHERS, others, strict=True))
    wanted |= {name: success if has & set(needs.split()) else 403 for name, has in KEYS.items()}
    assert [world.statuses(server, operation, body) for server in world.servers] == [wanted, wanted]

    for name in (name for name in KEYS if wanted[name] == 403):
        takes = world.send(world.servers[0], operation, body, name).json()["detail"].partition(".")[0]
        assert all(f"`{permission}`" in takes for permission in needs.split())


@pytest.mark.parametrize("kind", RULING_KINDS)
def test_each_kind_of_ruling_and_its_preview_take_one_permission(world, kind):
    needs, fields = RULINGS[kind]
    game = HttpGame(world.client, "points", turn_seconds=3600)
    if kind == "resume":
        ok(game.rule("pause"))
    if kind == "void":
        game.move(0, "drop")
        game.wait_for("finished")

    def send(route, permission):
        body = {"kind": kind, "reason": "Why.", **fields}
        return world.client.post(game.path + route, json=body, headers=bearer(world.credentials[permission]))

    for route in ("/rulings/preview", "/rulings"):
        for permission in set(PERMISSIONS) - {needs}:
            assert refused(reply := send(route, permission)) == (403, "forbidden")
            assert f"`{needs}`" in reply.json()["detail"].partition(".")[0]
        ok(send(route, needs))


@pytest.mark.parametrize("operation", sorted(PUBLIC))
def test_a_public_route_takes_no_notice_of_credentials(world, operation):
    assert {status for server in world.servers for status in world.statuses(server, operation).values()} == {200}


@pytest.mark.parametrize(("route", "field"), [("games", "games"), ("leaderboard", "players"), ("webhooks", "webhooks")])
def test_an_apps_lists_hold_nothing_of_another_apps(service, world, route, field):
    with service.client(api_keys(service).create("stranger", "auditor")) as stranger:
        assert ok(stranger.get(f"/v1/{route}"))[field] == []
