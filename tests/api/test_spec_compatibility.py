"""The spec keeps what each release promised, but for the changes listed here. Never edit the recorded specs."""

import copy
import json
import re
from pathlib import Path

import pytest

from tests.support.spec import SPEC

RELEASED = sorted((Path(__file__).parents[1] / "fixtures" / "openapi").glob("*.json"))
PROSE = {"description", "summary", "example", "examples"}
LIMITS = {"minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "pattern", "enum", "const"}
DELIBERATE = (
    # 1.0 promised a bare `Bearer`, which RFC 6750 does not allow. The header still starts with it.
    r"headers/WWW-Authenticate/schema (lost const|gained a pattern)",
    # Since 1.2 the name of a variant is open text.
    r"schemas/(?!NewGame/)\w+/properties/(variant|name) lost \$ref",
    # Since 1.2 a move or a ruling is a choice of kinds, each with a schema of its own.
    r"schemas/(Move|NewRuling) lost (type|properties|required|additionalProperties|allOf)",
    # Since 1.2 a repeat under another API key is given no token or secret.
    r"schemas/(CreatedGame/required lost tokens|CreatedWebhook/required lost secret|NewToken lost required)",
    # Gin, since 1.2, has one deck and no jokers, more rounds, rounds that nobody wins, and a knock with no discard.
    r"schemas/Options/required lost (decks|jokers_per_deck)",
    r"schemas/(New)?Options/properties/rounds/maximum was 11, and is 200",
    r"schemas/(RoundScore|RoundScored|RoundScoredData)/properties/winner/type was integer, and is .'integer', 'null'.",
    r"schemas/BestPlay/properties/discard/type was string, and is .'string', 'null'.",
)


def is_deliberate(loss):
    return any(re.fullmatch(f"/components/{change}", loss) for change in DELIBERATE)


def losses(old, new, path=""):
    """What `old` promised and `new` does not."""
    if isinstance(old, dict) and isinstance(new, dict):
        return object_losses(old, new, path)
    if isinstance(old, list) and isinstance(new, list):
        return [f"{path} lost {item}" for item in old if all(losses(item, other) for other in new)]
    return [] if old == new else [f"{path} was {old}, and is {new}"]


def object_losses(old, new, path):
    names_fields = path.endswith("/properties")
    found = []
    for name, value in old.items():
        if value == {"type": "null"}:  # A field that could only be null carried nothing.
            continue
        if not names_fields and is_widened(name, value, new.get(name, value)):
            continue
        if names_fields or name not in PROSE:
            found += losses(value, new[name], f"{path}/{name}") if name in new else [f"{path} lost {name}"]
    return found if names_fields else found + new_demands(old, new, path)


def is_widened(limit, old, new):
    return (limit in ("maximum", "maxItems") and new > old) or (limit == "minimum" and new < old)


def new_demands(old, new, path):
    """Additions that would refuse a request which used to be taken."""
    demands = [f"{path} gained a {name}" for name in LIMITS & (new.keys() - old.keys())]
    if old.get("additionalProperties") is False:
        demands += [f"{path} now needs {name}" for name in {*new.get("required", ())} - {*old.get("required", ())}]
    if "operationId" in old:
        known = [each["name"] for each in old["parameters"]]
        added = [each for each in new["parameters"] if each["name"] not in known]
        demands += [f"{path} now needs {each['name']}" for each in added if each.get("required")]
        if "requestBody" not in old and new.get("requestBody", {}).get("required"):
            demands.append(f"{path} now needs a body")
    return demands


def interface(spec):
    return {name: spec[name] for name in ("openapi", "paths", "components")}


@pytest.mark.parametrize("released", RELEASED, ids=lambda file: file.stem)
def test_the_spec_keeps_all_that_a_release_promised(released):
    lost = losses(interface(json.loads(released.read_bytes())), interface(SPEC))
    assert [loss for loss in lost if not is_deliberate(loss)] == []


def test_a_route_of_1_0_has_no_new_error_code_but_those_that_follow_a_pause_or_a_purge_or_come_with_gin():
    """A generated client fails on a code that it does not know."""
    old = json.loads(RELEASED[0].read_bytes())
    listed = {
        code
        for path, item in old["paths"].items()
        for method in item
        for response in SPEC["paths"][path][method]["responses"].values()
        for code in response.get("content", {}).get("application/problem+json", {}).get("examples", ())
    }
    new = {"game_paused", "purged", "move_not_offered", "discard_not_allowed", "invalid_knock"}
    assert listed - set(old["components"]["schemas"]["ProblemCode"]["enum"]) == new


@pytest.mark.parametrize(
    "change",
    [
        lambda paths, schemas: paths.pop("/v1/variants"),
        lambda paths, schemas: paths["/v1/games"]["get"].update(operationId="find_games"),
        lambda paths, schemas: paths["/v1/games"]["get"]["parameters"].pop(0),
        lambda paths, schemas: paths["/v1/games"]["get"]["parameters"].append({"name": "app", "required": True}),
        lambda paths, schemas: schemas.pop("Head"),
        lambda paths, schemas: schemas["Status"]["enum"].remove("scoring"),
        lambda paths, schemas: schemas["View"]["required"].remove("winners"),
        lambda paths, schemas: schemas["View"]["properties"]["version"].update(type="string"),
        lambda paths, schemas: schemas["VariantOption"]["properties"].pop("description"),
        lambda paths, schemas: schemas["NewGame"]["required"].append("reference"),
        lambda paths, schemas: schemas["NewGame"]["properties"]["reference"].update(pattern="^[a-z]+$"),
    ],
)
def test_a_breaking_change_is_noticed(change):
    old = interface(json.loads(RELEASED[0].read_bytes()))
    new = copy.deepcopy(old)
    change(new["paths"], new["components"]["schemas"])
    assert [loss for loss in losses(old, new) if not is_deliberate(loss)]
