"""Folds events into state. Nothing here validates, shuffles or reads a clock, so an old log always replays the same."""

from rummy.rules.cards.notation import HIDDEN, Card, without
from rummy.rules.table import events
from rummy.rules.table.clock import bank_left, full_time, on_the_clock, time_left
from rummy.rules.table.events import EVENT_TYPES, Actor, Event
from rummy.rules.table.options import WEEK, with_defaults
from rummy.rules.table.payloads import Progress, RulingMade, SeatedPlayer, cards_shown
from rummy.rules.table.state import Holder, Miss, Player, Rejoin, Round, Ruling, ScoredRound, State, Stoppages, Turn
from rummy.rules.table.times import read_time, seconds_after

_NO_STOPPAGES = Stoppages()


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
    for each in state.players:
        each.time_bank_ms = 1000 * state.options["time_bank_seconds"]


def player_ready(state: State, event: events.PlayerReady) -> None:
    data = event["data"]
    player = state.players[data["seat"]]
    player.ready, player.entropy, player.commitment = True, data["entropy"], data.get("commitment")


def entropy_revealed(state: State, event: events.EntropyRevealed) -> None:
    state.players[event["data"]["seat"]].entropy = event["data"]["entropy"]


def player_removed(state: State, event: events.PlayerRemoved) -> None:
    player = state.players[event["data"]["seat"]]
    player.gone, player.removed_for = "removed", event["data"]["reason"]
    # One miss can remove several absent players, and none of them has outlasted another.
    miss = state.players[state.turn.seat].last_miss
    player.gone_since = miss.seq if miss and event["actor"] == "clock" else event["seq"]
    if state.status == "playing" and player.in_round:
        player.outcome = "removed"
    state.split_offers = ()


def player_sat_out(state: State, event: events.PlayerSatOut) -> None:
    player = state.players[event["data"]["seat"]]
    player.outcome, player.misses = "sat_out", 0


def rejoin_offered(state: State, event: events.RejoinOffered) -> None:
    state.status, state.stoppages = "waiting", _NO_STOPPAGES
    state.may_rejoin, state.rejoin_total = tuple(event["data"]["seats"]), event["data"]["total"]


def player_rejoined(state: State, event: events.PlayerRejoined) -> None:
    seat, total = event["data"]["seat"], event["data"]["total"]
    player = state.players[seat]
    state.rejoins += (Rejoin(seq=event["seq"], seat=seat, id=player.id, total=total, change=total - player.total),)
    player.total, player.gone, player.gone_since, player.misses = total, None, 0, 0
    state.may_rejoin, state.split_offers = _but(seat, state.may_rejoin), ()


