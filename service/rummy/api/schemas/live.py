"""The queries of the routes that follow a game, and the frames of its socket."""

from marshmallow import Schema, fields, validate

from rummy.api.request_body import MAX_IDEMPOTENCY_KEY_LENGTH
from rummy.api.schemas.fields import (
    Envelope,
    Request,
    Unread,
    about,
    counting,
    either,
    integer,
    many,
    nested,
    one_of,
    string,
    text,
)
from rummy.api.schemas.games import Event, View
from rummy.api.schemas.requests import LAST_SEQ, Move
from rummy.rules.table.options import MAX_SEATS


class EventsQuery(Request):
    after = counting(0, LAST_SEQ, "Only events with a higher `seq`.", load_default=0)
    limit = counting(1, 1000, "Events on a page.", load_default=1000)
    seat = counting(0, MAX_SEATS - 1, "The events as this seat saw them.")
    wait = fields.Float(
        validate=validate.Range(0, 60),
        load_default=0,
        metadata=about("If there is no event yet, seconds to wait for one."),
    )


class StreamQuery(Request):
    after = counting(0, LAST_SEQ, "Start after this `seq`. The header `Last-Event-ID` overrides it.", load_default=0)
    token = text(256, "A seat or spectator token, as a last resort: proxies write URLs to their logs.")
    view = fields.Boolean(load_default=False, metadata=about("Follow each run of events with `event: view`."))


class SocketQuery(Request):
    after = counting(0, LAST_SEQ, "Start with the events after this `seq`. Without it, start with the view alone.")
    token = text(256, "A seat or spectator token, as a last resort: proxies write URLs to their logs.")


class UpdateFrame(Schema):
    """The frame that the service sends on opening, and after every change but the socket's own moves."""

    type = one_of(["update"])
    view = nested(View)
    events = many(Event, "The next events, in order. If they stop short of the view's `version`, more updates follow.")


class MoveFrame(Envelope):
    """The frame in which a client sends a move."""

    id = text(1024, "Any text. The reply carries it back.", shortest=0, required=True)
    move = Unread(Move, required=True)
    idempotency_key = text(MAX_IDEMPOTENCY_KEY_LENGTH, "As the header of a move that is posted.", allow_none=True)


class ReplyFrame(Schema):
    """The frame that answers a move, with what a POST of it would have been answered."""

    type = one_of(["reply"])
    id = string("The `id` of the frame that is answered, or null if it had none that could be read.", null=True)
    status = integer("An HTTP status.")
    body = either("ViewWithEvents", "Problem", "The view if `status` is 200, else the problem.")


FRAMES = (UpdateFrame, MoveFrame, ReplyFrame)
