"""What carries a move in a batch or over a socket."""

from typing import Any, TypeGuard

from marshmallow import fields, missing, validate

from rummy.api.request_body import load
from rummy.api.schemas.fields import Request
from rummy.rules.table.events import Json


class Unread(fields.Nested):
    """Shown in the spec, but read later and alone, so that one bad item does not spoil its batch."""

    def deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        return super().deserialize(value, *args, **kwargs) if value is missing else value


class Envelope(Request):
    """An unread `move`, and fields of text that have no rule but their length."""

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
        """Whether it would be loaded unchanged. Loading takes as long as the rules do."""
        if not (isinstance(sent, dict) and sent.keys() >= self._required):
            return False
        for name, value in sent.items():
            if name != "move" and not (isinstance(value, str) and 0 < len(value) <= self._longest.get(name, 0)):
                return False
        return True
