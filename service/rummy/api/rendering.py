"""A game as a reply."""

from rummy.rules.events import Json
from rummy.rules.sight import Sight
from rummy.rules.views import view
from rummy.store.game import Game


def render_view(game: Game, sight: Sight) -> Json:
    return {"id": game.id, **view(game.state, sight), "head": game.head, **render_damage(game)}


def render_outcome(game: Game, sight: Sight) -> Json:
    """The view after a command, with the events that it led to."""
    return {**render_view(game, sight), "events": [sight.redact(event) for event in game.events]}


def render_damage(game: Game) -> Json:
    return {"damage": game.damage.as_json()} if game.damage else {}
