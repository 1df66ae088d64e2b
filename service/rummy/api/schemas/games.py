"""Views, results and events."""

from marshmallow import Schema

from rummy.api.schemas.options import Options
from rummy.api.schemas.shapes import boolean, card, either, integer, many, mapping, moment, nested, one_of, string
from rummy.rules.games import VARIANTS
from rummy.rules.table.commands import BOT_LEVELS, MOVE_TYPES
from rummy.rules.table.events import ACTORS, EVENT_TYPES
from rummy.rules.table.result import RESULT_REASONS, RESULT_STATUSES
from rummy.rules.table.state import PLAYER_STATES, STATUSES


class Head(Schema):
    game = string()
    seq = integer()
    hash = string()
    key_id = string("A `kid` in `/.well-known/jwks.json`.")
    signature = string("Ed25519, in unpadded base64url.")


class Damage(Schema):
    first_bad_seq = integer()
    reason = string()


class Event(Schema):
    """What all events share. `schemas.events` has each type's own `data` and `secret`."""

    seq = integer("Counts from 1, with no gap.")
    at = moment()
    type = one_of(EVENT_TYPES)
    actor = one_of(ACTORS)
    data = mapping("Public. The event after which a turn begins has it as `turn`.")
    secret = mapping("Whole, or null if there is none or the caller may not see it.", null=True)
    seal = string("The hash of the secret.", null=True)
    hash = string("Covers this event, its seal and the hash before it.")


class Round(Schema):
    number = integer()
    dealer = integer()
    wild_rank = string(null=True)
    cut_card = card(null=True)
    stock_count = integer()
    stock = many(card(), "Top card first. Null where hidden.", null=True)
    discards = many(card(), "Top card last.")
    first_out = integer("The seat that went out first.", null=True)


class Turn(Schema):
    number = integer("Counts through the whole game.")
    seat = integer()
    phase = one_of(("draw", "discard"))
    deadline = moment("By the service's clock. Null if the game has no clock.", null=True)


class Entrant(Schema):
    id = string()
    bot = one_of(BOT_LEVELS, null=True)


class Player(Schema):
    seat = integer()
    id = string()
    state = one_of(PLAYER_STATES)
    hand_count = integer()
    hand = many(card(), "Null where hidden.", null=True)
    taken = many(card(), "Cards taken from the discards this round and still held.")
    turns = integer("Turns begun this round.")
    total = integer()
    misses = integer("Turns missed in a row.")
    ready = boolean()
    bot = one_of(BOT_LEVELS, null=True)
    owes = integer("The penalty of a player who is out of a round that has yet to be scored.", null=True)
    removed_for = one_of(("left", "misses", "ruling"), null=True)
    commitment = string("What the player sent with `ready`, under `sealed_entropy`.", null=True)


class NextMiss(Schema):
    effect = one_of(("skips", "removes", "pauses", "abandons"))
    points = integer("What it would cost. Null if the hand would be scored as it stands.", null=True)


class PlayerResult(Schema):
    seat = integer()
    id = string("Who held the seat last.")
    bot = one_of(BOT_LEVELS, null=True)
    place = integer("From 1. Equals share a place. Null if the game was aborted or is void.", null=True)
    total = integer()
    net = integer("The total less the starting total. 0 if the game was aborted or is void.")
    state = one_of(("playing", "eliminated", "removed"))


class Result(Schema):
    revision = integer("The `seq` of the last event that changed the result. Settle again when it rises.")
    status = one_of(RESULT_STATUSES)
    reason = one_of(RESULT_REASONS)
    stacked = boolean("Whether the cards were chosen, in the sandbox.")
    standings = many(PlayerResult, "By seat.")


class View(Schema):
    id = string()
    variant = one_of(VARIANTS)
    options = nested(Options, "Every option of the variant, with defaults filled in.")
    reference = string(null=True)
    status = one_of(STATUSES)
    version = integer("The last event's `seq`.")
    stacked = boolean()
    created_at = moment()
    at = moment("The last event's time.")
    round = nested(Round, "Null before the first deal.", null=True)
    turn = nested(Turn, "Null unless the status is `playing`.", null=True)
    players = many(Player)
    you = integer("The seat whose view this is.", null=True)
    legal_moves = many(one_of(MOVE_TYPES), "The kinds of move open to `you`.")
    drop_points = integer("What a drop would cost now.", null=True)
    winners = many(integer(), "Seats. Empty until the game has finished.")
    result = nested(Result, "What to settle from. Null while the game is live.", null=True)
    paused = boolean()
    paused_for = one_of(("ruling", "idle"), "A player's `ready` ends an `idle` pause.", null=True)
    ready_by = moment("When the wait before the first deal ends in an abort.", null=True)
    waiting_on = many(integer(), "The seats that must act now.")
    rounds = integer("How many the game has, not counting a tie-break. Null in Pool.", null=True)
    final_turn = boolean("Whether someone has gone out, so that this is the seat's last turn of the round.")
    wrong_declaration_points = integer("What one would cost `you`. Null in a game that refuses it.", null=True)
    leave_points = integer("What `leave` would cost. Null if not legal, or if the hand would be scored.", null=True)
    next_miss = nested(NextMiss, "What it would mean for `you` to miss a turn.", null=True)
    head = nested(Head, "Keep it as a receipt. Null only in a preview, or if the log is damaged.", null=True)
    damage = nested(
        Damage, "Present only if the log fails its check. Nothing else is then to be trusted.", optional=True
    )


class ViewWithEvents(View):
    events = many(Event, "What this request added to the log.")
    token = string("Only when a ruling gives a seat to a human: the seat's new token.", optional=True)


class Tokens(Schema):
    seats = many(string(null=True), "By seat. Null for a bot.")
    spectator = string()


class CreatedGame(View):
    tokens = nested(Tokens)


class NewToken(Schema):
    token = string()


class EventPage(Schema):
    events = many(Event)
    version = integer("The last `seq` in the whole log.")
    damage = nested(Damage, "Present only if the log fails its check.", optional=True)


class MoveResult(Schema):
    status = integer("As the single move would have answered.")
    body = either("ViewWithEvents", "Problem", "The view if `status` is 200, else the problem.")


class MoveResults(Schema):
    results = many(MoveResult, "In the order sent.")
