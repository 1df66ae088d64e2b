"""What each event of a round does to the state, from the deal to the scores."""

from rummy.rules import events
from rummy.rules.cards import Card, without
from rummy.rules.state import Miss, Player, Round, ScoredRound, State

# Stands for each card whose secret was redacted, so that a redacted log replays too.
HIDDEN = "??"


def hand_dealt(state: State, event: events.HandDealt) -> None:
    if state.round.number:
        _clear_table(state)
    data, secret = event["data"], event["secret"]
    state.players[data["seat"]].hand = tuple(secret["cards"]) if secret else (HIDDEN,) * data["count"]


def _clear_table(state: State) -> None:
    state.round = Round()
    for player in state.players:
        player.hand = player.taken = player.declared_melds = ()
        player.turns, player.outcome, player.shown = 0, None, False


def round_dealt(state: State, event: events.RoundDealt) -> None:
    data, secret = event["data"], event["secret"]
    stock = tuple(secret["stock"]) if secret else (HIDDEN,) * data["stock_count"]
    state.round = Round(data["round"], data["dealer"], data["wild_rank"], data["cut_card"], stock, (data["discard"],))


def card_drawn(state: State, event: events.CardDrawn) -> None:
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


def card_discarded(state: State, event: events.CardDiscarded | events.HandDeclared) -> None:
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


def hand_declared(state: State, event: events.HandDeclared) -> None:
    card_discarded(state, event)
    data = event["data"]
    player = state.players[data["seat"]]
    if data["verdict"] == "wrong":
        player.outcome = "wrong_declaration"
        state.wrong_declarations += 1
        return
    player.outcome, player.declared_melds = "declared", tuple(data["melds"])
    _show(player, [card for meld in data["melds"] for card in meld["cards"]])
    if state.round.first_out is None:
        state.round.first_out = player.seat


def _show(player: Player, cards: list[Card]) -> None:
    player.hand, player.shown = tuple(cards), True


def stock_reshuffled(state: State, event: events.StockReshuffled) -> None:
    table, secret = state.round, event["secret"]
    table.stock = tuple(secret["stock"]) if secret else (HIDDEN,) * event["data"]["count"]
    table.discards = table.discards[-1:]
    table.reshuffles += 1


def player_dropped(state: State, event: events.PlayerDropped) -> None:
    player = state.players[event["data"]["seat"]]
    player.outcome, player.misses = "dropped", 0


def turn_missed(state: State, event: events.TurnMissed) -> None:
    data = event["data"]
    player = state.players[data["seat"]]
    player.misses, player.last_miss = data["misses"], Miss(state.turn.number, data["deadline"])
    state.missed_turns += 1


def round_scored(state: State, event: events.RoundScored) -> None:
    data, totals_before = event["data"], state.totals
    for row in data["players"]:
        player = state.players[row["seat"]]
        player.total = row["total"]
        if shown := [card for meld in row["melds"] for card in meld["cards"]] + row["loose"]:
            _show(player, shown)
    for seat in data["eliminated"]:
        state.players[seat].gone = "eliminated"
    hands = tuple(player.hand for player in state.players)
    state.scored += (ScoredRound(event["seq"], data, state.round.wild_rank, hands, totals_before),)
