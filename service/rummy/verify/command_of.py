"""Works out which command an event answers, and has the rules decide it again."""

import re
from typing import Any

from rummy.rules.commands import BOT_LEVELS, RULING_KINDS, CreateGame, MakeRuling, Move, ReissueToken
from rummy.rules.decide import clock, moves, rulings, scoring, seating
from rummy.rules.decide.decision import Decision
from rummy.rules.events import FORMAT_VERSION, RULES_VERSION, Event, Json
from rummy.rules.state import State
from rummy.rules.variants import VARIANTS
from rummy.verify.bundles import is_seq


class Objection(Exception):
    """What is wrong with an event, in words that follow "Event 12 "."""


def decide_again(decision: Decision, event: Event) -> None:
    """`event` is the first that the command led to. Whatever passes from it into the command is checked here."""
    state, data = decision.state, event["data"]
    if (event["type"] == "game_created") != (event["seq"] == 1):
        raise Objection("is out of place: a game is created once, by its first event")
    match event["type"]:
        case "game_created":
            seating.create_game(decision, _creation(data, event["secret"]))
        case "round_scored":
            scoring.score_round(decision)
        case "turn_missed" | "game_aborted":
            clock.call_time(decision)
        case "ruling_made":
            rulings.make_ruling(decision, _ruling(data))
        case "token_reissued":
            seat = None if data["seat"] is None else _seat(state, data)
            rulings.reissue_token(decision, ReissueToken(seat, _text(data, "key_id")))
        case _:
            moves.play(decision, _move(state, event))


def _move(state: State, event: Event) -> Move:
    data = event["data"]
    match event["type"]:
        case "card_drawn":
            return Move(_seat(state, data), "draw_stock" if data["from"] == "stock" else "draw_discard")
        case "card_discarded" if event["actor"] == "referee" and state.drawn:
            # The referee throws the drawn card of one who leaves, and then removes them.
            return Move(state.turn.seat, "leave")
        case "card_discarded":
            return Move(_seat(state, data), "discard", data["card"])
        case "hand_declared":
            seat = _seat(state, data)
            return Move(seat, "declare", data["card"], _groups(state.players[seat].hand, event))
        case "player_dropped":
            return Move(_seat(state, data), "drop")
        case "player_removed":
            return Move(_seat(state, data), "leave")
        case "player_ready":
            return Move(_seat(state, data), "ready", entropy=_text(data, "entropy", optional=True))
    raise Objection("is out of place: no move, deadline or ruling leads to it here")


def _groups(hand: tuple[str, ...], event: Event) -> list[list[str]] | None:
    data, secret = event["data"], event["secret"]
    if data["verdict"] == "valid":
        return [meld["cards"] for meld in data["melds"]]
    if secret is not None:
        return [meld["cards"] for meld in secret["melds"]] if secret["melds_sent"] else None
    # Any hand can be grouped wrongly, so a verdict on withheld melds can only be taken as given.
    singles = [[card] for card in hand]
    if data["card"] in hand:
        singles.remove([data["card"]])
    return singles


def _creation(data: Json, secret: Json | None) -> CreateGame:
    for name, known in (("format", FORMAT_VERSION), ("rules", RULES_VERSION)):
        if data[name] != known:
            version = data[name] if is_seq(data[name]) else "unknown"
            raise Objection(f"has {name} version {version}, and this release can verify only version {known}")
    if data["variant"] not in VARIANTS:
        raise Objection("names a variant that the rules do not have")
    for player in data["players"]:
        if not 0 < len(_text(player, "id")) <= 64 or player["bot"] not in (None, *BOT_LEVELS):
            raise Objection("seats a player whose id or bot level is not allowed")
    if secret is not None and not re.fullmatch("[0-9a-f]{64}", secret["seed"]):
        raise Objection("does not seal a 256-bit seed")
    return CreateGame(
        app=_text(data, "app"),
        variant=data["variant"],
        players=data["players"],
        seed=secret["seed"] if secret else "",
        options=data["options"],
        reference=_text(data, "reference", optional=True),
        stacked_rounds=secret.get("stacked_rounds", ()) if secret else (),
    )


def _ruling(data: Json) -> MakeRuling:
    numbers = [data[name] for name in ("seat", "amount", "from_seat")]
    if data["kind"] not in RULING_KINDS or not all(number is None or type(number) is int for number in numbers):
        raise Objection("is not a ruling that an operator can make")
    if not _text(data, "reason") or not _text(data, "key_id"):
        raise Objection("is a ruling that lacks its reason or its key")
    return MakeRuling(data["kind"], data["reason"], data["key_id"], *numbers)


def _seat(state: State, data: Json) -> int:
    if type(seat := data["seat"]) is not int or not 0 <= seat < len(state.players):
        raise Objection("names a seat that the table does not have")
    return seat


def _text(data: Json, name: str, *, optional: bool = False) -> Any:
    if not isinstance(data[name], str) and not (optional and data[name] is None):
        raise Objection(f"has something other than text as its {name}")
    return data[name]
