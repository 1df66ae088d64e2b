"""Reshapes the schemas that come from marshmallow, so that clients generated from them are pleasant to use."""

from collections.abc import Mapping
from typing import Any, get_args

from rummy.api.problems import STATUS_OF
from rummy.api.schemas.events import EVENTS
from rummy.api.schemas.fields import reference
from rummy.api.schemas.requests import FIELDS_OF_MOVE, KindFields
from rummy.api.schemas.rulings import FIELDS_OF_RULING
from rummy.rules.games import VARIANTS
from rummy.rules.table.commands import BOT_LEVELS, MOVE_TYPES, RULING_KINDS
from rummy.rules.table.events import ACTORS, Json
from rummy.rules.table.payloads import Phase, RoundOverReason
from rummy.rules.table.state import OUTCOMES, PLAYER_STATES, STATUSES

# These enums get names. Otherwise a generated client would have a separate type for each field that uses one.
_ENUMS = {
    "Actor": ACTORS,
    "BotLevel": BOT_LEVELS,
    "MoveType": MOVE_TYPES,
    "Outcome": OUTCOMES,
    "Phase": get_args(Phase),
    "PlayerState": PLAYER_STATES,
    "ProblemCode": tuple(STATUS_OF),
    "RoundEnding": get_args(RoundOverReason),
    "RulingKind": RULING_KINDS,
    "Status": STATUSES,
    "VariantName": tuple(VARIANTS),
}
_NAME_OF_ENUM = {frozenset(values): name for name, values in _ENUMS.items()}


def name_enums(spec: Json) -> None:
    _refer_to_enums(spec)
    spec["components"]["schemas"] |= {name: {"type": "string", "enum": [*values]} for name, values in _ENUMS.items()}


def event_union() -> Json:
    description = "One entry of a game's log. `type` says what `data`, which is public, and `secret` hold."
    return _union("type", {type: schema.__name__ for type, schema in EVENTS.items()}, description)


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


def split_by_kind(schemas: Json) -> None:
    """Replaces `Move` and `NewRuling` with a choice of kinds, each of which has only the fields that it takes."""
    _split(schemas, "Move", "type", FIELDS_OF_MOVE, "Move")
    _split(schemas, "NewRuling", "kind", FIELDS_OF_RULING, "Ruling")


def _split(schemas: Json, name: str, tag: str, kinds: Mapping[str, KindFields], suffix: str) -> None:
    whole = schemas[name]
    varying = {field for own in kinds.values() for field in (*own.needs, *own.takes)}
    components = {kind: kind.title().replace("_", "") + suffix for kind in kinds}
    for kind, own in kinds.items():
        properties = {
            field: _without_null(schema) if field in own.needs else schema
            for field, schema in whole["properties"].items()
            if field not in varying or field in (*own.needs, *own.takes)
        }
        schemas[components[kind]] = whole | {
            "properties": properties | {tag: {"type": "string", "const": kind}},
            "required": [*whole["required"], *own.needs],
        }
    schemas[name] = _union(tag, components, whole["properties"][tag]["description"])


def _union(tag: str, components: Mapping[str, str], description: str) -> Json:
    """Returns a choice of components. `components` gives the name of one for each value of the field `tag`."""
    choices = {value: reference(name) for value, name in components.items()}
    return {
        "description": description,
        "oneOf": list(choices.values()),
        "discriminator": {"propertyName": tag, "mapping": {value: each["$ref"] for value, each in choices.items()}},
    }


def _without_null(schema: Json) -> Json:
    if "anyOf" in schema:
        return {"description": schema["description"], **schema["anyOf"][0]}
    return {**schema, "type": schema["type"][0]}
