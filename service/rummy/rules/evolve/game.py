"""What each event of the game as a whole does to the state: seating, rulings and the end."""

from rummy.rules import events
from rummy.rules.options import with_defaults
from rummy.rules.state import Player, State
from rummy.rules.variants import VARIANTS


def game_created(state: State, event: events.GameCreated) -> None:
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


def player_ready(state: State, event: events.PlayerReady) -> None:
    player = state.players[event["data"]["seat"]]
    player.ready, player.entropy = True, event["data"]["entropy"]


def player_removed(state: State, event: events.PlayerRemoved) -> None:
    player = state.players[event["data"]["seat"]]
    player.gone = "removed"
    if state.status == "playing" and player.in_round:
        player.outcome = "removed"


def token_reissued(state: State, event: events.TokenReissued) -> None:
    state.reissues += (event["data"]["seat"],)


def ruling_made(state: State, event: events.RulingMade) -> None:
    data = event["data"]
    state.rulings += ({"seq": event["seq"], "at": event["at"], **data},)
    if data["kind"] == "adjust":
        for player, total in zip(state.players, data["totals"], strict=True):
            player.total = total
        state.winners = tuple(data["winners"])


def game_finished(state: State, event: events.GameFinished) -> None:
    state.status, state.ended_at, state.winners = "finished", event["at"], tuple(event["data"]["winners"])


def game_aborted(state: State, event: events.GameAborted) -> None:
    state.status, state.ended_at = "aborted", event["at"]
