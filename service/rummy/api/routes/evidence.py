"""Evidence: one game's, a period's, and the verifier's word on it."""

import json
import time
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import orjson
from flask import Response
from flask_smorest import Blueprint

from rummy.api.call import Call
from rummy.api.callers import ANYONE, KEYS
from rummy.api.problems import problem
from rummy.api.route import route
from rummy.api.schemas.evidence import Evidence, EvidenceQuery, Verification
from rummy.rules.events import Json
from rummy.rules.refusal import invalid
from rummy.rules.times import write_time
from rummy.store.evidence import bundle_of, read_listed
from rummy.store.keyspace import is_game_id
from rummy.store.projections.index import ended_games
from rummy.store.redis.connection import StoreUnavailable
from rummy.verify.bundles import Bundle
from rummy.verify.manifest import Entry, Period, write_manifest
from rummy.verify.spool import Spool
from rummy.verify.verifier import verify

blueprint = Blueprint("evidence", __name__, description="Prove what happened, without trusting the service.")

# Some generated clients cannot read a reply that is offered only as NDJSON.
_LINES = {
    "application/x-ndjson": "An `Evidence` on each line, oldest ending first, and then a signed manifest.",
    "text/plain": "The same lines, for a client whose `Accept` asks for text.",
}
_NO_STORE = {"Cache-Control": "no-store"}
_END_OF_9999 = 253_402_300_799_999


@route(blueprint, "GET", "/v1/games/<id>/evidence", roles=ANYONE, reply=Evidence)
def get_evidence(call: Call, id: str) -> Response:
    """Fetch a game's evidence

    Save it as a file for `rummy verify` and `rummy replay`.
    """
    return Response(_line(_bundle(call, id)), content_type="application/json", headers=_NO_STORE)


@route(blueprint, "GET", "/v1/games/<id>/verification", roles=ANYONE, reply=Verification)
def verify_game(call: Call, id: str) -> Json:
    """Verify a game

    The service runs the checks of `rummy verify` on the evidence that the caller may see.
    """
    return verify(_bundle(call, id), call.referee.keyring.public_keys).as_json()


def _bundle(call: Call, id: str) -> Bundle:
    game = call.game(id, whole=True)
    return bundle_of(game, call.caller.visibility(game))


def _line(bundle: Bundle) -> bytes:
    """In ASCII, so that a shell which guesses the wrong code page cannot change a player's id and break the chain."""
    line = orjson.dumps(bundle)
    return (line if line.isascii() else json.dumps(bundle, separators=(",", ":")).encode()) + b"\n"


@route(
    blueprint,
    "GET",
    "/v1/evidence",
    roles=KEYS,
    query=EvidenceQuery,
    media=_LINES,
)
def stream_evidence(call: Call) -> Response:
    """Fetch the evidence of every game that ended in a period

    The last line is a signed manifest of the games' heads. A reply that lacks it was cut short.
    """
    since, until = call.query.get("since"), call.query.get("until")
    if since is not None and until is not None and until < since:
        raise invalid("until", "Must not be before since.")
    period = Period(*(None if ms is None else write_time(min(max(ms, 0), _END_OF_9999)) for ms in (since, until)))
    ids = ended_games(call.referee.store, call.caller.app, since, until)
    # Asking for the first now lets an outage be answered with a 503.
    lines = _lines(call, chain(list(islice(ids, 1)), ids), period)
    media = call.request.accept_mimetypes.best_match(_LINES, "application/x-ndjson")
    return Response(lines, mimetype=media, headers=_NO_STORE)


def _lines(call: Call, ids: Iterable[str], period: Period) -> Iterator[bytes]:
    referee, app, entries = call.referee, call.caller.app, Spool()
    made_at = write_time(referee.clock())
    try:
        for id in filter(is_game_id, ids):
            if call.service.watchers.closing:
                raise StoreUnavailable("The service is stopping")
            game = read_listed(referee.store, id, referee.keyring, app)
            entry = Entry(id)
            if game.head and not game.damage:
                entry = Entry(id, game.head["seq"], game.head["hash"], game.state.ended_at)
            # The index is not signed, so the log has the last word on where a game belongs.
            if game.state.app == app and (entry.ended_at is None or period.holds(entry.ended_at)):
                entries.append(entry)
                yield _line(bundle_of(game, call.caller.visibility(game)))
            time.sleep(0)  # Under gevent, this lets other requests run.
    except StoreUnavailable as outage:
        yield orjson.dumps(problem(outage)) + b"\n"
        return
    yield from write_manifest(referee.keyring, app, period, made_at, entries)
