"""Examples of finding games."""

from rummy.api.openapi.examples.example import Example, Examples
from rummy.api.openapi.examples.game import GAME_ID, ExampleGame
from rummy.listing.rows import row_of


def examples() -> Examples:
    row = {"id": GAME_ID, **row_of(ExampleGame().play_out().state)}
    return {"list_games": [Example("The last page", {"games": [row], "next_cursor": None})]}
