"""Fields that read values as people write them, and refuse the wrong type."""

from collections.abc import Iterable
from typing import Any

from marshmallow import Schema, ValidationError, fields, validate

from rummy.api.schemas.times import read_moment
from rummy.rules.cards.notation import UnreadableCard, read_card, read_rank
from rummy.rules.games import VARIANTS


class Request(Schema):
    error_messages = {"type": "Must be a JSON object.", "unknown": "Unknown field. /docs lists the known ones."}  # noqa: RUF012


def about(description: str, **more: Any) -> dict[str, Any]:
    """A field's entry in the spec."""
    return {"description": description, **more}


def as_whole(value: object) -> object:
    """JSON has one kind of number, and some languages write 600 as 600.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


class _Whole(fields.Integer):
    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> int:
        return super()._deserialize(as_whole(value), *args, **kwargs)


def whole(least: int, most: int, description: str, **more: Any) -> fields.Integer:
    """A whole number in a body, where "2", 2.5 and true are mistakes."""
    return _Whole(strict=True, validate=validate.Range(least, most), metadata=about(description), **more)


def counting(least: int, most: int, description: str, **more: Any) -> fields.Integer:
    """A whole number in a query."""
    return fields.Integer(validate=validate.Range(least, most), metadata=about(description), **more)


def text(longest: int, description: str, shortest: int = 1, **more: Any) -> fields.String:
    return fields.String(validate=validate.Length(shortest, longest), metadata=about(description), **more)


class Switch(fields.Boolean):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> bool:
        if not isinstance(value, bool):
            raise ValidationError("Must be true or false.")
        return value


class Choice(fields.String):
    """One of some names, whatever its case and with `-` for `_`."""

    def __init__(self, names: Iterable[str], description: str, **more: Any) -> None:
        super().__init__(validate=validate.OneOf(list(names)), metadata=about(description), **more)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        return super()._deserialize(value, *args, **kwargs).strip().lower().replace("-", "_").replace(" ", "_")


def variant_name(description: str = "The game to play.", **more: Any) -> Choice:
    return Choice(VARIANTS, description, **more)


class Digest(fields.String):
    """A SHA-256 in hex, in either case."""

    def __init__(self, description: str, **more: Any) -> None:
        form = validate.Regexp(r"^[0-9a-fA-F]{64}$", error="Must be a SHA-256 in hex, which is 64 characters.")
        super().__init__(validate=form, metadata=about(f"{description} In hex."), **more)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        return super()._deserialize(value, *args, **kwargs).strip().lower()


class CardField(fields.String):
    def __init__(self, description: str = "Such as `TH`, `10♥` or `JK`.", **more: Any) -> None:
        super().__init__(metadata=about(description), **more)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        try:
            return self.read(super()._deserialize(value, *args, **kwargs))
        except UnreadableCard as error:
            raise ValidationError(str(error)) from None

    read = staticmethod(read_card)


class RankField(CardField):
    read = staticmethod(read_rank)


class Bounded(fields.List[Any]):
    """A list whose length is checked before its items are read."""

    def __init__(self, item: fields.Field[Any], least: int, most: int, description: str, **more: Any) -> None:
        self._length = validate.Length(least, most, error="Must hold {min} to {max} items.")
        super().__init__(item, validate=self._length, metadata=about(description), **more)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> list[Any]:
        if isinstance(value, list):
            self._length(value)
        return super()._deserialize(value, *args, **kwargs)


class Moment(fields.String):
    """A time in a query, read as milliseconds."""

    def __init__(self, description: str) -> None:
        super().__init__(metadata=about(f"{description} RFC 3339, or a date alone; UTC unless it has an offset."))

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> int:  # type: ignore[override]
        try:
            return read_moment(value)
        except (ValueError, OverflowError):
            raise ValidationError(
                "Must be a time such as 2030-01-31T18:00:00Z, or a date such as 2030-01-31."
            ) from None
