"""The frames of a game's socket."""

from marshmallow import Schema

from rummy.api.request_body import MAX_IDEMPOTENCY_KEY_LENGTH
from rummy.api.schemas.envelope import Envelope, Unread
from rummy.api.schemas.fields import text
from rummy.api.schemas.games import Event, View
from rummy.api.schemas.requests import Move
from rummy.api.schemas.shapes import either, integer, many, nested, one_of, string


class UpdateFrame(Schema):
    """From the service: on opening, and after every append but the socket's own moves."""

    type = one_of(["update"])
    view = nested(View)
    events = many(Event, "The next events, in order. If they stop short of the view's `version`, more updates follow.")


class MoveFrame(Envelope):
    """From the client."""

    id = text(1024, "Any text. The reply carries it back.", shortest=0, required=True)
    move = Unread(Move, required=True)
    idempotency_key = text(MAX_IDEMPOTENCY_KEY_LENGTH, "As the header of a move that is posted.", allow_none=True)


class ReplyFrame(Schema):
    """From the service: what posting the move would have answered."""

    type = one_of(["reply"])
    id = string("The `id` of the frame that is answered, or null if it had none that could be read.", null=True)
    status = integer("An HTTP status.")
    body = either("ViewWithEvents", "Problem", "The view if `status` is 200, else the problem.")


FRAMES = (UpdateFrame, MoveFrame, ReplyFrame)
