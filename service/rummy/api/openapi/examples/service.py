"""Examples of what the service says about itself."""

from rummy.api.openapi.examples.example import Example, Examples
from rummy.api.openapi.examples.game import KEYRING
from rummy.metrics import COUNTERS


def examples() -> Examples:
    metrics = (
        f"# HELP rummy_refusals_total {COUNTERS['refusals'].meaning}\n"
        "# TYPE rummy_refusals_total counter\n"
        'rummy_refusals_total{code="not_your_turn"} 3.0\n'
    )
    return {
        "check_health": [Example("Up", {"status": "ok", "version": "1.1.0"})],
        "check_readiness": [Example("Ready", {"status": "ok"})],
        "get_metrics": [Example("One of the counters", metrics, media="text/plain")],
        "get_public_keys": [Example("With no retired key", KEYRING.jwks())],
    }
