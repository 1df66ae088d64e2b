"""A request and the reply to it."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias


class Example(NamedTuple):
    summary: str
    reply: Mapping[str, object] | str
    request: Mapping[str, object] | None = None
    media: str = "application/json"


Examples: TypeAlias = dict[str, list[Example]]  # by operation id
