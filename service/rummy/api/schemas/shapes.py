"""Short ways to describe the fields of replies, which are always present unless marked optional."""

from collections.abc import Iterable
from typing import Any

from marshmallow import Schema, fields, validate


def _marks(description: str, null: bool = False, optional: bool = False, **spec: Any) -> dict[str, Any]:
    metadata = {"description": description, **spec} if description else spec
    return {"required": not optional, "allow_none": null, "metadata": metadata}


def string(description: str = "", **marks: Any) -> fields.String:
    return fields.String(**_marks(description, **marks))


def integer(description: str = "", **marks: Any) -> fields.Integer:
    return fields.Integer(**_marks(description, **marks))


def number(description: str = "", **marks: Any) -> fields.Float:
    return fields.Float(**_marks(description, **marks))


def boolean(description: str = "", **marks: Any) -> fields.Boolean:
    return fields.Boolean(**_marks(description, **marks))


def moment(description: str = "", **marks: Any) -> fields.String:
    return string(description, format="date-time", **marks)


def card(description: str = "", **marks: Any) -> fields.String:
    return string(description, pattern="^([A2-9TJQK][SHDC]|JK)$", **marks)


def one_of(names: Iterable[str], description: str = "", **marks: Any) -> fields.String:
    return fields.String(validate=validate.OneOf(list(names)), **_marks(description, **marks))


def mapping(description: str = "", values: fields.Field[Any] | None = None, **marks: Any) -> fields.Dict:
    return fields.Dict(values=values, **_marks(description, **marks))


def nested(schema: type[Schema], description: str = "", **marks: Any) -> fields.Nested:
    return fields.Nested(schema, **_marks(description, **marks))


def many(item: fields.Field[Any] | type[Schema], description: str = "", **marks: Any) -> fields.List[Any]:
    return fields.List(fields.Nested(item) if isinstance(item, type) else item, **_marks(description, **marks))


def plain_text(description: str) -> dict[str, str]:
    """A whole reply that is not JSON."""
    return {"type": "string", "description": description}


def reference(name: str) -> dict[str, str]:
    return {"$ref": f"#/components/schemas/{name}"}


def either(first: str, second: str, description: str) -> fields.Raw:
    """One of two schemas that the spec has by name."""
    return fields.Raw(**_marks(description, oneOf=[reference(first), reference(second)]))
