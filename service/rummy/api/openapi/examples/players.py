"""Examples of tallies."""

from rummy.api.openapi.examples.example import Example, Examples
from rummy.api.openapi.examples.game import ExampleGame
from rummy.stats.tallies import COUNTS


def examples() -> Examples:
    lost = ExampleGame().play_out().state.scored[0].data["players"][1]["points"]
    played = dict.fromkeys(COUNTS, 0) | {"games": 1, "rounds": 1}
    asha, bo = played | {"wins": 1, "rounds_won": 1}, played | {"points": lost}
    player = Example("After one game", {"id": "asha", **asha, "variants": {"deals": asha | {"net": lost}}})
    standings = [{"rank": 1, "id": "asha", **asha}, {"rank": 2, "id": "bo", **bo}]
    return {
        "get_player": [player],
        "find_player": [player],
        "get_leaderboard": [Example("After one game", {"players": standings})],
    }
