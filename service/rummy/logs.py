"""Logging: one JSON object a line, on standard error."""

import logging
import traceback
from contextvars import ContextVar

import orjson

from rummy.rules.table.times import write_time

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class JsonFormatter(logging.Formatter):
    """A line's own fields go in `extra={"fields": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "at": write_time(int(record.created * 1000)),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if id := request_id.get():
            line["request_id"] = id
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own message may quote a card or a secret, so only its type and path are written.
            line["error"] = type(error).__name__
            line["trace"] = [f"{at.filename}:{at.lineno} {at.name}" for at in traceback.extract_tb(error.__traceback__)]
        return orjson.dumps(line, default=str).decode()


def configure_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=level, handlers=[handler], force=True)
