"""Playing and watching over a game's socket."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from socket import SHUT_WR, socketpair

import pytest
from websockets import ClientProtocol, ConnectionClosed, InvalidStatus, State
from websockets.sync.client import connect
from websockets.uri import parse_uri

from rummy.api.auth.callers import identify
from rummy.api.live import follower
from rummy.api.live.socket_session import SocketSession
from rummy.api.service import Service
from rummy.referee import Referee
from rummy.settings import Settings
from tests.support.apps import api_keys
from tests.support.http_game import HttpGame, ok, refused
from tests.support.service import Api
from tests.support.socket_client import HANDSHAKE, Socket

DRAW = {"type": "draw_stock"}


@pytest.fixture
def game(client):
    return HttpGame(client)


@pytest.fixture
def first(service, game):
    """The socket of the seat whose turn it is."""
    with Socket(service, game, game.tokens["seats"][0], after=0) as socket:
        yield socket


def refusal(reply):
    return reply["status"], reply["body"]["code"]


def test_two_seats_on_two_processes_each_get_every_event_once_and_their_own_view(game, first, second_api):
    with Socket(second_api, game, game.tokens["seats"][1], after=0) as second:
        for mover, other in ((first, second), (second, first)) * 3:
            other.through(mover.draw_and_throw()["version"])
    for seat, socket in enumerate((first, second)):
        sent = [event for frame in socket.frames for event in frame.get("body", frame)["events"]]
        assert (sent, socket.view) == (game.events(seat), game.view(seat))


def test_without_after_it_opens_with_the_view_alone(service, game):
    with Socket(service, game, game.tokens["spectator"]) as socket:
        assert socket.frames == [{"type": "update", "view": game.view("spectator"), "events": []}]
        assert socket.through(game.move(0, "draw_stock")["version"]) == game.events("spectator")[-1:]


def test_events_that_others_add_come_before_the_reply_that_follows_them(game, first):
    with ThreadPoolExecutor(1) as pool:
        notes = pool.submit(lambda: [ok(game.rule("note")) for _ in range(30)])
        for _ in range(10):
            first.draw_and_throw()
            game.draw_and_throw(1)
        notes.result()
    assert first.through(game.view()["version"]) == game.events(0)
    versions = [frame.get("view", frame.get("body"))["version"] for frame in first.frames]
    assert versions == sorted(versions)


def test_moves_sent_without_waiting_are_answered_in_order(first):
    card = first.view["players"][0]["hand"][0]
    for id, move in (("a", DRAW), ("", {"type": "discard", "card": card}), ("☃", DRAW)):
        first.connection.send(json.dumps({"id": id, "move": move}))
    replies = [first.reply() for _ in range(3)]
    assert [(reply["id"], reply["status"]) for reply in replies] == [("a", 200), ("", 200), ("☃", 409)]


def test_an_idempotency_key_is_shared_with_the_post(game, first):
    drawn = first.move("draw_stock", key="one")
    assert ok(game.send(0, "draw_stock", key="one")) == first.move("draw_stock", key="one") == drawn
    assert refusal(first.send("drop", key="one")) == (422, "idempotency_key_reused")
    assert game.view()["version"] == drawn["version"]


@pytest.mark.parametrize("move", [{"type": "discard", "card": "AS"}, {"type": "fly"}, {"type": "discard", "card": 7}])
def test_a_refused_move_gets_the_posts_answer_and_is_recorded_alike(game, first, move):
    posted = game.client.post(f"{game.path}/moves", json=move, headers=game.headers(0))
    first.connection.send(json.dumps({"id": "x", "move": move}))
    assert first.reply() == {"type": "reply", "id": "x", "status": posted.status_code, "body": posted.json()}
    by_post, by_socket = ok(game.get("/attempts"))["attempts"]
    assert by_post | {"at": None} == by_socket | {"at": None}


def test_a_spectator_and_a_key_may_watch_but_not_move(service, game):
    key = game.client.headers["Authorization"].split()[1]
    for credential in ({"token": game.tokens["spectator"]}, {"key": key}):
        with Socket(service, game, **credential) as socket:
            assert refusal(socket.send("draw_stock")) == (403, "forbidden")
    with pytest.raises(InvalidStatus, match="401"):
        Socket(service, game, token=key)
    assert game.view()["version"] == game.created["version"]


def test_a_malformed_frame_gets_a_problem_and_the_socket_goes_on(game, first):
    frames = {
        "": (None, 400),
        "{": (None, 400),
        "[" * 50 + "]" * 50: (None, 400),
        "[]": (None, 422),
        "null": (None, 422),
        json.dumps({"move": DRAW}): (None, 422),
        json.dumps({"id": 7, "move": DRAW}): (None, 422),
        json.dumps({"id": "a"}): ("a", 422),
        json.dumps({"id": "a", "move": None}): ("a", 422),
        json.dumps({"id": "a", "move": DRAW, "seat": "1"}): ("a", 422),
        json.dumps({"id": "a", "move": DRAW, "idempotency_key": "k" * 256}): ("a", 422),
    }
    for frame, wanted in frames.items():
        first.connection.send(frame)
        reply = first.reply()
        assert (reply["id"], reply["status"]) == wanted, frame
    assert game.view()["version"] == game.created["version"]
    first.connection.send(['{"id": "in parts", ', '"move": {"type": "draw_stock"}}'])
    assert first.reply()["status"] == 200


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (json.dumps({"id": "a", "move": DRAW}).encode(), 1003),
        (json.dumps({"id": "a", "move": DRAW}) + " " * 65_536, 1009),
        ([json.dumps({"id": "a", "move": DRAW}), *[" " * 30_000] * 3], 1009),
    ],
    ids=["binary", "too large", "too large in parts"],
)
def test_a_frame_that_is_binary_or_too_large_closes_the_socket_and_appends_nothing(game, first, message, code):
    with suppress(ConnectionClosed):
        first.connection.send(message)
    assert first.to_its_close()[0] == code
    assert game.view()["version"] == game.created["version"]


def test_a_message_may_come_in_fragments_and_its_limit_counts_them_all(game, first):
    message = json.dumps({"id": "pieces", "move": DRAW})
    first.connection.send(iter(message))
    assert first.reply()["status"] == 200
    with suppress(ConnectionClosed):
        first.connection.send(iter([" " * 30_000] * 3))
    assert first.to_its_close()[0] == 1009


def test_a_client_that_answers_no_ping_is_closed_after_three(service, game, monkeypatch):
    """The session runs in this process, where its heartbeat can be shortened."""
    monkeypatch.setattr(follower, "HEARTBEAT_SECONDS", 0.05)
    api = Service(Referee.from_settings(Settings(redis_url=service.redis_url, secret=service.secret)))
    token, (ours, theirs) = game.tokens["spectator"], socketpair()
    caller, peer = identify(api.referee, token), ClientProtocol(parse_uri("ws://localhost"), state=State.OPEN)
    with ours, theirs, ThreadPoolExecutor(1) as thread:
        following = follower.Follower(api, caller, token, ours, game.id, after=0)
        session = thread.submit(SocketSession(following, ours).run)
        theirs.settimeout(30)
        try:
            while peer.close_rcvd is None and len(peer.events) < 10:
                peer.receive_data(theirs.recv(65536))
        finally:
            theirs.shutdown(SHUT_WR)
        session.result()
    assert [frame.opcode.name for frame in peer.events_received()] == ["TEXT", "PING", "PING", "PING", "CLOSE"]
    assert (peer.close_rcvd.code, peer.close_rcvd.reason, api.feeds.count) == (1011, "ping_timeout", 0)


def reissue(game):
    return game.client.post(f"{game.path}/seats/0/token")


def substitute(game):
    return game.rule("substitute", seat=0, player={"id": "another"})


@pytest.mark.parametrize("replace", [reissue, substitute])
def test_a_replaced_token_closes_its_socket_before_any_further_event(game, second_api, replace):
    old, other = game.tokens["seats"]
    with Socket(second_api, game, old, after=0) as replaced, Socket(second_api, game, other) as untouched:
        new = ok(replace(game))["token"]
        untouched.through(game.move(new, "draw_stock")["version"])
        assert replaced.to_its_close() == (4401, "unauthorized")
        assert replaced.last_seq == game.created["version"]


def test_a_revoked_key_gets_no_further_event(service):
    keys = api_keys(service)
    key = keys.create("default", "auditor")
    with service.client() as client, Socket(service, game := HttpGame(client), key=key) as socket:
        keys.revoke(key)
        game.draw_and_throw(0)
        assert (socket.to_its_close(), socket.events) == ((4401, "unauthorized"), [])


def test_it_stays_open_after_the_game_for_later_rulings(game, first):
    first.through(ok(game.rule("abort"))["version"])
    assert refusal(first.send("draw_stock")) == (409, "game_over")
    assert first.through(ok(game.rule("note"))["version"])[-1]["type"] == "ruling_made"


def test_a_request_that_is_no_handshake_gets_a_problem(game):
    assert refused(game.get("/socket")) == (400, "bad_request")
    keyless = game.client.get(f"{game.path}/socket", headers={"Connection": "Upgrade", "Upgrade": "websocket"})
    assert refused(keyless) == (400, "bad_request")
    assert "Sec-WebSocket-Key" in keyless.json()["detail"]


def test_a_token_comes_in_a_subprotocol_which_is_not_sent_back_or_else_in_the_query(service, game, first):
    token = game.tokens["seats"][0]
    assert (first.connection.subprotocol, first.view) == ("rummy", game.view(0))
    assert token not in first.connection.request.path + str(first.connection.response.headers)
    with connect(f"ws://127.0.0.1:{service.port}{game.path}/socket?token={token}", proxy=None) as by_query:
        assert (by_query.subprotocol, json.loads(by_query.recv(60))["view"]) == (None, game.view(0))


@pytest.mark.parametrize(("offered", "status"), [("bearer.{}", 400), ("rummy, bearer.{}x", 401), ("rummy", 401)])
def test_subprotocols_that_are_not_rummy_and_a_good_token_are_refused_without_quoting_it(game, offered, status):
    token = game.tokens["seats"][0]
    headers = HANDSHAKE | {"Authorization": "Basic cHJveHk6", "Sec-WebSocket-Protocol": offered.format(token)}
    reply = game.client.get(f"{game.path}/socket", headers=headers)
    assert refused(reply)[0] == status
    assert token[-32:] not in reply.text + str(reply.headers)


def test_a_handshake_of_another_version_is_told_which_one_is_spoken(game):
    reply = game.client.get(f"{game.path}/socket", headers=HANDSHAKE | {"Sec-WebSocket-Version": "8"})
    assert (refused(reply), reply.headers["Sec-WebSocket-Version"]) == ((400, "bad_request"), "13")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "latin-1"])
def test_a_text_frame_that_is_not_utf_8_closes_the_socket_and_appends_nothing(game, first, encoding):
    first.connection.send(json.dumps({"id": "é", "move": DRAW}, ensure_ascii=False).encode(encoding), text=True)
    assert first.to_its_close()[0] == 1007
    assert game.view()["version"] == game.created["version"]


def test_a_frame_is_read_only_as_utf_8_even_if_fragments_split_a_character(first):
    first.connection.send(json.dumps({"id": "a", "move": DRAW}).encode("utf-16-le"), text=True)
    assert refusal(first.reply()) == (400, "malformed_json")
    sent = json.dumps({"id": "☃", "move": DRAW}, ensure_ascii=False).encode("utf-8-sig")
    first.connection.send([bytes([byte]) for byte in sent], text=True)
    reply = first.reply()
    assert (reply["id"], reply["status"]) == ("☃", 200)


@pytest.mark.slow
def test_frames_count_against_the_rate_limit_and_shutdown_closes_with_a_code_and_a_resume_has_no_gap(service, game):
    token = game.tokens["seats"][0]
    with Api(service.redis_url, env={"RUMMY_RATE_LIMIT": 2, "RUMMY_LOG_LEVEL": "debug"}) as api:
        with Socket(api, game, token, after=0) as before:
            before.draw_and_throw()
            for _ in range(100):
                before.connection.send("nonsense")
            assert (429, "rate_limited") in [refusal(before.reply()) for _ in range(100)]
            assert api.stop() == 0
            assert before.to_its_close() == (1001, "shutting_down")
        lines = [json.loads(line) for line in api.output.splitlines()]
        assert [line["code"] for line in lines if line["message"] == "socket closed"] == [1001]
        assert not re.search(f"{token[-32:]}|card_drawn|draw_stock|still open|error", api.output)
    for seat in (1, 0) * 4:
        last = game.draw_and_throw(seat)["version"]
    with Socket(service, game, token, after=before.last_seq) as after:
        assert before.events + after.through(last) == game.events(0)
