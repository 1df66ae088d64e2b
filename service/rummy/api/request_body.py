"""Reads what a request carries: its JSON body and its idempotency key."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import chain
from typing import Any

import orjson
from flask import Request
from gunicorn.http.errors import ParseException
from marshmallow import Schema, ValidationError

from rummy.rules.table.refusal import Refusal, invalid, invalid_fields
from rummy.rules.table.visibility import Visibility
from rummy.store.game import Game

MAX_BODY_BYTES = 64 * 1024
MAX_NESTING = 16
MAX_IDEMPOTENCY_KEY_LENGTH = 255
_MAX_FAULTS = 20
_QUOTED = re.compile(r'"((?:[^"\\]|\\["\\])+)"')


def read_json(request: Request) -> object:
    if (request.content_length or 0) > MAX_BODY_BYTES:
        raise _too_large()
    content_type = request.mimetype
    if content_type != "application/json" and not content_type.endswith("+json"):
        sent = f"as {content_type[:80]}" if content_type else "with no Content-Type"
        raise Refusal("not_json", f"The body was sent {sent}. Send JSON, with Content-Type: application/json.")
    return parse_json(_read_body(request))


def parse_json(raw: bytes, encoding: str | None = None) -> object:
    if len(raw) > MAX_BODY_BYTES:
        raise _too_large()
    try:
        value = orjson.loads(raw.decode(encoding or json.detect_encoding(raw)))
    except ValueError as error:
        cause = f"is not valid JSON in UTF-8: {error}" if raw.strip() else "is empty. Send a JSON object"
        raise Refusal("malformed_json", f"The body {cause}.") from None
    if raw.count(b"[") + raw.count(b"{") > MAX_NESTING:
        _check_nesting(value)
    return value


def refuse_body(request: Request) -> None:
    """Refuses any body but an empty value, which some clients must send with every POST."""
    if b"".join(_read_body(request).removeprefix(BOM_UTF8).split()) not in (b"", b"{}", b"null", b'""'):
        raise invalid("body", "This route takes no body.")


def read_idempotency_key(request: Request) -> bytes | None:
    """Reads the `Idempotency-Key` header. Quotes round it, as in the IETF's draft, are no part of the key."""
    key = request.headers.get("Idempotency-Key")
    if key and (quoted := _QUOTED.fullmatch(key)):
        key = re.sub(r"\\(.)", r"\1", quoted[1])
    if key is not None and not 1 <= len(key) <= MAX_IDEMPOTENCY_KEY_LENGTH:
        raise invalid("Idempotency-Key", f"Must be 1 to {MAX_IDEMPOTENCY_KEY_LENGTH} characters.")
    return None if key is None else key.encode("latin-1")


def load(schema: Schema, value: Any) -> Any:
    try:
        return schema.load(value)
    except ValidationError as error:
        raise as_refusal(error.messages) from None


def as_refusal(messages: object) -> Refusal:
    """Turns the messages of marshmallow's `ValidationError` into one refusal."""
    return invalid_fields(list(_faults(messages, ""))[:_MAX_FAULTS])


def check_seat(game: Game, seat: int) -> None:
    if seat >= len(game.state.players):
        raise invalid("seat", f"This table has seats 0 to {len(game.state.players) - 1}.")


def narrowed_to(seat: int | None, visibility: Visibility, game: Game) -> Visibility:
    """Narrows a visibility to what `seat` could see, and refuses if the caller may not see that much."""
    if seat is None:
        return visibility
    check_seat(game, seat)
    return visibility.as_seat(seat, game.state.version)


def _read_body(request: Request) -> bytes:
    try:
        return request.stream.read(MAX_BODY_BYTES + 1)
    except (OSError, ParseException):
        raise Refusal("bad_request", "The body ended early or its chunks were malformed. Send it again.") from None


def _faults(messages: object, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(messages, dict):
        for name, inner in messages.items():
            yield from _faults(inner, path if name == "_schema" else f"{path}.{str(name)[:80]}")
    elif isinstance(messages, list):
        for inner in messages:
            yield from _faults(inner, path)
    else:
        yield path[1:] or "body", str(messages)


def _check_nesting(value: object) -> None:
    level: list[Any] = [[value]]
    for _ in range(MAX_NESTING + 1):
        children = chain.from_iterable(each.values() if type(each) is dict else each for each in level)
        level = [child for child in children if isinstance(child, (dict, list))]
    if level:
        raise Refusal("malformed_json", f"The body is nested more than {MAX_NESTING} deep.")


def _too_large() -> Refusal:
    return Refusal("too_large", f"A body may be at most {MAX_BODY_BYTES // 1024} KiB.")
