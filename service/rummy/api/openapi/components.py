"""Makes the schemas that come from marshmallow into ones that generate pleasant clients."""

from typing import Any

from rummy.api.problems import STATUS_OF
from rummy.api.schemas.events import EVENTS
from rummy.api.schemas.shapes import reference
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
