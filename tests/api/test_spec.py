"""The spec is complete, and its examples and schemas are true."""

import re
from hashlib import sha256
from pathlib import Path

import pytest
import schemathesis

from rummy import metrics
from rummy.api.openapi.examples.game import ExampleGame
from rummy.api.openapi.examples.problems import general_examples
from rummy.api.openapi.spec import spec_json
from rummy.api.problems import STATUS_OF
from rummy.reports.scores import scores
from rummy.rules.games import VARIANTS
from rummy.rules.table.commands import CallTime, NoteOutage, ReissueToken
from rummy.rules.table.events import EVENT_TYPES
from rummy.rules.table.views import view
from rummy.rules.table.visibility import Visibility
from rummy.webhooks.messages import MESSAGE_TYPES
from tests.support.forging import eventful_pool
from tests.support.http_game import WINNING_HAND, HttpGame, bearer, ok
from tests.support.random_play import random_steps, random_table
from tests.support.spec import OPERATIONS, SPEC, faults
from tests.support.table import Table

SAVED = Path(__file__).parents[2] / "openapi" / "openapi.json"
SCHEMAS = SPEC["components"]["schemas"]
each_operation = pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)


def examples_in(content):
    shared = SPEC["components"]["examples"]
    found = content.get("examples", {}).values()
    return [(shared[each["$ref"].rpartition("/")[2]] if "$ref" in each else each)["value"] for each in found]


def test_the_saved_spec_is_the_one_that_the_code_makes():
    is_current = SAVED.read_bytes() == spec_json()
    assert is_current, "Run: make openapi"


def test_the_service_serves_that_same_spec_to_anyone(service):
    with service.client("no-key") as client:
        assert ok(client.get("/openapi.json")) == SPEC


def test_the_spec_is_valid_openapi_3_1():
    assert SPEC["openapi"].startswith("3.1.")
    schemathesis.openapi.from_dict(SPEC).validate()


def test_every_reference_leads_somewhere_and_every_component_is_used():
    referred = set(re.findall(r'"#/components/(\w+)/([\w-]+)"', spec_json().decode()))
    assert referred == {
        (kind, name) for kind in ("schemas", "headers", "examples") for name in SPEC["components"][kind]
    }


@each_operation
def test_an_operation_is_named_and_described(operation):
    assert re.fullmatch(r"[a-z]+(_[a-z]+)*", operation["operationId"])
    assert operation["summary"] and operation["description"]
    assert [each["name"] for each in operation["parameters"] if not each.get("description")] == []


@each_operation
def test_every_request_reply_and_error_has_examples_that_fit_its_schema(operation):
    for holder in (operation.get("requestBody", {}), *operation["responses"].values()):
        for media, content in holder.get("content", {}).items():
            assert examples_in(content), f"No example for {media}. Add one under rummy/api/openapi/examples."
            for example in examples_in(content):
                assert faults(example, content["schema"]) == []


@each_operation
def test_an_error_is_listed_under_its_own_status(operation):
    for status, response in operation["responses"].items():
        for example in examples_in(response.get("content", {}).get("application/problem+json", {})):
            assert example["status"] == STATUS_OF[example["code"]] == int(status)
            assert f"`{example['code']}`" in response["description"]


def test_making_the_examples_counts_no_refusal():
    before = dict(metrics.pending)
    general_examples()
    assert dict(metrics.pending) == before


def test_the_example_game_is_short():
    assert ExampleGame().play_out().state.turn.number == 3


@pytest.mark.parametrize(("id", "path"), [("create_game", "/v1/games"), ("evaluate_hand", "/v1/hands/evaluate")])
def test_the_service_accepts_the_example_requests(service, id, path):
    with service.client() as client:
        for example in examples_in(OPERATIONS[id]["requestBody"]["content"]["application/json"]):
            assert client.post(path, json=example).is_success


def test_the_errors_that_are_written_out_read_as_the_service_words_them(service):
    with service.client() as client:
        game, as_json = HttpGame(client), {"Content-Type": "application/json"}
        game.move(0, "draw_stock", key="used")
        responses = [
            client.post("/v1/games", content=b"", headers=as_json),
            client.post("/v1/games", content=b" " * 70_000, headers=as_json),
            client.post("/v1/games", content=b"{}", headers={"Content-Type": "text/plain"}),
            client.get("/v1/games", headers={"Authorization": ""}),
            client.get("/v1/games/none", headers=bearer(game.tokens["spectator"])),
            game.send(0, "leave", key="used"),
        ]
    for response in responses:
        assert response.json()["detail"] == SPEC["components"]["examples"][response.json()["code"]]["value"]["detail"]


