"""The fields that schemas are made of: those of requests, which read what people write, and those of replies."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, TypeGuard

from marshmallow import Schema, ValidationError, fields, missing, validate, validates_schema

from rummy.api.request_body import load
from rummy.rules.cards.notation import UnreadableCard, read_card, read_rank
from rummy.rules.games import VARIANTS
from rummy.rules.table.events import Json
from rummy.rules.table.times import read_time

# Python alone would take any character for the "T", and so read an offset, or a count of milliseconds, as a time.
_FORM = re.compile(
    r"(?P<date>\d{4}-\d\d-\d\d|\d{8}|\d{4}-?W\d\d(?:-?\d)?)"
    r"(?:[T _](?P<time>\d[\d:.,]*))?"
    r" ?(?P<offset>Z|[ +-]\d[\d:]*)?",
    re.ASCII,
)


def read_moment(typed: str) -> int:
    """Reads a time as milliseconds since 1970, or raises ValueError. A date alone means its midnight."""
    form = _FORM.fullmatch(typed.strip().upper())
    if form is None:
        raise ValueError(typed)
    time, leap_seconds = re.subn(r"^(\d\d:?\d\d:?)60([.,]\d+)?$", r"\g<1>59", form["time"] or "00")
    # A "+" that was not escaped arrives as a space.
    moment = datetime.fromisoformat(f"{form['date']}T{time}{(form['offset'] or '').replace(' ', '+')}")
    return read_time((moment.replace(tzinfo=moment.tzinfo or UTC) + timedelta(seconds=leap_seconds)).isoformat())


def is_ambiguous(query: str, name: str) -> bool:
    """Says whether a raw query has a value like `2030-01-31+05:30`, which may be an offset or a time of day."""
    return bool(re.search(rf"(^|&){name}=[\d-]{{8,10}}\+(?!00:00)(0\d|1[0-4]):(00|30|45)(&|$)", query))


class Request(Schema):
    error_messages = {"type": "Must be a JSON object.", "unknown": "Unknown field. /docs lists the known ones."}  # noqa: RUF012


def about(description: str, **more: Any) -> dict[str, Any]:
    """Returns the metadata that describes a field in the spec."""
    return {"description": description, **more}


def as_whole(value: object) -> object:
    """Turns 600.0 into 600, since some languages write whole numbers in that way."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


class _Whole(fields.Integer):
    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> int:
        return super()._deserialize(as_whole(value), *args, **kwargs)


def whole(least: int, most: int, description: str, **more: Any) -> fields.Integer:
    """Makes a field for a whole number in a body, where "2", 2.5 and true are mistakes."""
    return _Whole(strict=True, validate=validate.Range(least, most), metadata=about(description), **more)


def counting(least: int, most: int, description: str, **more: Any) -> fields.Integer:
    """Makes a field for a whole number in a query."""
    return fields.Integer(validate=validate.Range(least, most), metadata=about(description), **more)


def text(longest: int, description: str, shortest: int = 1, **more: Any) -> fields.String:
    return fields.String(validate=validate.Length(shortest, longest), metadata=about(description), **more)


class Switch(fields.Boolean):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> bool:
        if not isinstance(value, bool):
            raise ValidationError("Must be true or false.")
        return value


class Choice(fields.String):
    """One of the given names. Case is ignored, and `-` or a space is read as `_`."""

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


class PeriodQuery(Request):
    """A query whose `since` and `until` are each a `Moment`."""

    @validates_schema(pass_original=True)
    def _is_in_order(self, query: Json, typed: Mapping[str, str], **_: object) -> None:
        since, until = query.get("since"), query.get("until")
        if since is None or until is None or since < until:
            return
        # A program that polls may ask for an empty period, but whoever gives one date twice means that whole day.
        if since > until or _is_date_alone(typed["until"]):
            advice = "A date means its midnight, so to include a day, give the day after it."
            raise ValidationError(f"Must be after since. {advice}", "until")


def _is_date_alone(typed: str) -> bool:
    form = _FORM.fullmatch(typed.strip().upper())
    return form is not None and form["time"] is None


class Unread(fields.Nested):
    """A nested object that is passed on unchecked and loaded later, so that one bad item does not spoil its batch."""

    def deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        return super().deserialize(value, *args, **kwargs) if value is missing else value


class Envelope(Request):
    """What carries a move in a batch or on a socket: an `Unread` move, and text fields with a limit on their length."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._required = {name for name, field in self.fields.items() if field.required}
        self._longest = {
            name: field.validate.max or 0
            for name, field in self.fields.items()
            if isinstance(field.validate, validate.Length)
        }

    def read(self, sent: object) -> Json:
        envelope: Json = sent if self.is_plain(sent) else load(self, sent)
        return envelope

    def is_plain(self, sent: object) -> TypeGuard[Json]:
        """Says whether the schema would leave `sent` unchanged, so that the slow load can be skipped."""
        if not (isinstance(sent, dict) and sent.keys() >= self._required):
            return False
        for name, value in sent.items():
            if name != "move" and not (isinstance(value, str) and 0 < len(value) <= self._longest.get(name, 0)):
                return False
        return True


# The rest describes the fields of replies. Each is always present unless it is marked `optional`.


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


def any_variant() -> fields.String:
    """Describes a variant's name as open text, so that a new variant breaks no client."""
    return string("A `name` in `GET /v1/variants`. Later releases may add more.")


def mapping(description: str = "", values: fields.Field[Any] | None = None, **marks: Any) -> fields.Dict:
    return fields.Dict(values=values, **_marks(description, **marks))


def nested(schema: type[Schema], description: str = "", **marks: Any) -> fields.Nested:
    return fields.Nested(schema, **_marks(description, **marks))


def many(item: fields.Field[Any] | type[Schema], description: str = "", **marks: Any) -> fields.List[Any]:
    return fields.List(fields.Nested(item) if isinstance(item, type) else item, **_marks(description, **marks))


def plain_text(description: str) -> dict[str, str]:
    """Describes a whole reply that is not JSON."""
    return {"type": "string", "description": description}


def reference(name: str) -> dict[str, str]:
    return {"$ref": f"#/components/schemas/{name}"}


def either(first: str, second: str, description: str) -> fields.Raw:
    """Describes a field that fits one of two named schemas."""
    return fields.Raw(**_marks(description, oneOf=[reference(first), reference(second)]))
