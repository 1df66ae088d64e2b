"""Webhooks as an app meets them. Every URL here is on loopback."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from rummy.api.openapi.examples.service import message_examples
from rummy.api.schemas.webhooks import MESSAGES
from rummy.webhooks.messages import MESSAGE_TYPES
from tests.support.apps import api_keys, new_app
from tests.support.http_game import LOSING_HAND, WINNING_HAND, HttpGame, bearer, ok, refused
from tests.support.receiver import Receiver
from tests.support.seeded_game import SeededGame
from tests.support.service import Api
from tests.support.waiting import wait_until


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


def add(client, receiver, *events):
    hook = ok(client.post("/v1/webhooks", json={"url": receiver.url, "events": events or None}), 201)
    return hook | {"path": f"/v1/webhooks/{hook['id']}"}


def deliveries(client, hook, count, status="delivered"):
    def listed():
        found = ok(client.get(f"{hook['path']}/deliveries", params={"status": status}))["deliveries"]
        return found if len(found) >= count else None

    return wait_until(listed, what=f"{count} {status}")


def test_a_game_is_told_in_thin_signed_messages(client, receiver):
    hook = add(client, receiver)
    stacked = [{"hands": [WINNING_HAND, LOSING_HAND], "cut": "2D", "stock": ["QC"]}]
    game = HttpGame(client, "points", stacked=stacked, reference="table-17")
    game.move(0, "draw_stock")
    game.move(0, "declare", card="QC")
    view = game.wait_for("finished")
    totals, result = [player["total"] for player in view["players"]], view["result"]
    receiver.wait_for(3)
    ok(game.rule("note", seat=1))

    at = {event["type"]: event for event in game.events()}

    def message(type, event, **facts):
        data = {"game": game.id, "reference": "table-17", "seq": at[event]["seq"], "stacked": True, **facts}
        return {"type": type, "timestamp": at[event]["at"], "data": data}

    about_seat_1 = {"seat": 1, "player": "p1", "bot": None}
    verified = [Webhook(hook["secret"]).verify(each.body, each.headers) for each in receiver.wait_for(4)]
    assert sorted(verified, key=lambda each: each["data"]["seq"]) == [
        message("turn_started", "round_dealt", turn=1, seat=0, player="p0", bot=None, deadline=None),
        message("round_scored", "round_scored", round=1, winner=0),
        message("game_finished", "game_finished", winners=[0], totals=totals, result=result),
        message("ruling_made", "ruling_made", kind="note", **about_seat_1, previous_player=None, result=result),
    ]
    listed = deliveries(client, hook, 4)
    assert {each["id"]: each["message"] for each in listed} == {each.id: each.message for each in receiver.received}
    assert [attempt["response_status"] for each in listed for attempt in each["attempts"]] == [204] * 4


def test_the_further_types_are_sent_only_when_named(client, receiver):
    further = ["game_created", "turn_missed", "player_removed", "game_paused", "game_resumed"]
    named = add(client, receiver, *further)
    with Receiver() as other:
        unnamed = add(client, other)
        game = HttpGame(client, "points", turn_seconds=1, pause_when_idle=True)
        wait_until(lambda: any(each.message["type"] == "turn_missed" for each in receiver.received))
        ok(game.rule("pause"))
        ok(game.rule("remove", seat=0))
        game.wait_for("finished")
        game = HttpGame(client)
        ok(game.rule("pause"))
        ok(game.rule("resume"))
        ok(game.rule("abort"))
        wait_until(lambda: {each.message["type"] for each in receiver.received} == {*further})
        wait_until(lambda: {each.message["type"] for each in other.received} == {*unnamed["events"]})
    assert named["events"] == further
    assert unnamed["events"] == ["turn_started", "round_scored", "game_finished", "game_aborted", "ruling_made"]


def test_the_example_of_each_type_has_just_the_fields_of_its_schema():
    examples = message_examples()
    assert {*examples} == {*MESSAGES} == {*MESSAGE_TYPES}
    assert {type: MESSAGES[type]().validate(body) for type, body in examples.items()} == {type: {} for type in MESSAGES}


def test_each_webhook_has_a_secret_of_its_own(client, receiver):
    add(client, receiver, "turn_started")
    other = add(client, receiver, "game_aborted")
    HttpGame(client)
    [received] = receiver.wait_for(1)
    with pytest.raises(WebhookVerificationError):
        Webhook(other["secret"]).verify(received.body, received.headers)


def test_a_webhook_hears_only_its_types_its_app_and_what_follows_its_creation(service, client, receiver):
    game = HttpGame(client)
    ok(game.rule("note"))
    game.draw_and_throw(0)
    hook = add(client, receiver, "Game-Aborted", "ruling_made")
    with new_app(service) as stranger:
        ok(HttpGame(stranger).rule("abort"))
    game.draw_and_throw(1)
    ok(game.rule("abort"))
    deliveries(client, hook, 2)
    listed = ok(client.get(f"{hook['path']}/deliveries"))["deliveries"]
    told = [(each["message"]["type"], each["message"]["data"].get("kind")) for each in listed]
    assert told == [("game_aborted", None), ("ruling_made", "abort")]


def test_every_turn_of_a_game_between_bots_is_told_once_and_can_be_paged_through(service, client, receiver):
    hook = add(client, receiver, "turn_started")
    game = SeededGame(service, client, "deals", [{"id": name, "bot": "easy"} for name in "ab"])
    game.wait_for("finished")
    turns = [event["data"]["turn"]["number"] for event in game.events() if "turn" in event["data"]]
    assert sorted(each.message["data"]["turn"] for each in receiver.wait_for(len(turns))) == turns
    paged, page = [], {"next_cursor": ""}
    while page["next_cursor"] is not None:
        page = ok(client.get(f"{hook['path']}/deliveries", params={"limit": 2, "cursor": page["next_cursor"]}))
        paged += [each["message"]["data"]["turn"] for each in page["deliveries"]]
    assert paged == turns[::-1]


def test_a_redelivery_keeps_its_id_and_a_repeat_of_the_request_sends_no_more(client, receiver):
    hook = add(client, receiver)
    HttpGame(client)
    [delivery] = deliveries(client, hook, 1)
    for _ in range(2):
        again = client.post(f"{hook['path']}/deliveries/{delivery['id']}/redeliver", headers={"Idempotency-Key": "k"})
        assert ok(again, 202) == {"id": delivery["id"], "status": "pending"}
        assert [attempt["number"] for attempt in deliveries(client, hook, 1)[0]["attempts"]] == [1, 2]
    first, second = receiver.received
    assert (first.id, first.body) == (second.id, second.body)
    assert refused(client.post(f"{hook['path']}/deliveries/msg_0/redeliver")) == (404, "not_found")


def test_410_disables_a_webhook_until_it_is_enabled(client, receiver):
    def enable(key):
        assert ok(client.post(f"{hook['path']}/enable", headers={"Idempotency-Key": key}))["status"] == "enabled"
        return ok(client.get(hook["path"]))["status"]

    receiver.answer = 410
    hook, game = add(client, receiver, "turn_started"), HttpGame(client)
    [gone] = deliveries(client, hook, 1, "failed")
    assert ok(client.get(hook["path"]))["status"] == "disabled"
    with Receiver() as witness:
        add(client, witness)
        game.draw_and_throw(0)
        witness.wait_for(1)
        assert enable("first") == "enabled"
        ok(client.post(f"{hook['path']}/deliveries/{gone['id']}/redeliver"), 202)
        deliveries(client, hook, 1, "failed")
        assert enable("first") == "disabled"

        receiver.answer = 200
        ok(client.post(f"{hook['path']}/deliveries/{gone['id']}/redeliver"), 202)
        assert enable("second") == "enabled"
        game.draw_and_throw(1)
        assert [each["message"]["data"]["turn"] for each in deliveries(client, hook, 2)] == [3, 1]
        witness.wait_for(2)


def test_receivers_that_hang_hold_up_no_other(client, receiver):
    with Receiver() as slow:
        slow.answer = slow.hang
        stuck = [add(client, slow) for _ in range(9)]
        add(client, receiver)
        for _ in range(10):
            HttpGame(client)
        slow.wait_for(9 * 8)
        HttpGame(client)
        receiver.wait_for(11)
        assert len(slow.received) == 9 * 8
        slow.released.set()
        assert {len(each["attempts"]) for hook in stuck for each in deliveries(client, hook, 11)} == {1}


def test_the_secret_is_shown_once_and_a_repeat_of_the_request_changes_nothing(client, receiver):
    def create(url):
        return client.post("/v1/webhooks", json={"url": url}, headers={"Idempotency-Key": "k"})

    first = create(f" {receiver.url}\n")
    hook, path = ok(first, 201), first.headers["Location"]
    assert ok(create(receiver.url), 201) == hook
    assert refused(create(receiver.url + "/other")) == (422, "idempotency_key_reused")
    shown = {name: value for name, value in hook.items() if name != "secret"}
    assert ok(client.get("/v1/webhooks"))["webhooks"] == [ok(client.get(path))] == [shown]
    assert client.delete(path).status_code == 204
    assert ok(create(receiver.url), 201) == hook
    assert ok(client.get("/v1/webhooks"))["webhooks"] == []
    assert refused(client.delete(path)) == (404, "not_found")


def test_operators_manage_auditors_read_and_nobody_else_does_either(service, client, receiver):
    keys = api_keys(service)
    with service.client(keys.create("audited", "operator")) as operator:
        token, auditor = HttpGame(operator).tokens["seats"][0], keys.create("audited", "auditor")
        path = add(operator, receiver)["path"]

    def statuses(headers):
        asked = [("GET", path), ("GET", f"{path}/deliveries"), ("POST", f"{path}/enable"), ("DELETE", path)]
        asked += [("POST", f"{path}/deliveries/x/redeliver"), ("POST", "/v1/webhooks"), ("GET", "/v1/webhooks")]
        return [client.request(*each, headers=headers, json={}).status_code for each in asked]

    assert statuses({}) == [404, 404, 404, 404, 404, 422, 200]
    assert statuses(bearer(token)) == [403] * 7
    assert statuses(bearer(auditor)) == [200, 200, 403, 403, 403, 403, 200]


def test_an_app_has_at_most_ten_webhooks_however_they_race(client, receiver):
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: client.post("/v1/webhooks", json={"url": receiver.url}), range(12)))
    assert [refused(each) for each in replies if each.status_code != 201] == [(409, "limit_reached")] * 2


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"url": "127.0.0.1/hooks"}, "url"),
        ({"url": "http://[::1]/"}, "url"),
        ({"url": "http://127.0.0.1/" + "x" * 2000}, "url"),
        ({"url": "http://127.0.0.1/", "events": []}, "events"),
        ({"url": "http://127.0.0.1/", "events": ["card_drawn"]}, "events.0"),
    ],
)
def test_a_bad_webhook_is_refused_by_its_field(client, body, field):
    assert [error["field"] for error in ok(client.post("/v1/webhooks", json=body), 422)["errors"]] == [field]


def test_loopback_is_refused_unless_it_is_listed(service, receiver):
    with Api(service.redis_url) as api, new_app(api) as client:
        detail = ok(client.post("/v1/webhooks", json={"url": receiver.url}), 422)["detail"]
    assert "RUMMY_WEBHOOK_ALLOWED_NETWORKS" in detail
