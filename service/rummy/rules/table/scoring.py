"""What comes between two rounds: the scores, any break for a rejoin, and then the next deal or the end of the game."""

from rummy.rules.table.clock import full_time_from
from rummy.rules.table.dealing import deal
from rummy.rules.table.decision import Decision
from rummy.rules.table.events import Actor
from rummy.rules.table.refusal import Refusal


def score_round(decision: Decision) -> None:
    state, variant = decision.state, decision.state.rules
    if state.status != "scoring":
        raise Refusal("wrong_phase", "No round is waiting to be scored.")

    decision.emit("round_scored", "referee", variant.score(decision))

    if len(variant.next_to_be_dealt(state)) > 1 and (offer := variant.rejoin_offer(state)):
        decision.emit("rejoin_offered", "referee", offer)
        decision.set_deadline(full_time_from(state, decision.at))
    else:
        _deal_or_finish(decision)


def _deal_or_finish(decision: Decision) -> None:
    state = decision.state
    players = state.rules.next_to_be_dealt(state)
    if len(players) > 1:
        deal(decision, players)
    elif not state.played and any(player.outcome == "sat_out" for player in state.players):
        decision.emit("game_aborted", "referee", {"reason": "abandoned"})
    else:
        decision.emit("game_finished", "referee", state.rules.finish(state))


def answer_rejoin(decision: Decision, seat: int, actor: Actor, *, rejoins: bool) -> None:
    state = decision.state
    if rejoins:
        decision.emit("player_rejoined", actor, {"seat": seat, "total": state.rejoin_total})
    else:
        decision.emit("rejoin_passed", actor, {"seat": seat})
    _split_if_agreed(decision)
    if not state.may_rejoin and not state.ended:
        _deal_or_finish(decision)


def offer_split(decision: Decision, seat: int) -> None:
    decision.emit("split_offered", "player", {"seat": seat})
    _split_if_agreed(decision)


def _split_if_agreed(decision: Decision) -> None:
    """Finishes the game if everyone has offered a split. It waits for those who may rejoin, who would have a say."""
    state = decision.state
    seats = [player.seat for player in state.remaining]
    if sorted(state.split_offers) == seats and not state.may_rejoin:
        shares = state.rules.split_shares(state)
        decision.emit("game_finished", "referee", {"winners": seats, "totals": state.totals, "shares": shares})
