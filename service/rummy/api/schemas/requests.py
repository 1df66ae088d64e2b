"""The bodies and queries of the routes that play games."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeGuard, TypeVar

from marshmallow import ValidationError, fields, post_load, validates_schema

from rummy.api.request_body import MAX_IDEMPOTENCY_KEY_LENGTH
from rummy.api.schemas.fields import (
    Bounded,
    CardField,
    Choice,
    Digest,
    Envelope,
    RankField,
    Request,
    Switch,
    Unread,
    about,
    counting,
    text,
    variant_name,
    whole,
)
from rummy.api.schemas.games import OptionsField
from rummy.rules.cards.notation import DECK
from rummy.rules.table import commands
from rummy.rules.table.commands import BOT_LEVELS, MOVE_TYPES
from rummy.rules.table.events import Json
from rummy.rules.table.options import MAX_SEATS

MAX_CARDS = 14
MAX_MOVES_IN_A_BATCH = 100
LAST_SEQ = 2**31 - 1


class KindFields(NamedTuple):
    """The fields that one kind of move or ruling must have, and those that it may have."""

    needs: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()


FIELDS_OF_MOVE: dict[str, KindFields] = dict.fromkeys(MOVE_TYPES, KindFields()) | {
    "discard": KindFields(needs=("card",)),
    "declare": KindFields(needs=("card",), takes=("melds",)),
    "knock": KindFields(takes=("card", "melds")),
    "ready": KindFields(takes=("entropy", "commitment")),
    "reveal": KindFields(needs=("entropy",)),
}

_Command = TypeVar("_Command")


@dataclass(slots=True)
class Draft(Generic[_Command]):
    """A command as a body gives it. The route adds what a body may not say, such as whose seat it is."""

    kind: Callable[..., _Command]
    fields: Json

    @property
    def given(self) -> Json:
        """Returns the fields that were given. A null counts as left out."""
        return {name: value for name, value in self.fields.items() if value is not None}

    def command(self, **added: object) -> _Command:
        return self.kind(**self.given, **added)


def _melds(description: str) -> Bounded:
    group = Bounded(CardField(), 1, MAX_CARDS, "One group of cards, in any order.")
    return Bounded(group, 0, MAX_CARDS, description, allow_none=True)


class NewPlayer(Request):
    id = text(64, "The app's own name for the player. It stays in the log for good, so keep it opaque.", required=True)
    bot = Choice(BOT_LEVELS, "Has the service play this seat.", allow_none=True)


class StackedRound(Request):
    hands = Bounded(Bounded(CardField(), 0, 13, "A hand.", allow_none=True), 0, MAX_SEATS, "By seat.", allow_none=True)
    discard = CardField("The card that starts the discards.", allow_none=True)
    cut = CardField("The card whose rank is wild.", allow_none=True)
    stock = Bounded(CardField(), 0, 216, "The top of the stock, top card first.", allow_none=True)


class NewGame(Request):
    variant = variant_name(required=True)
    players = Bounded(fields.Nested(NewPlayer), 2, MAX_SEATS, "In seat order.", required=True)
    options = OptionsField()
    reference = text(128, "The app's own name for the game, to find it by.", allow_none=True)
    stacked_rounds = Bounded(
        fields.Nested(StackedRound), 0, 200, "Sandbox only. What is left out is shuffled.", allow_none=True
    )

    @post_load
    def _as_command(self, game: Json, **_: object) -> Draft[commands.CreateGame]:
        return Draft(commands.CreateGame, game)


class Move(Request):
    type = Choice(MOVE_TYPES, "The kind of move.", required=True)
    card = CardField(
        "The card to discard. Needed by `discard` and `declare`. A `knock` with none is big gin.", allow_none=True
    )
    melds = _melds(
        "For `declare`: the hand less the discard, as grouped. For `knock`: only the melds, and the rest is deadwood."
        " Left out, the best arrangement is judged."
    )
    entropy = text(256, "For `ready` or `reveal`: random text, mixed into every shuffle.", shortest=0, allow_none=True)
    expected_turn = whole(1, LAST_SEQ, "Refuse the move unless this turn is being played.", allow_none=True)
    commitment = Digest("For `ready` under `sealed_entropy`: the SHA-256 of the entropy's UTF-8.", allow_none=True)

    @validates_schema
    def _fits_its_type(self, move: Json, **_: object) -> None:
        needs, takes = FIELDS_OF_MOVE[move["type"]]
        for name in ("card", "melds", "entropy", "commitment"):
            if name in needs and move.get(name) is None:
                needed = "the card to discard" if name == "card" else f"its {name}"
                raise ValidationError(f"A {move['type']} needs {needed}.", name)
            if name not in needs + takes and move.get(name) is not None:
                raise ValidationError(f"A {move['type']} takes no {name}.", name)

    @post_load
    def _as_command(self, move: Json, **_: object) -> Draft[commands.Move]:
        return Draft(commands.Move, move)


def is_plain_move(sent: object) -> TypeGuard[Json]:
    """Says whether `sent` is a draw or a discard in its clean form, for which the slow `Move` schema can be skipped."""
    if not isinstance(sent, dict):
        return False
    turn = sent.get("expected_turn", 1)
    if type(turn) is not int or not 1 <= turn <= LAST_SEQ:
        return False
    if sent.get("type") == "discard":
        return sent.keys() <= {"type", "card", "expected_turn"} and sent.get("card") in DECK
    return sent.keys() <= {"type", "expected_turn"} and sent.get("type") in ("draw_stock", "draw_discard")


class BatchedMove(Envelope):
    game = text(64, "The game's id.", required=True)
    token = text(256, "The token of the seat that moves.", required=True)
    move = Unread(Move, required=True)
    idempotency_key = text(MAX_IDEMPOTENCY_KEY_LENGTH, "As the header of a single move.", allow_none=True)


class MoveBatch(Request):
    moves = Bounded(Unread(BatchedMove), 1, MAX_MOVES_IN_A_BATCH, "One game's moves run in order.", required=True)


class Hand(Request):
    variant = variant_name("Whose rules to judge by.", required=True)
    options = OptionsField()
    wild_rank = RankField("The wild rank. If null, only printed jokers are wild.", allow_none=True)
    cards = Bounded(CardField(), 1, MAX_CARDS, "To be arranged as well as possible.", allow_none=True)
    melds = _melds("Instead of `cards`: groups to be judged as they are.")
    discard = Switch(allow_none=True, metadata=about("With `cards`: first pick the best discard."))
    rules = whole(1, commands.RULES_VERSION, "An older game's rules version. Null is the latest.", allow_none=True)
    just_taken = CardField("In Gin, with `discard`: the one of `cards` that may not be thrown.", allow_none=True)

    @validates_schema
    def _has_one_form(self, hand: Json, **_: object) -> None:
        if (hand.get("cards") is None) == (hand.get("melds") is None):
            raise ValidationError("Send either cards or melds.", "cards")
        if taken := hand.get("just_taken"):
            if not hand.get("discard"):
                raise ValidationError("Goes with discard.", "just_taken")
            if taken not in (cards := hand.get("cards") or ()) or len(cards) == 1:
                raise ValidationError("Must be one of cards, and not the only one.", "just_taken")
        if hand.get("melds") is not None:
            if hand.get("discard"):
                raise ValidationError("Goes with cards, not with melds.", "discard")
            if not 1 <= sum(map(len, hand["melds"])) <= MAX_CARDS:
                raise ValidationError(f"Must hold 1 to {MAX_CARDS} cards in all.", "melds")


class ViewQuery(Request):
    at = counting(1, LAST_SEQ, "The table just after this event.")
    seat = counting(0, MAX_SEATS - 1, "The table as this seat saw it.")


class PlayerQuery(Request):
    id = text(64, "The player's id.", required=True)


class LeaderboardQuery(Request):
    variant = variant_name("Count only this variant.")
    limit = counting(1, 200, "Players to list.", load_default=50)
