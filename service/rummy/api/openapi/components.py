"""Reshapes the schemas that come from marshmallow, so that clients generated from them are pleasant to use."""

from collections.abc import Mapping
from typing import Any

from rummy.api.problems import STATUS_OF
from rummy.api.schemas.events import EVENTS
from rummy.api.schemas.fields import reference
from rummy.api.schemas.requests import FIELDS_OF_MOVE, KindFields
from rummy.api.schemas.rulings import FIELDS_OF_RULING
from rummy.rules.games import VARIANTS
from rummy.rules.table.commands import BOT_LEVELS, MOVE_TYPES, RULING_KINDS
from rummy.rules.table.events import ACTORS, Json
from rummy.rules.table.state import OUTCOMES, PLAYER_STATES, STATUSES

# Without a name, a client gets another type for every field that has one of these.
_ENUMS = {
    "Actor": ACTORS,
    "BotLevel": BOT_LEVELS,
    "MoveType": MOVE_TYPES,
    "Outcome": OUTCOMES,
    "Phase": ("draw", "discard"),
    "PlayerState": PLAYER_STATES,
    "ProblemCode": tuple(STATUS_OF),
    "RoundEnding": ("declared", "last_left", "turn_limit"),
    "RulingKind": RULING_KINDS,
    "Status": STATUSES,
    "VariantName": tuple(VARIANTS),
}
_NAME_OF_ENUM = {frozenset(values): name for name, values in _ENUMS.items()}


def name_enums(spec: Json) -> None:
    _refer_to_enums(spec)
    spec["components"]["schemas"] |= {name: {"type": "string", "enum": [*values]} for name, values in _ENUMS.items()}


def event_union() -> Json:
    choices = {type: reference(schema.__name__) for type, schema in EVENTS.items()}
    return {
        "description": "One entry of a game's log. `type` says what `data`, which is public, and `secret` hold.",
        "oneOf": list(choices.values()),
        "discriminator": {"propertyName": "type", "mapping": {type: each["$ref"] for type, each in choices.items()}},
    }


def _refer_to_enums(node: Any) -> None:
    if isinstance(node, list):
        for child in node:
            _refer_to_enums(child)
    elif isinstance(node, dict):
        _refer_to_enums(list(node.values()))
        if "enum" in node:
            values = node.pop("enum")
            choice = _choice(node.pop("type"), [value for value in values if value is not None])
            node |= {"anyOf": [choice, {"type": "null"}]} if None in values else choice


def _choice(type: str | list[str], values: list[Any]) -> Json:
    if name := _NAME_OF_ENUM.get(frozenset(values)):
        return reference(name)
    allowed = {"enum": values} if len(values) > 1 else {"const": values[0]}
    return {"type": type if isinstance(type, str) else type[0], **allowed}


def add_kinds(schemas: Json) -> None:
    _add(schemas, "Move", "type", FIELDS_OF_MOVE, "Move")
    _add(schemas, "NewRuling", "kind", FIELDS_OF_RULING, "Ruling")


def _add(schemas: Json, name: str, tag: str, kinds: Mapping[str, KindFields], suffix: str) -> None:
    properties = schemas[name]["properties"]
    varying = [field for field in properties if any(field in (*each.needs, *each.takes) for each in kinds.values())]
    choices = []
    for kind, own in kinds.items():
        typed = {field: {"type": "null"} for field in varying if field not in own.takes}
        typed |= {field: _without_null(properties[field]) for field in own.needs}
        component = kind.title().replace("_", "") + suffix
        schemas[component] = {
            "type": "object",
            "description": f"What a `{name}` must also fit when its `{tag}` is `{kind}`.",
            "properties": properties | {tag: {"type": "string", "const": kind}} | typed,
            "required": [*schemas[name]["required"], *own.needs],
        }
        choices.append(reference(component))
    schemas[name]["allOf"] = [{"oneOf": choices}]


def _without_null(schema: Json) -> Json:
    if "anyOf" in schema:
        return {"description": schema["description"], **schema["anyOf"][0]}
    return {**schema, "type": schema["type"][0]}
