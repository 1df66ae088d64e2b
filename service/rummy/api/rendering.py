"""A game as a reply."""

from collections.abc import Mapping
from typing import TypedDict

from rummy.api.auth.tokens import issue_token
from rummy.proofs.keyring import Keyring
from rummy.rules.table.commands import MakeRuling
from rummy.rules.table.views import view
from rummy.rules.table.visibility import Visibility
from rummy.store.game import Game


class MoveResult(TypedDict):
    """One move of a batch: what it would have been answered alone."""

    status: int
    body: Mapping[str, object]


def render_view(game: Game, visibility: Visibility) -> dict[str, object]:
    return {"id": game.id, **view(game.state, visibility), "head": game.head, **render_damage(game)}


def render_outcome(game: Game, visibility: Visibility) -> dict[str, object]:
    """Returns the view after a command, with the events that it led to."""
    return {**render_view(game, visibility), "events": [visibility.redact(event) for event in game.events]}


def render_ruling(game: Game, visibility: Visibility, ruling: MakeRuling, keyring: Keyring) -> dict[str, object]:
    """Returns the outcome, with the seat's new token if the ruling gave it to a human."""
    outcome = render_outcome(game, visibility)
    if ruling.player and not ruling.player.get("bot"):
        outcome["token"] = issue_token(keyring, game.id, game.state, ruling.seat)
    return outcome


def render_damage(game: Game) -> dict[str, object]:
    return {"damage": game.damage.as_json()} if game.damage else {}
