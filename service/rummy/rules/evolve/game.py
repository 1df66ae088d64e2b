"""What each event of the game as a whole does to the state: seating, tokens and the end."""

from rummy.rules import events
from rummy.rules.options import with_defaults
from rummy.rules.state import Player, State
from rummy.rules.times import seconds_after
from rummy.rules.variants import VARIANTS


def game_created(state: State, event: events.GameCreated) -> None:
    data, secret = event["data"], event["secret"]
    state.created_at = event["at"]
    state.app, state.variant, state.rules_version = data["app"], data["variant"], data["rules"]
    state.options = with_defaults(VARIANTS[state.variant].options, data["options"], len(data["players"]))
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
    state.status, state.winners = "finished", tuple(event["data"]["winners"])
    _end(state)


def game_aborted(state: State, event: events.GameAborted) -> None:
    state.status, state.aborted_for = "aborted", event["data"]["reason"]
    _end(state)


def _end(state: State) -> None:
    state.ended_at, state.revision, state.paused = state.at, state.version, None