def _but(seat: int, seats: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(each for each in seats if each != seat)


def token_reissued(state: State, event: events.TokenReissued) -> None:
    state.reissues += (event["data"]["seat"],)


def game_finished(state: State, event: events.GameFinished) -> None:
    data = event["data"]
    state.status, state.winners, state.bonuses = "finished", tuple(data["winners"]), tuple(data.get("bonuses", ()))
    state.shares = tuple(data.get("shares", ()))
    for bonus in state.bonuses:
        state.players[bonus["seat"]].total += bonus["points"]
    _end(state)


def game_aborted(state: State, event: events.GameAborted) -> None:
    state.status, state.aborted_for = "aborted", event["data"]["reason"]
    _end(state)


def _end(state: State) -> None:
    state.ended_at, state.revision, state.paused = state.at, state.version, None
    state.resumes_at, state.may_rejoin = None, ()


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
    _note_play(state, event["actor"])


def _note_play(state: State, actor: Actor) -> None:
    state.played |= actor in ("player", "bot")
    state.idle_pause_ran_out &= actor != "player"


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
    player.misses, player.last_miss = data["misses"], Miss(state.turn.number, data["deadline"], event["seq"])
    state.missed_turns += 1


def round_scored(state: State, event: events.RoundScored) -> None:
    data, totals_before = event["data"], state.totals
    for row in data["players"]:
        player = state.players[row["seat"]]
        player.total = row["total"]
        if shown := cards_shown(row):
            player.show(shown)
    for seat in data["eliminated"]:
        state.players[seat].gone, state.players[seat].gone_since = "eliminated", event["seq"]
    state.split_offers = ()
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
            state.stoppages = state.stoppages._replace(outages=state.stoppages.outages + 1, back_at=back_at)
        case "adjust":
            _adjust(state, data)
        case "void":
            state.void, state.winners, state.revision = True, (), state.version
        case "pause":
            _pause(state, actor)
        case "resume":
            state.paused, state.resumes_at, state.idle_pause_ran_out = None, None, actor == "clock"
            state.stoppages = state.stoppages._replace(left_ms=None, resumes=state.stoppages.resumes + 1)
            if data["seat"] is not None:  # the player who sent `ready` is plainly back
                state.players[data["seat"]].misses = 0
        case "substitute" if data["seat"] is not None:
            _substitute(state, state.players[data["seat"]], data["player"])


def _pause(state: State, actor: Actor) -> None:
    if not state.paused:
        _charge_time_bank(state)
        state.stoppages = state.stoppages._replace(left_ms=time_left(state, state.at))
    state.paused = "ruling" if actor == "operator" else "idle"
    state.resumes_at = seconds_after(state.at, WEEK) if state.paused == "idle" and state.rules_version >= 3 else None
    state.turn = state.turn._replace(deadline=None)


def _charge_time_bank(state: State) -> None:
    state.players[state.turn.seat].time_bank_ms = bank_left(state, state.at)


def _adjust(state: State, data: RulingMade) -> None:
    if not state.ended:
        state.split_offers = ()  # they were offers of other shares
    if state.ended and data["totals"] != state.totals:
        state.revision = state.version
    for player, total in zip(state.players, data["totals"], strict=True):
        player.total = total
    state.winners = tuple(data["winners"])


def _substitute(state: State, player: Player, new: SeatedPlayer) -> None:
    rounds_over = state.round.number - (state.status == "playing" and player.in_round)
    state.former += (Holder(player.seat, player.id, player.bot, rounds_over),)
    state.reissues += (player.seat,)
    if player.seat == state.turn.seat:
        _charge_time_bank(state)
    player.id, player.bot, player.misses, player.last_miss = new["id"], new["bot"], 0, None
    state.split_offers = _but(player.seat, state.split_offers)
    # The seat's entropy stands until a newcomer's `ready` replaces it, so the shuffle has one recipe for every game.
    if state.rules_version >= 3 and not state.turn.number:
        player.ready = False
    player.ready |= player.bot is not None
    if (left := state.stoppages.left_ms) is not None and player.seat in on_the_clock(state):
        state.stoppages = state.stoppages._replace(left_ms=max(left, full_time(state)))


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
        case "player_sat_out":
            player_sat_out(state, event)
        case "rejoin_offered":
            rejoin_offered(state, event)
        case "player_rejoined":
            player_rejoined(state, event)
        case "rejoin_passed":
            state.may_rejoin = _but(event["data"]["seat"], state.may_rejoin)
        case "split_offered":
            state.split_offers += (event["data"]["seat"],)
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
            _note_play(state, event["actor"])
    apply_progress(state, event["data"])


def apply_progress(state: State, data: Progress) -> None:
    if "turn" in data:
        turn = data["turn"]
        if turn["number"] == state.turn.number:
            state.turn = state.turn._replace(deadline=turn["deadline"])
            return
        _charge_time_bank(state)
        state.status, state.phase, state.stoppages = "playing", turn["phase"], _NO_STOPPAGES
        state.turn = Turn(turn["number"], turn["seat"], turn["deadline"])
        state.round.turns += 1
        state.players[turn["seat"]].turns += 1
    elif "round_over" in data:
        _charge_time_bank(state)
        state.status = "scoring"
    elif "ready_by" in data:
        state.ready_by = data["ready_by"]
        if state.paused:
            state.stoppages = state.stoppages._replace(left_ms=read_time(state.ready_by) - read_time(state.at))
