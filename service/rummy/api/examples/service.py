"""Examples of tallies, and of what the service says about itself."""

from rummy.api.examples.example import Example, Examples
from rummy.api.examples.game import KEYRING, ExampleGame
from rummy.metrics import COUNTERS
from rummy.store.projections.tallies import COUNTS


def examples() -> Examples:
    state = ExampleGame().play_out().state
    lost = state.scored[0].data["players"][1]["points"]
    played = dict.fromkeys(COUNTS, 0) | {"games": 1, "rounds": 1}
    asha, bo = played | {"wins": 1, "rounds_won": 1}, played | {"points": lost}
    standings = [{"rank": 1, "id": "asha", **asha}, {"rank": 2, "id": "bo", **bo}]
    metrics = (
        f"# HELP rummy_refusals_total {COUNTERS['refusals'].meaning}\n"
        "# TYPE rummy_refusals_total counter\n"
        'rummy_refusals_total{code="not_your_turn"} 3.0\n'
    )
    return {
        "get_player": [Example("After one game", {"id": "asha", **asha, "variants": {"deals": asha | {"net": lost}}})],
        "get_leaderboard": [Example("After one game", {"players": standings})],
        "check_health": [Example("Up", {"status": "ok", "version": "1.1.0"})],
        "check_readiness": [Example("Ready", {"status": "ok"})],
        "get_metrics": [Example("One of the counters", metrics, media="text/plain")],
        "get_public_keys": [Example("With no retired key", KEYRING.jwks())],
    }
