"""What each kind of ruling does to the state. A removal or an abort has an event of its own, which follows."""

from rummy.rules import events
from rummy.rules.events.data import RulingMade, SeatedPlayer
from rummy.rules.state import Holder, Player, Ruling, State
from rummy.rules.times import read_time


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
