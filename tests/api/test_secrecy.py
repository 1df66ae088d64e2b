"""Reads a live game by every route, looking for cards that the reader may not see."""

import json
import re
from contextlib import ExitStack

import pytest

from rummy.store.permissions import PERMISSIONS
from rummy.webhooks.messages import MESSAGE_TYPES
from tests.support.apps import api_keys
from tests.support.http_game import WINNING_HAND, HttpGame, ok, refused
from tests.support.receiver import Receiver
from tests.support.socket_client import Socket
from tests.support.staging import staged
from tests.support.stream import Stream
from tests.support.waiting import wait_until

# No card is in two of these, so finding one says whose it was.
HANDS = [[rank + suit for rank in "A3579JK"] + [rank + suit for rank in "A3579J"] for suit in "SHD"]
FACE_UP = {"2C", "4C", "6C", "8C"}
CARD = re.compile(r"\b([A2-9TJQK][SHDC])\b|\b(10|[A2-9JQK])([♠♥♦♣])")
# A signature or a hash, in which a card can stand by chance between two marks.
BASE64 = re.compile(r"[\w+/-]{43,}")


def cards_in(text):
    suits = dict(zip("♠♥♦♣", "SHDC", strict=True))
    return {card or rank.replace("10", "T") + suits[suit] for card, rank, suit in CARD.findall(BASE64.sub("", text))}


def deal(client):
    return HttpGame(client, players=3, stacked=[staged(*HANDS, cut="2C", discard="4C", stock="6C 8C TC QC")])


def play(game):
    game.draw_and_throw(0)
    game.move(1, "draw_stock")
    refused(game.send(1, "declare", card="8C", melds=[HANDS[1][:3]]))
    game.move(1, "declare", card="8C", melds=[HANDS[1][:3], HANDS[1][3:]])
    game.move(2, "draw_stock")
    return game


@pytest.fixture
def game(client):
    return play(deal(client))


def credential(game, who):
    return (game.headers(who) or game.client.headers)["Authorization"].split()[1]


def read_everything(game, who):
    version = game.view()["version"]
    routes = ("/events", "/scores", "/evidence", "/verification", "/transcript", "/attempts", "/declarations")
    replies = [game.get(route, who) for route in (*routes, "/proof")]
    replies += [game.get("/transcript", who, format=format) for format in ("csv", "json")]
    for seat in ({}, *({"seat": seat} for seat in range(3))):
        replies += [game.get("", who, at=at, **seat) for at in range(1, version + 1)]
        replies += [game.get(route, who, **seat) for route in ("/events", "/transcript")]
    replies += [game.send(who, "ready"), game.send(who, "discard", card="2C")]
    assert all(reply.status_code < 500 for reply in replies)
    server = game.client.base_url
    with Stream(server, game, credential(game, who), "?view=true") as stream:
        stream.view_at(version)
    with Socket(server, game, key=credential(game, who), after=0) as socket:
        socket.send("ready")
        socket.send("discard", card="2C")
    return "\n".join([json.dumps([stream.events, stream.views, socket.frames]), *(reply.text for reply in replies)])


@pytest.mark.parametrize(
    ("who", "own"), [(0, HANDS[0]), (1, HANDS[1]), (2, [*HANDS[2], "TC"]), ("spectator", []), (None, [])]
)
def test_no_route_of_a_live_game_shows_another_hand_the_stock_or_the_seed(game, who, own):
    read = read_everything(game, who)
    assert cards_in(read) == FACE_UP | set(own)
    ok(game.rule("abort"))
    assert game.events()[0]["secret"]["seed"] not in read


@pytest.mark.parametrize("who", [0, 1, "spectator", None])
def test_a_knock_that_is_refused_shows_no_card_by_any_route(client, who):
    hands = [hand[:7] + [rank + hand[0][1] for rank in "TQ8"] for hand in HANDS[:2]]
    game = HttpGame(client, "gin", stacked=[staged(*hands, discard="2C")])
    game.move(0, "draw_discard")
    assert refused(game.send(0, "knock", card="KS")) == (422, "invalid_knock")
    assert cards_in(read_everything(game, who)) == {"2C", *(hands[who] if who in (0, 1) else ())}


def test_followers_who_share_a_process_see_only_their_own_cards_as_the_game_is_played(service, client):
    game = deal(client)
    own = {0: HANDS[0], 1: HANDS[1], 2: [*HANDS[2], "TC"], "spectator": [], None: []}
    with ExitStack() as stack:
        # Two of each kind, so that each message is shared.
        followers = [
            (
                who,
                stack.enter_context(Socket(service, game, key=credential(game, who), after=0)),
                stack.enter_context(Stream(service, game, credential(game, who), "?view=true")),
            )
            for who in (*own, *own)
        ]
        version = play(game).view()["version"]
        for who, socket, stream in followers:
            assert socket.through(version) == stream.through(version) == game.events(who)
            assert socket.view == stream.view_at(version) == game.view(who)
            assert cards_in(json.dumps([socket.frames, stream.views])) == FACE_UP | set(own[who])


def key_for(service, client, permissions):
    return api_keys(service).create(ok(client.get("/v1/credential"))["app"], permissions)


