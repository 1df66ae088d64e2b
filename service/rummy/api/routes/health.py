"""What the service says about itself, to anyone."""

from flask import Response
from flask_smorest import Blueprint
from prometheus_client import generate_latest

from rummy.api.exposition import Totals
from rummy.api.route import route
from rummy.api.schemas.health import Health, PublicKeys
from rummy.api.service import Service
from rummy.rules.events import Json
from rummy.rules.refusal import Refusal
from rummy.store.heartbeat import has_heartbeat

blueprint = Blueprint("service", __name__, description="Health, metrics and public keys. These take no credential.")


@route(blueprint, "GET", "/healthz", reply=Health)
def check_health(service: Service) -> Json:
    """Check that this process is up

    It does not ask Redis, so use it to decide on a restart.
    """
    return {"status": "ok"}


@route(blueprint, "GET", "/readyz", reply=Health, refusals=("store_unavailable", "no_worker"))
def check_readiness(service: Service) -> Json:
    """Check that Redis and a worker both answer

    While it is 503, moves may be refused or rounds may wait to be scored.
    """
    service.referee.store.on_each_primary("PING")
    if not has_heartbeat(service.referee.store, "games"):
        raise Refusal("no_worker", "No worker is running, so rounds wait to be scored. Start rummy-worker.")
    return {"status": "ok"}


@route(blueprint, "GET", "/metrics", media={"text/plain": "Prometheus's text format."}, refusals=("store_unavailable",))
def get_metrics(service: Service) -> Response:
    """Read the metrics

    They are totals over every API process and worker, so scrape one address.
    """
    return Response(generate_latest(Totals(service.referee)), content_type="text/plain; version=0.0.4; charset=utf-8")


@route(blueprint, "GET", "/.well-known/jwks.json", reply=PublicKeys)
def get_public_keys(service: Service) -> Json:
    """Fetch the keys that check signed heads

    An auditor saves this once, by a route that they trust, and gives it to `rummy verify --keys`.
    """
    return service.referee.keyring.jwks()
