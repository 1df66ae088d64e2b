"""Folds events into state. It never validates, shuffles or reads a clock, so an old log always replays the same."""

from collections.abc import Iterable
from typing import assert_never

from rummy.rules import events
from rummy.rules.cards import Card, without
from rummy.rules.events import EVENT_TYPES as EVENT_TYPES
from rummy.rules.events import Event
from rummy.rules.events.data import Progress
from rummy.rules.options import with_defaults
from rummy.rules.state import Player, Round, ScoredRound, State, Turn
from rummy.rules.variants import VARIANTS

# Stands for each card whose secret was redacted, so that a redacted log replays too.
HIDDEN = "??"


def replay(log: Iterable[Event]) -> State:
    state = State()
    for event in log:
        evolve(state, event)
    return state


def evolve(state: State, event: Event) -> None:
    """Changes `state` in place. Copy a state that anyone else holds."""
    state.version = event["seq"]
    state.at = event["at"]
    match event["type"]:
        case "card_drawn":
            _card_drawn(state, event)
        case "card_discarded":
            _card_discarded(state, event)
        case "game_created":
            _game_created(state, event)
        case "player_ready":
            _player_ready(state, event)
        case "hand_dealt":
            _hand_dealt(state, event)
        case "round_dealt":
            _round_dealt(state, event)
        case "hand_declared":
            _hand_declared(state, event)
        case "stock_reshuffled":
            _stock_reshuffled(state, event)
        case "player_dropped":
            _player_dropped(state, event)
        case "turn_missed":
            _turn_missed(state, event)
        case "player_removed":
            _player_removed(state, event)
        case "token_reissued":
            _token_reissued(state, event)
        case "ruling_made":
            _ruling_made(state, event)
        case "round_scored":
            _round_scored(state, event)
        case "game_finished":
            _game_finished(state, event)
        case "game_aborted":
            _game_aborted(state, event)
        case _ if event["type"] not in EVENT_TYPES:  # a damaged log, or one from a later release
            raise ValueError("The event is of an unknown type.")
        case _:
            assert_never(event)
    apply_progress(state, event["data"])


def apply_progress(state: State, data: Progress) -> None:
    if "turn" in data:
        turn = data["turn"]
        state.status = "playing"
        state.turn = Turn(turn["number"], turn["seat"], turn["deadline"])
        state.round.turns += 1
        state.players[turn["seat"]].turns += 1
    elif "round_over" in data:
        state.status = "scoring"


def _game_created(state: State, event: events.GameCreated) -> None:
    data, secret = event["data"], event["secret"]
    state.created_at = event["at"]
    state.app, state.variant, state.rules_version = data["app"], data["variant"], data["rules"]
    state.options = with_defaults(VARIANTS[state.variant].options, data["options"], len(data["players"]))
    state.reference, state.stacked = data["reference"], data["stacked"]
    if secret:
        state.seed, state.stacked_rounds = secret["seed"], tuple(secret.get("stacked_rounds", ()))
    waits = state.options["wait_for_ready"]
    state.players = tuple(
        Player(seat, player["id"], player["bot"], data["starting_total"], ready=not waits or player["bot"] is not None)
        for seat, player in enumerate(data["players"])
    )


def _player_ready(state: State, event: events.PlayerReady) -> None:
    player = state.players[event["data"]["seat"]]
    player.ready, player.entropy = True, event["data"]["entropy"]


def _hand_dealt(state: State, event: events.HandDealt) -> None:
    if state.round.number:
        _clear_table(state)
    data, secret = event["data"], event["secret"]
    state.players[data["seat"]].hand = tuple(secret["cards"]) if secret else (HIDDEN,) * data["count"]


def _clear_table(state: State) -> None:
    state.round = Round()
    for player in state.players:
        player.hand = player.taken = player.declared_melds = ()
        player.turns, player.outcome, player.shown = 0, None, False


