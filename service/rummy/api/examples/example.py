"""A request and the reply to it."""

from typing import NamedTuple, TypeAlias

from rummy.rules.events import Json


class Example(NamedTuple):
    summary: str
    reply: Json | str
    request: Json | None = None
    media: str = "application/json"


Examples: TypeAlias = dict[str, list[Example]]  # by operation id
