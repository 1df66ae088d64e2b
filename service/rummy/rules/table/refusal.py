"""Why a command was not carried out."""

from typing import Any


class Refusal(Exception):
    """A refused command. `code` is stable, `detail` says what to do instead, and `extra` holds structured reasons.

    Only the caller ever reads a refusal, so it may name the caller's own cards.
    """

    def __init__(self, code: str, detail: str, **extra: Any) -> None:
        super().__init__(code)
        self.code = code
        self.detail = detail
        self.extra = extra


def invalid(field: str, message: str) -> Refusal:
    return invalid_fields([(field, message)])


def invalid_fields(errors: list[tuple[str, str]]) -> Refusal:
    detail = " ".join(f"{field}: {message}" for field, message in errors[:5])
    return Refusal("invalid_request", detail, errors=[{"field": field, "message": text} for field, text in errors])