def test_options_are_described_by_name_for_every_variant():
    names = {option.name for variant in VARIANTS.values() for option in variant.options}
    assert set(SCHEMAS["NewOptions"]["properties"]) == set(SCHEMAS["Options"]["properties"]) == names


def test_a_request_is_closed_and_a_reply_may_gain_fields():
    assert SCHEMAS["DiscardMove"]["additionalProperties"] is False
    assert "additionalProperties" not in SCHEMAS["View"]


@pytest.mark.parametrize(
    ("schema", "whole", "needed"),
    [
        ("Move", {"type": "discard", "card": "TH"}, "card"),
        ("Move", {"type": "declare", "card": "TH", "melds": None}, "card"),
        ("Move", {"type": "reveal", "entropy": "text"}, "entropy"),
        ("NewRuling", {"kind": "adjust", "reason": "r", "seat": 0, "amount": 5}, "amount"),
        ("NewRuling", {"kind": "remove", "reason": "r", "seat": 0}, "seat"),
        ("NewRuling", {"kind": "extend", "reason": "r", "seconds": 5}, "seconds"),
        ("NewRuling", {"kind": "substitute", "reason": "r", "seat": 0, "player": {"id": "cy"}}, "player"),
    ],
)
def test_a_move_or_a_ruling_needs_the_fields_of_its_kind(schema, whole, needed):
    assert faults(whole, schema) == []
    assert faults({**whole, needed: None}, schema)
    assert faults({name: value for name, value in whole.items() if name != needed}, schema)


def test_no_reply_limits_the_name_of_a_variant():
    assert [name for name, schema in SCHEMAS.items() if "VariantName" in str(schema)] == ["NewGame"]


def test_a_move_takes_no_field_of_another_kind():
    assert faults({"type": "drop"}, "Move") == []
    assert faults({"type": "drop", "card": "TH"}, "Move")


@pytest.mark.parametrize("type", MESSAGE_TYPES)
def test_each_webhook_message_has_its_own_schema_and_an_example_that_fits(type):
    content = SPEC["webhooks"][type]["post"]["requestBody"]["content"]["application/json"]
    (example,) = examples_in(content)
    assert example["type"] == type and faults(example, content["schema"]) == []
    assert faults({**example, "data": {}}, content["schema"])


def test_the_tests_refuse_a_reply_with_a_field_that_is_not_declared():
    event = Table().events[-1]
    assert faults(event, "Event") == []
    assert faults({**event, "data": {**event["data"], "colour": "red"}}, "Event")


def rare_events():
    staged = Table(stacked=[{"hands": [WINNING_HAND, None], "cut": "2D"}])
    staged.do(ReissueToken(None, "default"))
    while not staged.state.round.reshuffles:
        staged.draw_and_throw()
    staged.rule("abort")
    sealed = Table(sealed_entropy=True)
    for seat in (0, 1):
        sealed.move("ready", seat=seat, commitment=sha256(b"text").hexdigest())
    sealed.move("reveal", seat=0, entropy="text")
    sealed.now += 1_000_000
    sealed.do(NoteOutage(sealed.now - 900_000, sealed.now))
    sealed.now += 1_000_000
    sealed.do(CallTime())
    return staged.events + sealed.events + eventful_pool().events


def test_every_event_view_and_score_sheet_of_random_games_fits_the_spec():
    events, everything = rare_events(), Visibility(everything=True)
    for variant in VARIANTS:
        for seed in range(4):
            table, dice = random_table(variant, seed)
            for _ in random_steps(table, dice):
                visibility = dice.choice([Visibility(), Visibility(table.state.turn.seat), everything])
                assert faults({"id": table.id, **view(table.state, visibility), "head": None}, "View") == []
            for visibility in (Visibility(), everything):
                assert faults(scores(table.state, visibility), "ScoreSheet") == []
            events += table.events
    assert {event["type"] for event in events} == set(EVENT_TYPES)
    for event in events:
        assert faults(event, "Event") == faults(Visibility().redact(event), "Event") == []