def _round_dealt(state: State, event: events.RoundDealt) -> None:
    data, secret = event["data"], event["secret"]
    stock = tuple(secret["stock"]) if secret else (HIDDEN,) * data["stock_count"]
    state.round = Round(data["round"], data["dealer"], data["wild_rank"], data["cut_card"], stock, (data["discard"],))


def _card_drawn(state: State, event: events.CardDrawn) -> None:
    data, table = event["data"], state.round
    player = state.players[data["seat"]]
    if data["from"] == "stock":
        secret = event["secret"]
        card = secret["card"] if secret else HIDDEN
        table.stock = table.stock[1:]
    else:
        card = data["card"]
        table.discards = table.discards[:-1]
        player.taken += (card,)
    player.hand += (card,)
    state.drawn = card


def _card_discarded(state: State, event: events.CardDiscarded | events.HandDeclared) -> None:
    data, table = event["data"], state.round
    player, card = state.players[data["seat"]], data["card"]
    player.hand = without(player.hand, card if card in player.hand else HIDDEN)
    if card in player.taken:
        player.taken = without(player.taken, card)
    if player.misses and event["actor"] in ("player", "bot"):
        player.misses = 0
    table.discards += (card,)
    table.top_was_dealt = False
    state.drawn = None


def _hand_declared(state: State, event: events.HandDeclared) -> None:
    _card_discarded(state, event)
    data = event["data"]
    player = state.players[data["seat"]]
    if data["verdict"] == "wrong":
        player.outcome = "wrong_declaration"
        return
    player.outcome, player.declared_melds = "declared", tuple(data["melds"])
    _show(player, [card for meld in data["melds"] for card in meld["cards"]])
    if state.round.first_out is None:
        state.round.first_out = player.seat


def _show(player: Player, cards: list[Card]) -> None:
    player.hand, player.shown = tuple(cards), True


def _stock_reshuffled(state: State, event: events.StockReshuffled) -> None:
    table, secret = state.round, event["secret"]
    table.stock = tuple(secret["stock"]) if secret else (HIDDEN,) * event["data"]["count"]
    table.discards = table.discards[-1:]
    table.reshuffles += 1


def _player_dropped(state: State, event: events.PlayerDropped) -> None:
    player = state.players[event["data"]["seat"]]
    player.outcome, player.misses = "dropped", 0


def _turn_missed(state: State, event: events.TurnMissed) -> None:
    state.players[event["data"]["seat"]].misses = event["data"]["misses"]


def _player_removed(state: State, event: events.PlayerRemoved) -> None:
    player = state.players[event["data"]["seat"]]
    player.gone = "removed"
    if state.status == "playing" and player.in_round:
        player.outcome = "removed"


def _token_reissued(state: State, event: events.TokenReissued) -> None:
    state.reissues += (event["data"]["seat"],)


def _ruling_made(state: State, event: events.RulingMade) -> None:
    data = event["data"]
    state.rulings += ({"seq": event["seq"], "at": event["at"], **data},)
    if data["kind"] == "adjust":
        for player, total in zip(state.players, data["totals"], strict=True):
            player.total = total
        state.winners = tuple(data["winners"])


def _round_scored(state: State, event: events.RoundScored) -> None:
    data = event["data"]
    for row in data["players"]:
        player = state.players[row["seat"]]
        player.total = row["total"]
        if shown := [card for meld in row["melds"] for card in meld["cards"]] + row["loose"]:
            _show(player, shown)
    for seat in data["eliminated"]:
        state.players[seat].gone = "eliminated"
    hands = tuple(player.hand for player in state.players)
    state.scored += (ScoredRound(event["seq"], data, state.round.wild_rank, hands),)


def _game_finished(state: State, event: events.GameFinished) -> None:
    state.status, state.ended_at, state.winners = "finished", event["at"], tuple(event["data"]["winners"])


def _game_aborted(state: State, event: events.GameAborted) -> None:
    state.status, state.ended_at = "aborted", event["at"]
