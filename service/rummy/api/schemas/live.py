"""The queries of the routes that follow a log."""

from marshmallow import fields, validate

from rummy.api.schemas.fields import Request, about, counting, text
from rummy.api.schemas.requests import LAST_SEQ


class EventsQuery(Request):
    after = counting(0, LAST_SEQ, "Only events with a higher `seq`.", load_default=0)
    limit = counting(1, 1000, "Events on a page.", load_default=1000)
    seat = counting(0, 5, "The events as this seat saw them.")
    wait = fields.Float(
        validate=validate.Range(0, 60),
        load_default=0,
        metadata=about("If there is no event yet, seconds to wait for one."),
    )


class StreamQuery(Request):
    after = counting(0, LAST_SEQ, "Start after this `seq`. The header `Last-Event-ID` overrides it.", load_default=0)
    token = text(256, "A seat or spectator token, for clients that cannot set headers.")
    view = fields.Boolean(load_default=False, metadata=about("Follow each run of events with `event: view`."))


class SocketQuery(Request):
    after = counting(0, LAST_SEQ, "Start with the events after this `seq`. Without it, start with the view alone.")
    token = text(256, "A seat or spectator token, for clients that cannot set headers.")
