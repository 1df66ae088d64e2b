"""The frames of a game's socket."""

from typing import TypeGuard

from marshmallow import Schema

from rummy.api.reading import MAX_IDEMPOTENCY_KEY_LENGTH, load
from rummy.api.schemas.fields import Request, text
from rummy.api.schemas.games import Event, View
from rummy.api.schemas.requests import Move, Unread
from rummy.api.schemas.shapes import either, integer, many, nested, one_of, string
from rummy.rules.events import Json

_MAX_ID_LENGTH = 1024


class UpdateFrame(Schema):
    """From the service: on opening, and after every append but the socket's own moves."""

    type = one_of(["update"])
    view = nested(View)
    events = many(Event, "The next events, in order. If they stop short of the view's `version`, more updates follow.")


class MoveFrame(Request):
    """From the client."""

    id = text(_MAX_ID_LENGTH, "Any text. The reply carries it back.", shortest=0, required=True)
    move = Unread(Move, required=True)
    idempotency_key = text(MAX_IDEMPOTENCY_KEY_LENGTH, "As the header of a move that is posted.", allow_none=True)


class ReplyFrame(Schema):
    """From the service: what posting the move would have answered."""

    type = one_of(["reply"])
    id = string("The `id` of the frame that is answered, or null if it had none that could be read.", null=True)
    status = integer("An HTTP status.")
    body = either("ViewWithEvents", "Problem", "The view if `status` is 200, else the problem.")


FRAMES = (UpdateFrame, MoveFrame, ReplyFrame)

_MOVE_FRAME = MoveFrame()
_MAX_LENGTHS = {"id": _MAX_ID_LENGTH, "idempotency_key": MAX_IDEMPOTENCY_KEY_LENGTH}


def read_move_frame(sent: object) -> tuple[object, bytes | None]:
    """The move, not yet read, and its idempotency key."""
    frame = sent if _is_plain(sent) else load(_MOVE_FRAME, sent)
    key = frame.get("idempotency_key")
    return frame["move"], key.encode() if key else None


def _is_plain(sent: object) -> TypeGuard[Json]:
    """Whether `MoveFrame` would load it unchanged. Loading takes as long as the rules do."""
    if not (isinstance(sent, dict) and "id" in sent and "move" in sent):
        return False
    texts = (item for item in sent.items() if item[0] != "move")
    return all(isinstance(value, str) and 0 < len(value) <= _MAX_LENGTHS.get(name, 0) for name, value in texts)
