"""A game's options, view and result, and lists of games."""

from typing import Any, get_args

from marshmallow import Schema, fields, validate

from rummy.api.schemas.fields import (
    Choice,
    Moment,
    PeriodQuery,
    Request,
    about,
    any_variant,
    as_whole,
    boolean,
    card,
    counting,
    either,
    integer,
    many,
    mapping,
    moment,
    nested,
    one_of,
    string,
    text,
    variant_name,
)
from rummy.reports.scores import CANNOT_WIN_BECAUSE
from rummy.rules.cards.melds import MAX_CARD_POINTS
from rummy.rules.games import VARIANTS
from rummy.rules.games.classic.card_points import CardPoints
from rummy.rules.table.commands import BOT_LEVELS, MOVE_TYPES
from rummy.rules.table.events import ACTORS, EVENT_TYPES
from rummy.rules.table.options import Option
from rummy.rules.table.payloads import Phase
from rummy.rules.table.result import RESULT_REASONS, RESULT_STATUSES
from rummy.rules.table.state import PLAYER_STATES, STATUSES


def _fields(filled: bool) -> dict[str, fields.Field[Any]]:
    """Makes a field for each option of any variant: for a reply if `filled`, and otherwise for a request."""
    by_name: dict[str, dict[str, Option]] = {}
    for variant in VARIANTS.values():
        for option in variant.options:
            by_name.setdefault(option.name, {})[variant.name] = option
    return {name: _field(by_variant, filled) for name, by_variant in by_name.items()}


def _field(by_variant: dict[str, Option], filled: bool) -> fields.Field[Any]:
    option, is_everywhere = next(iter(by_variant.values())), len(by_variant) == len(VARIANTS)
    notes = [option.meaning]
    if not is_everywhere:
        notes.append(f"Only in {', '.join(f'`{name}`' for name in by_variant)}.")
    ranges = {name: each.allowed for name, each in by_variant.items() if isinstance(each.allowed, range)}
    if len(set(ranges.values())) > 1:
        notes += [f"From {allowed[0]} to {allowed[-1]} in `{name}`." for name, allowed in ranges.items()]
    # A `default` in the schema would make generated clients send it, even to a variant that lacks the option.
    defaults = {each.default for each in by_variant.values()}
    if not filled and len(defaults) == 1 and isinstance(option.default, int):
        notes.append(f"Default: {str(option.default).lower()}.")

    marks: dict[str, Any] = {
        "required": filled and is_everywhere and option.since == 1,  # An older game's first event lacks the rest.
        "allow_none": not filled or option.default is None,
        "metadata": about(" ".join(notes)),
    }
    if isinstance(option, CardPoints):
        return fields.Dict(values=fields.Integer(validate=validate.Range(0, MAX_CARD_POINTS)), **marks)
    if isinstance(option.default, str):
        words = dict.fromkeys(word for each in by_variant.values() for word in each.allowed or ())
        return fields.String(validate=validate.OneOf(list(words)), **marks)
    if option.allowed is None:
        return fields.Boolean(**marks)
    if ranges:
        least, most = min(each[0] for each in ranges.values()), max(each[-1] for each in ranges.values())
        return fields.Integer(validate=validate.Range(least, most), **marks)
    return fields.Integer(validate=validate.OneOf(option.allowed), **marks)


NewOptions = Request.from_dict(_fields(filled=False), name="NewOptions")
Options = Schema.from_dict(_fields(filled=True), name="Options")


class OptionsField(fields.Nested):
    """A request's options. It accepts any object, since each variant checks its own."""

    _any_object = fields.Dict()

    def __init__(self) -> None:
        meaning = "Null or left out means the default, which `GET /v1/variants` gives."
        super().__init__(NewOptions, allow_none=True, metadata=about(meaning))

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        options = {name: as_whole(each) for name, each in self._any_object.deserialize(value).items()}
        if isinstance(points := options.get("card_points"), dict):
            options["card_points"] = {name: as_whole(each) for name, each in points.items()}
        return options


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
    wilds = many(string(), "What is wild: the wild rank, and `joker` if the pack has any.")
    cut_card = card(null=True)
    stock_count = integer()
    stock = many(card(), "Top card first. Null where hidden.", null=True)
    discards = many(card(), "Top card last.")
    first_out = integer("The seat that went out first.", null=True)
    knock_limit = integer("Only in Gin: the most deadwood that may knock in this round.", optional=True)
    just_taken = card("Only in Gin: a card taken in this turn, which cannot be thrown.", null=True, optional=True)


