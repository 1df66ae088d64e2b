"""Logging: one JSON object a line, on standard error."""

import logging
import os
import time
import traceback
from contextlib import suppress
from contextvars import ContextVar

import orjson

from rummy.rules.times import write_time

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class JsonFormatter(logging.Formatter):
    """Facts go in `extra={"fields": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        line = _line(record.created, record.levelname, record.name, record.getMessage(), getattr(record, "fields", {}))
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own message may quote a card or a secret, so only its type and path are written.
            line["error"] = type(error).__name__
            line["trace"] = [f"{at.filename}:{at.lineno} {at.name}" for at in traceback.extract_tb(error.__traceback__)]
        return orjson.dumps(line, default=str).decode()


def write_line(logger: logging.Logger, level: int, message: str, facts: dict[str, object]) -> None:
    """The line that `logger.log` would write, in a quarter of the time. For the one line that every request has."""
    if logger.isEnabledFor(level):
        line = _line(time.time(), logging.getLevelName(level), logger.name, message, facts)
        with suppress(OSError):
            os.write(2, orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))


def _line(at: float, level: str, logger: str, message: str, facts: dict[str, object]) -> dict[str, object]:
    line = {"at": write_time(int(at * 1000)), "level": level.lower(), "logger": logger, "message": message, **facts}
    if id := request_id.get():
        line["request_id"] = id
    return line


def configure_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=level, handlers=[handler], force=True)