@pytest.fixture
def seatless(service, client):
    """Sends a key with every permission but the two that may lead to a live hand."""
    with service.client(key_for(service, client, set(PERMISSIONS) - {"seats", "create"})) as seatless:
        yield seatless


def test_a_key_without_seats_or_create_reaches_no_live_hand_and_no_token(client, seatless):
    with Receiver() as receiver:
        hook = ok(seatless.post("/v1/webhooks", json={"url": receiver.url, "events": MESSAGE_TYPES}), 201)["id"]
        game = play(deal(client))
        substitute = {"kind": "substitute", "reason": "Away.", "seat": 0, "player": {"id": "new"}}
        batch = {"moves": [{"game": game.id, "token": game.tokens["seats"][2], "move": {"type": "ready"}}]}
        # Each of these is sent by the operator, and then repeated under the same Idempotency-Key.
        for number, (path, body) in enumerate(
            [
                ("/v1/games", {"variant": "deals", "players": [{"id": "a"}, {"id": "b"}]}),
                ("/v1/moves", batch),
                (f"{game.path}/seats/2/token", None),
                (f"{game.path}/rulings/preview", substitute),
                (f"{game.path}/rulings", substitute),
            ]
        ):
            headers = {"Idempotency-Key": f"ticket-{number}"}
            assert client.post(path, json=body, headers=headers).is_success
            assert refused(seatless.post(path, json=body, headers=headers)) == (403, "forbidden")

        ok(game.rule("note", key="ticket"))
        game.client = seatless
        replies = [game.rule("note", key="ticket"), game.preview("abort"), game.preview("remove", seat=2)]
        for kind, fields in {"pause": {}, "resume": {}, "adjust": {"seat": 0, "from_seat": 1, "amount": 1}}.items():
            replies += [game.preview(kind, **fields), game.rule(kind, **fields)]
        wait_until(lambda: any(b"adjust" in each.body for each in receiver.received), what="the last message")
        paths = ("games", "ledger", "ledger/download", "evidence", "leads", f"webhooks/{hook}/deliveries")
        replies += [seatless.get(f"/v1/{path}") for path in paths]
        assert [reply.text for reply in replies if not reply.is_success] == []
        read = read_everything(game, None) + "\n".join(reply.text for reply in replies)
        read += "\n".join(each.body.decode() for each in receiver.received)
    assert (cards_in(read), re.findall(r"\brt_\w+", read)) == (FACE_UP, [])

    # An abort opens the cards, but only by ending the game for good.
    assert set(HANDS[0]) <= cards_in(game.rule("abort").text)
    assert refused(game.rule("resume")) == (409, "game_over")


@pytest.mark.parametrize(("variant", "seats"), [("deals", 2), ("points", 2), ("pool", 2), ("three_thirteen", 3)])
def test_a_preview_is_the_same_whatever_the_hidden_cards(client, seatless, variant, seats):
    def previews(hand):
        hand, cut = (hand[:3], None) if variant == "three_thirteen" else (hand, "2D")
        game = HttpGame(client, variant, seats, stacked=[staged(*[hand] * seats, cut=cut, discard="6D")], decks=4)
        game.client = seatless
        for seat in range(2, seats):
            ok(game.rule("remove", seat=seat))
        views = [ok(game.preview("abort")), *(ok(game.preview("remove", seat=seat)) for seat in (0, 1))]
        return [[view[name] for name in ("status", "players", "winners", "result")] for view in views]

    assert previews(WINNING_HAND) == previews(HANDS[1])


def test_a_key_that_may_not_read_learns_no_card_from_the_reply_to_a_ruling(service, client, game):
    with service.client(key_for(service, client, ["clock", "results"])) as game.client:
        replies = [game.rule("abort"), game.preview("note"), game.rule("note")]
    assert cards_in(json.dumps([ok(reply) for reply in replies])) <= FACE_UP


def test_a_key_reads_each_scored_round_but_not_the_one_in_play(game):
    game.move(2, "leave")
    dealt = game.wait_for("playing")
    assert [player["hand"] for player in dealt["players"]] == [None] * 3
    assert [player["hand"] for player in game.view(at=5)["players"]] == HANDS
    assert game.view(at=5, seat=1)["you"] == 1
    assert refused(game.get(seat=1)) == (403, "forbidden")
    events = game.events()
    scored = next(event["seq"] for event in events if event["type"] == "round_scored")
    assert [event["seq"] for event in events if event["secret"]] == [
        event["seq"] for event in events if event["seal"] and 1 < event["seq"] < scored
    ]


def test_after_the_end_players_see_everything_and_a_spectator_still_does_not(game):
    ok(game.rule("abort"))
    assert all(event["secret"] for event in game.events(0) if event["seal"])
    assert cards_in(read_everything(game, "spectator")) == FACE_UP


def test_logs_and_metrics_hold_no_card_and_no_credential(game, service, client):
    game.get("/stream", token=game.tokens["seats"][0], after="x")
    with Socket(service, game, game.tokens["seats"][2], after=0) as socket:
        socket.move("discard", card="TC")
    written = service.output + client.get("/metrics").text
    assert game.id in written
    assert cards_in(written) == set()
    credentials = [*game.tokens["seats"], client.headers["Authorization"].split()[1], service.key, service.secret]
    assert [credential for credential in credentials if credential in written] == []