class Turn(Schema):
    number = integer("Counts through the whole game.")
    seat = integer()
    phase = one_of(get_args(Phase), "`offer`: in Gin, the first discard may be taken or passed.")
    deadline = moment("By the service's clock. Null if the game has no clock.", null=True)


class Entrant(Schema):
    id = string()
    bot = one_of(BOT_LEVELS, null=True)


class FormerHolder(Entrant):
    until = integer("The `seq` of the substitution.")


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
    time_bank_ms = integer("The seat's reserve, before the turn under way. That turn's deadline includes it.")
    entries = integer("1, and one more for each rejoin.")
    rejoins_left = integer("How often the player may still buy back in.")
    offered_split = boolean("Whether their offer to share the pot stands.")
    ready = boolean()
    bot = one_of(BOT_LEVELS, null=True)
    owes = integer("The penalty of a player who is out of a round that has yet to be scored.", null=True)
    removed_for = one_of(("left", "misses", "ruling"), null=True)
    commitment = string("What the player sent with `ready`, under `sealed_entropy`.", null=True)
    stand_in = boolean("Whether a bot holds the seat under a human's id.")
    former = many(FormerHolder, "Those who gave up the seat, the earliest first.")


class NextMiss(Schema):
    effect = one_of(("skips", "removes", "pauses", "abandons", "sits_out"))
    points = integer("What it would cost. Null if the hand would be scored as it stands.", null=True)


class PlayerResult(Schema):
    seat = integer()
    id = string("Who held the seat last.")
    bot = one_of(BOT_LEVELS, null=True)
    place = integer("From 1. Equals share a place. Null if the game was aborted or is void.", null=True)
    total = integer()
    net = integer("The total less the starting total. 0 if the game was aborted or is void.")
    state = one_of(("playing", "eliminated", "removed"))
    entries = integer("How many stakes the player puts in the pot. 0 if the game was aborted or is void.")
    shares = integer("How many shares of the pot the player takes. 0 if the game was aborted or is void.")
    stand_in = boolean("Whether a bot held the seat under a human's id. That human bears the result.")


class Result(Schema):
    revision = integer("The `seq` of the last event that changed the result. Settle again when it rises.")
    status = one_of(RESULT_STATUSES)
    reason = one_of(RESULT_REASONS)
    stacked = boolean("Whether the cards were chosen, in the sandbox.")
    variant = any_variant()
    reference = string("The game's own.", null=True)
    settle_by = one_of(
        ("net", "shares"),
        "`net`: pay `net` times a point's value. `shares`: each entry pays the stake, and shares divide the pot.",
    )
    standings = many(PlayerResult, "By seat.")


class CannotWin(Schema):
    seat = integer()
    because = one_of(CANNOT_WIN_BECAUSE, "`bonuses` never change who won.")


class View(Schema):
    id = string()
    variant = any_variant()
    options = nested(Options, "Every option of the variant, with defaults filled in.")
    rules = integer("The game's rules version.")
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
    resumes_at = moment("When an `idle` pause ends by itself.", null=True)
    ready_by = moment("When the wait for `ready` ends in an abort, or the break for a rejoin ends.", null=True)
    rejoin_total = integer("In the break for a rejoin: the total that a player would come back on.", null=True)
    split_shares = many(integer(), "By seat: what a split would give. Null unless one can be offered.", null=True)
    waiting_on = many(integer(), "The seats that must act now.")
    rounds = integer("How many the game has, not counting a tie-break. Null in Pool and Gin.", null=True)
    final_turn = boolean("Whether someone has gone out, so that this is the seat's last turn of the round.")
    wrong_declaration_points = integer("What one would cost `you`. Null in a game that refuses it.", null=True)
    leave_points = integer("What `leave` would cost. Null if not legal, or if the hand would be scored.", null=True)
    next_miss = nested(NextMiss, "What it would mean for `you` to miss a turn.", null=True)
    elimination_total = integer("The total that puts a player out of the game. Null if none does.", null=True)
    drop_eliminates = boolean("Whether a drop now would take `you` to that total.")
    wrong_declaration_eliminates = boolean("Whether a wrong declaration would.")
    miss_eliminates = boolean("Whether sitting out for the next miss would.")
    head = nested(Head, "Keep it as a receipt. Null only in a preview, or if the log is damaged.", null=True)
    cannot_win = many(CannotWin, "Only in a ruling's preview. As on the score sheet.", optional=True)
    damage = nested(
        Damage, "Present only if the log fails its check. Nothing else is then to be trusted.", optional=True
    )


