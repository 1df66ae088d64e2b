"""What the service says about itself, to anyone."""

from collections.abc import Mapping

from flask import Response, current_app
from prometheus_client import generate_latest

from rummy.api.blueprint import Blueprint
from rummy.api.exposition import Totals
from rummy.api.schemas.fields import plain_text
from rummy.api.schemas.service import Health, PublicKeys
from rummy.api.service import current_referee
from rummy.proofs.keyring import key_set
from rummy.store.outages import require_ready
from rummy.store.retired_keys import published_keys

blp = Blueprint("service", __name__, description="Health, metrics and public keys. These take no credential.")


@blp.route("/healthz")
@blp.response(200, Health)
def check_health() -> dict[str, str]:
    """Check that this process is up

    It does not ask Redis, so use it to decide on a restart.
    """
    return {"status": "ok", "version": current_app.config["API_VERSION"]}


@blp.route("/readyz")
@blp.response(200, Health)
@blp.refuses("store_unavailable", "no_worker")
def check_readiness() -> dict[str, str]:
    """Check that a move could be stored, and a round scored

    While it is 503, moves may be refused or rounds may wait to be scored, and no player is charged a miss.
    """
    referee = current_referee()
    require_ready(referee.store, referee.settings, referee.catch_up)
    return {"status": "ok"}


@blp.route("/metrics")
@blp.response(200, plain_text("Prometheus's text format."), content_type="text/plain")
@blp.refuses("store_unavailable")
def get_metrics() -> Response:
    """Read the metrics

    They are totals over every API process and worker, so scrape one address.
    """
    endpoints = (endpoint.partition(".") for endpoint in current_app.view_functions)
    totals = Totals(current_referee(), [view for blueprint, _, view in endpoints if blueprint not in ("pages", "docs")])
    return Response(generate_latest(totals), content_type="text/plain; version=0.0.4; charset=utf-8")


@blp.route("/.well-known/jwks.json")
@blp.response(200, PublicKeys)
@blp.refuses("store_unavailable")
def get_public_keys() -> Mapping[str, object]:
    """Fetch the keys that check signed heads

    An auditor saves this once, by a route that they trust, and gives it to `rummy verify --keys`.
    """
    return key_set(published_keys(current_referee().store, current_referee().keyring))
