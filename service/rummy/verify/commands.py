"""Turns a logged event back into its command. The event may be forged, so every value taken from it is checked."""

import re

from rummy.rules.games import VARIANTS
from rummy.rules.table import events
from rummy.rules.table.commands import (
    BOT_LEVELS,
    RULES_VERSION,
    RULING_KINDS,
    CallTime,
    Command,
    CreateGame,
    MakeRuling,
    Move,
    NewPlayer,
    NoteOutage,
    ReissueToken,
    ScoreRound,
    is_known_version,
)
from rummy.rules.table.events import EVENT_TYPES, FORMAT_VERSION, Event
from rummy.rules.table.payloads import SeatedPlayer
from rummy.rules.table.state import State
from rummy.rules.table.times import read_time
from rummy.verify.documents import is_seq
from rummy.verify.report import InvalidEvent

_NO_COMMAND = "is out of place: no move, deadline or ruling leads to it here"


def command_of(state: State, event: Event) -> Command | CreateGame:
    """Returns the command whose first event this is. `state` is the game just before it."""
    if (event["type"] == "game_created") != (event["seq"] == 1):
        raise InvalidEvent("is out of place: a game is created once, by its first event")
    if event["type"] not in EVENT_TYPES:
        raise InvalidEvent(_NO_COMMAND)
    match event["type"]:
        case "game_created":
            return _create_game(event)
        case "player_ready":
            ready = event["data"]
            entropy = None if ready["entropy"] is None else _text(ready["entropy"], "entropy")
            return Move(_seat(state, ready["seat"]), "ready", entropy=entropy, commitment=ready.get("commitment"))
        case "entropy_revealed":
            seat = _seat(state, event["data"]["seat"])
            return Move(seat, "reveal", entropy=_text(event["data"]["entropy"], "entropy"))
        case "card_drawn":
            seat = _seat(state, event["data"]["seat"])
            return Move(seat, "draw_stock" if event["data"]["from"] == "stock" else "draw_discard")
        case "card_discarded":
            if event["actor"] == "referee" and state.drawn:
                # When a player leaves in mid-turn, the referee first discards the card that they drew.
                return Move(state.turn.seat, "leave")
            return Move(_seat(state, event["data"]["seat"]), "discard", event["data"]["card"])
        case "player_removed":
            return Move(_seat(state, event["data"]["seat"]), "leave")
        case "player_rejoined":
            return Move(_seat(state, event["data"]["seat"]), "rejoin")
        case "rejoin_passed":
            return CallTime() if event["actor"] == "clock" else Move(_seat(state, event["data"]["seat"]), "pass")
        case "split_offered":
            return Move(_seat(state, event["data"]["seat"]), "offer_split")
        case "turn_missed" | "game_aborted":
            return CallTime()
        case "round_scored":
            return ScoreRound()
        case "ruling_made":
            return _ruling(state, event)
        case "token_reissued":
            holder = None if event["data"]["seat"] is None else _seat(state, event["data"]["seat"])
            return ReissueToken(holder, _text(event["data"]["key_id"], "key_id"))
        case "hand_dealt" | "round_dealt" | "game_finished" | "player_sat_out" | "rejoin_offered":
            raise InvalidEvent(_NO_COMMAND)
        case _:
            if "seat" in event["data"]:
                _seat(state, event["data"].get("seat"))
            if move := state.rules.move_behind(state, event):
                return move
            raise InvalidEvent(_NO_COMMAND)


def _create_game(event: events.GameCreated) -> CreateGame:
    data, secret = event["data"], event["secret"]
    if data["format"] != FORMAT_VERSION:
        raise _unknown_version("format", data["format"], FORMAT_VERSION)
    if not is_known_version(data["rules"]):
        raise _unknown_version("rules", data["rules"], RULES_VERSION)
    if data["variant"] not in VARIANTS:
        raise InvalidEvent("names a variant that the rules do not have")
    if secret is not None and not re.fullmatch("[0-9a-f]{64}", secret["seed"]):
        raise InvalidEvent("does not seal a 256-bit seed")
    return CreateGame(
        app=_text(data["app"], "app"),
        variant=data["variant"],
        players=[_new_player(player) for player in data["players"]],
        seed=secret["seed"] if secret else "",
        options=data["options"],
        reference=None if data["reference"] is None else _text(data["reference"], "reference"),
        stacked_rounds=secret.get("stacked_rounds", ()) if secret else (),
        rules_version=data["rules"],
        key_id=_text(data.get("key_id"), "key_id") if data["rules"] >= 3 else "",
    )


def _new_player(player: SeatedPlayer) -> NewPlayer:
    if not 0 < len(_text(player["id"], "id")) <= 64 or player["bot"] not in (None, *BOT_LEVELS):
        raise InvalidEvent("seats a player whose id or bot level is not allowed")
    return {"id": player["id"], "bot": player["bot"]}


def _unknown_version(name: str, version: object, latest: int) -> InvalidEvent:
    if not is_seq(version):
        return InvalidEvent(f"has a {name} version that no release has")
    return InvalidEvent(
        f"has {name} version {version}, and this release knows none newer than {latest}. Verify it with a later release"
    )


def _ruling(state: State, event: events.RulingMade) -> Command:
    data = event["data"]
    if "outage" in data:
        return NoteOutage(read_time(data["outage"]["since"]), read_time(data["outage"]["until"]))
    if data["kind"] == "resume" and event["actor"] == "player":
        return Move(_seat(state, data["seat"]), "ready")
    if data["kind"] == "resume" and event["actor"] == "clock":
        return CallTime()
    numbers = data["seat"], data["amount"], data["from_seat"], data.get("seconds")
    if data["kind"] not in RULING_KINDS or not all(number is None or type(number) is int for number in numbers):
        raise InvalidEvent("is not a ruling that an operator can make")
    if not _text(data["reason"], "reason") or not _text(data["key_id"], "key_id"):
        raise InvalidEvent("is a ruling that lacks its reason or its key")
    player = _new_player(data["player"]) if "player" in data else None
    return MakeRuling(data["kind"], data["reason"], data["key_id"], *numbers, player)


def _seat(state: State, seat: object) -> int:
    if type(seat) is not int or not 0 <= seat < len(state.players):
        raise InvalidEvent("names a seat that the table does not have")
    return seat


def _text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise InvalidEvent(f"has something other than text as its {name}")
    return value
