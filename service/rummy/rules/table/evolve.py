"""Folds events into state. Nothing here validates, shuffles or reads a clock, so an old log always replays the same."""

from rummy.rules.cards.notation import HIDDEN, Card, without
from rummy.rules.table import events
from rummy.rules.table.events import EVENT_TYPES, Actor, Event
from rummy.rules.table.options import with_defaults
from rummy.rules.table.payloads import Progress, RulingMade, SeatedPlayer, cards_shown
from rummy.rules.table.state import Holder, Miss, Player, Round, Ruling, ScoredRound, State, Turn
from rummy.rules.table.times import read_time, seconds_after


def game_created(state: State, event: events.GameCreated) -> None:
    data, secret = event["data"], event["secret"]
    state.created_at = event["at"]
    state.app, state.variant, state.rules_version = data["app"], data["variant"], data["rules"]
    state.options = with_defaults(state.rules.options, data["options"], len(data["players"]))
    state.reference, state.stacked = data["reference"], data["stacked"]
    if secret:
        state.seed, state.stacked_rounds = secret["seed"], tuple(secret.get("stacked_rounds", ()))
    state.starting_total = data["starting_total"]
    state.ready_by = seconds_after(event["at"], state.options["ready_seconds"])
    waits = state.options["wait_for_ready"]
    state.players = tuple(
        Player(seat, player["id"], player["bot"], data["starting_total"], ready=not waits or player["bot"] is not None)
        for seat, player in enumerate(data["players"])
    )


def player_ready(state: State, event: events.PlayerReady) -> None:
    data = event["data"]
    player = state.players[data["seat"]]
    player.ready, player.entropy, player.commitment = True, data["entropy"], data.get("commitment")


def entropy_revealed(state: State, event: events.EntropyRevealed) -> None:
    state.players[event["data"]["seat"]].entropy = event["data"]["entropy"]


def player_removed(state: State, event: events.PlayerRemoved) -> None:
    player = state.players[event["data"]["seat"]]
    player.gone, player.removed_for = "removed", event["data"]["reason"]
    if state.status == "playing" and player.in_round:
        player.outcome = "removed"


def token_reissued(state: State, event: events.TokenReissued) -> None:
    state.reissues += (event["data"]["seat"],)


def game_finished(state: State, event: events.GameFinished) -> None:
    data = event["data"]
    state.status, state.winners, state.bonuses = "finished", tuple(data["winners"]), tuple(data.get("bonuses", ()))
    for bonus in state.bonuses:
        state.players[bonus["seat"]].total += bonus["points"]
    _end(state)


def game_aborted(state: State, event: events.GameAborted) -> None:
    state.status, state.aborted_for = "aborted", event["data"]["reason"]
    _end(state)


def _end(state: State) -> None:
    state.ended_at, state.revision, state.paused = state.at, state.version, None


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
    upcard = data["discard"]
    state.round = Round(data["round"], data["dealer"], data["wild_rank"], data["cut_card"], stock, (upcard,), upcard)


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
    state.phase, state.drawn = "discard", card


def throw(state: State, player: Player, card: Card, actor: Actor) -> None:
    """Moves a card from the player's hand to the discards. Only their own move ends a run of misses."""
    table = state.round
    player.hand = without(player.hand, card if card in player.hand else HIDDEN)
    if card in player.taken:
        player.taken = without(player.taken, card)
    if player.misses and actor in ("player", "bot"):
        player.misses = 0
    table.discards += (card,)
    table.top_was_dealt = False
    state.phase, state.drawn = "draw", None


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
        if shown := cards_shown(row):
            player.show(shown)
    for seat in data["eliminated"]:
        state.players[seat].gone = "eliminated"
    hands = tuple(player.hand for player in state.players)
    state.scored += (ScoredRound(event["seq"], data, state.round.wild_rank, hands, totals_before),)


def ruling_made(state: State, event: events.RulingMade) -> None:
    data, actor = event["data"], event["actor"]
    ruling: Ruling = {"seq": event["seq"], "at": event["at"], "actor": actor, **data}
    # A decision adds the new deadline after it has applied the event, and its state must equal a replay's.
    ruling.pop("turn", None)
    ruling.pop("ready_by", None)
    state.rulings += (ruling,)
    match data["kind"]:
        case "note" if "outage" in data:
            back_at = read_time(data["outage"]["until"])
            state.turn = state.turn._replace(outages=state.turn.outages + 1, back_at=back_at)
        case "adjust":
            _adjust(state, data)
        case "void":
            state.void, state.winners, state.revision = True, (), state.version
        case "pause":
            state.paused = "ruling" if actor == "operator" else "idle"
            state.turn = state.turn._replace(deadline=None)
        case "resume":
            state.paused = None
            if data["seat"] is not None:  # the player who sent `ready` is plainly back
                state.players[data["seat"]].misses = 0
        case "substitute" if data["seat"] is not None:
            _substitute(state, state.players[data["seat"]], data["player"])


def _adjust(state: State, data: RulingMade) -> None:
    if state.ended and data["totals"] != state.totals:
        state.revision = state.version
    for player, total in zip(state.players, data["totals"], strict=True):
        player.total = total
    state.winners = tuple(data["winners"])


def _substitute(state: State, player: Player, new: SeatedPlayer) -> None:
    state.former += (Holder(player.seat, player.id, player.bot),)
    state.reissues += (player.seat,)
    player.id, player.bot, player.misses, player.last_miss = new["id"], new["bot"], 0, None
    player.ready |= player.bot is not None


def apply_event(state: State, event: Event) -> None:
    """Applies one event, in place, to a state that already has its `rules`."""
    state.version = event["seq"]
    state.at = event["at"]
    match event["type"]:
        case "card_drawn":
            card_drawn(state, event)
        case "card_discarded":
            throw(state, state.players[event["data"]["seat"]], event["data"]["card"], event["actor"])
        case "game_created":
            game_created(state, event)
        case "player_ready":
            player_ready(state, event)
        case "entropy_revealed":
            entropy_revealed(state, event)
        case "hand_dealt":
            hand_dealt(state, event)
        case "round_dealt":
            round_dealt(state, event)
        case "turn_missed":
            turn_missed(state, event)
        case "player_removed":
            player_removed(state, event)
        case "token_reissued":
            token_reissued(state, event)
        case "ruling_made":
            ruling_made(state, event)
        case "round_scored":
            round_scored(state, event)
        case "game_finished":
            game_finished(state, event)
        case "game_aborted":
            game_aborted(state, event)
        case _ if event["type"] not in EVENT_TYPES:  # a damaged log, or one from a later release
            raise ValueError("The event is of an unknown type.")
        case _:
            state.rules.evolve(state, event)
    apply_progress(state, event["data"])


def apply_progress(state: State, data: Progress) -> None:
    if "turn" in data:
        turn = data["turn"]
        if turn["number"] == state.turn.number:
            state.turn = state.turn._replace(deadline=turn["deadline"])
            return
        state.status, state.phase = "playing", turn["phase"]
        state.turn = Turn(turn["number"], turn["seat"], turn["deadline"])
        state.round.turns += 1
        state.players[turn["seat"]].turns += 1
    elif "round_over" in data:
        state.status = "scoring"
    elif "ready_by" in data:
        state.ready_by = data["ready_by"]
