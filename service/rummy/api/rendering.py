"""A game as a reply."""

from rummy.rules.events import Json
from rummy.rules.views import view
from rummy.rules.visibility import Visibility
from rummy.store.game import Game


def render_view(game: Game, visibility: Visibility) -> Json:
    return {"id": game.id, **view(game.state, visibility), "head": game.head, **render_damage(game)}


def render_outcome(game: Game, visibility: Visibility) -> Json:
    """The view after a command, with the events that it led to."""
    return {**render_view(game, visibility), "events": [visibility.redact(event) for event in game.events]}


def render_damage(game: Game) -> Json:
    return {"damage": game.damage.as_json()} if game.damage else {}
