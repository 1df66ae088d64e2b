"""Checks the fields of an object from a file, and names the first that is wrong."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeGuard

from rummy.rules.table.events import Json
from rummy.rules.table.times import read_time, write_time
from rummy.verify.documents import Unreadable


class Field(NamedTuple):
    accepts: Callable[[object], bool]
    expected: str


def is_name(value: object) -> TypeGuard[str]:
    """Whether it could be an id or a hash, and so is safe to repeat in a message."""
    return isinstance(value, str) and 0 < len(value) <= 64 and value.isascii() and value.isprintable()


def is_seq(value: object) -> TypeGuard[int]:
    return type(value) is int and 0 < value < 2**53


def _is_time(value: object) -> bool:
    try:
        return is_name(value) and write_time(read_time(value)) == value
    except (ValueError, TypeError):
        return False


NAME = Field(is_name, "text of 1 to 64 ASCII characters")
SEQ = Field(is_seq, "a whole number from 1 up")
TEXT = Field(lambda value: isinstance(value, str), "text")
TIME = Field(_is_time, "a time as the service writes it, such as 2030-01-31T18:00:00.000Z")


def or_null(field: Field) -> Field:
    return Field(lambda value: value is None or field.accepts(value), f"null or {field.expected}")


def has_fields(value: object, fields: Mapping[str, Field]) -> bool:
    return isinstance(value, dict) and all(field.accepts(value.get(name)) for name, field in fields.items())


def require_fields(value: object, subject: str, fields: Mapping[str, Field]) -> Json:
    """`subject` starts the message, as in "The receipt"."""
    if not isinstance(value, dict):
        raise Unreadable(f"{subject} is not a JSON object.")
    for name, field in fields.items():
        if not field.accepts(value.get(name)):
            fault = f"has a wrong `{name}`: it must be {field.expected}" if name in value else f"lacks its `{name}`"
            raise Unreadable(f"{subject} {fault}.")
    return value