class ViewWithEvents(View):
    events = many(Event, "What this request added to the log.")
    token = string(
        "The new token of a seat that a ruling gave to a human. Only the key that ruled gets it.", optional=True
    )


class Tokens(Schema):
    seats = many(string(null=True), "By seat. Null for a bot.")
    spectator = string()


class CreatedGame(View):
    tokens = nested(Tokens, "Left out if another API key made the request first.", optional=True)


class NewToken(Schema):
    token = string("Left out if another API key made the request first.", optional=True)


class EventPage(Schema):
    events = many(Event)
    version = integer("The last `seq` in the whole log.")
    damage = nested(Damage, "Present only if the log fails its check.", optional=True)


class MoveResult(Schema):
    status = integer("As the single move would have answered.")
    body = either("ViewWithEvents", "Problem", "The view if `status` is 200, else the problem.")


class MoveResults(Schema):
    results = many(MoveResult, "In the order sent.")


class Statuses(fields.List[str]):
    """A query's list of statuses, given by repeating the parameter or with commas."""

    def __init__(self, description: str) -> None:
        super().__init__(Choice(STATUSES, ""), metadata=about(description))

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> list[Any]:
        names = [name for each in value for name in each.split(",") if name.strip()]
        # Each is read alone, so that an error names the parameter and not a position in it.
        return [self.inner.deserialize(name) for name in dict.fromkeys(names)]


class GameSearch(PeriodQuery):
    player = text(64, "The id of a player who holds a seat, or held one before a substitution.")
    status = Statuses("Only games with this status, or with any of these. Repeat it, or use commas.")
    variant = variant_name("Only games of this variant.")
    reference = text(128, "The reference that the game was created with.")
    reference_prefix = text(128, "Only games whose reference starts with this.")
    waiting_on = text(64, "Only games that need a move from the player with this id.")
    since = Moment("Created at or after.")
    until = Moment("Created before.")
    cursor = text(64, "The `next_cursor` of the page before.")
    limit = counting(1, 200, "Games on a page.", load_default=50)
    statuses = Statuses("The same as `status`, but typed as a list, for generated clients.")


class Seat(Schema):
    seat = integer()
    id = string()
    bot = one_of(BOT_LEVELS, null=True)
    total = integer()
    state = one_of(PLAYER_STATES)


class Incidents(Schema):
    misses = integer("Turns missed.")
    wrong_declarations = integer()
    rulings = integer("Rulings made by an operator.")
    outages = integer("Times that a deadline was extended because the service was away.")


class GameSummary(Schema):
    id = string()
    variant = any_variant()
    status = one_of(STATUSES)
    reference = string(null=True)
    stacked = boolean()
    created_at = moment()
    ended_at = moment(null=True)
    players = many(Seat)
    winners = many(integer())
    former_players = many(string(), "The ids of those who were substituted, and hold no seat now.")
    round = integer("The latest round's number. Null before the first deal.", null=True)
    turn = nested(Turn, "Null unless the status is `playing`.", null=True)
    waiting_on = many(integer(), "The seats from which the game needs a move.")
    paused = boolean()
    result = nested(Result, "Null while the game is live.", null=True)
    incidents = nested(Incidents, "Counts for the whole game.")


class GamePage(Schema):
    games = many(GameSummary, "Newest first.")
    next_cursor = string("Null on the last page. Any other page may be short.", null=True)
