"""Types moves and rulings by their kind, in the spec.

`Move` and `NewRuling` each stay one object, which clients have a class for. The choice of kinds is added under `allOf`:
a generator that has unions narrows the object by it, and one that would replace the class with a union passes over it.
"""

from collections.abc import Mapping

from rummy.api.schemas.requests import FIELDS_OF_MOVE, KindFields
from rummy.api.schemas.rulings import FIELDS_OF_RULING
from rummy.api.schemas.shapes import reference
from rummy.rules.table.events import Json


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
