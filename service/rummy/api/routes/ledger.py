"""Routes that give an app's ledger: by page, as a checkpoint, whole, and as one game's proof."""

import json
from base64 import b64encode
from collections.abc import Iterator

import orjson
from flask import Response, jsonify, request

from rummy.api.auth.callers import READERS
from rummy.api.auth.guard import current_caller, load_game, requires
from rummy.api.blueprint import Blueprint
from rummy.api.live.streams import long_poll
from rummy.api.problems import problem
from rummy.api.schemas.evidence import LedgerPage, LedgerProof, LedgerQuery
from rummy.api.schemas.fields import plain_text
from rummy.api.service import Service, current_referee, current_service
from rummy.ledger.results import with_results
from rummy.ledger.stored import Entry, Ledger, LedgerDamaged, growth_notice
from rummy.proofs.ledger import LEDGER_FORMAT, LEDGER_KIND
from rummy.store.redis.connection import StoreUnavailable

blp = Blueprint("ledger", __name__, description="What became of every game of an app, in order and signed.")

_NDJSON = "application/x-ndjson"
_LINES = {
    _NDJSON: "A header that holds a checkpoint, and then each entry that it covers, without `result`, one on a line.",
    "text/plain": "The same lines, for a client whose `Accept` asks for text.",
}
_NO_STORE = {"Cache-Control": "no-store"}


@blp.route("/v1/ledger")
@requires("read")
@blp.arguments(LedgerQuery, location="query", as_kwargs=True)
@blp.response(200, LedgerPage)
@blp.refuses("ledger_damaged", "too_many_streams")
def list_ledger(after: int, limit: int, wait: float) -> Response:
    """Follow the ledger

    It has one entry when a game is created, one when it ends, one for each later change to its result, and one if it is
    purged. Keep the last `position` that you have handled, and send it as `after`. With `wait`, an empty page is held
    back until there is an entry or the time is up.
    """
    referee, app, size = current_referee(), current_caller().app, 0

    def read() -> list[Entry]:
        nonlocal size
        ledger = Ledger(referee.store, referee.keyring, app)
        size = ledger.size
        return ledger.page(after, limit)

    entries = long_poll(growth_notice(app), wait, read)
    return jsonify({"entries": with_results(referee.log, referee.keyring, app, entries), "size": size})


@blp.route("/v1/ledger/checkpoint")
@requires("read")
@blp.response(200, plain_text("A C2SP signed note."), content_type="text/plain")
@blp.refuses("ledger_damaged")
def get_checkpoint() -> Response:
    """Fetch a signed checkpoint

    It gives the ledger's size and the root of its Merkle tree. Keep it: every later ledger must start with those
    entries.
    """
    return Response(_ledger().checkpoint(), mimetype="text/plain", headers=_NO_STORE)


@blp.route("/v1/ledger/download")
@requires("read")
@blp.response(200, plain_text(_LINES[_NDJSON]), content_type=_NDJSON)
@blp.alt_response(200, schema=plain_text(_LINES["text/plain"]), content_type="text/plain", success=True)
@blp.refuses("ledger_damaged")
def download_ledger() -> Response:
    """Download the whole ledger

    The entries are exactly those of the checkpoint on the first line, however many are added meanwhile. A reply
    with fewer was cut short.
    """
    media = request.accept_mimetypes.best_match(_LINES, _NDJSON)
    return Response(_lines(current_service(), _ledger()), mimetype=media, headers=_NO_STORE)


@blp.route("/v1/games/<id>/proof")
@requires(*READERS)
@blp.response(200, LedgerProof)
@blp.refuses("ledger_damaged")
def get_proof(id: str) -> Response:
    """Prove that a game is in the ledger

    A worker adds each entry shortly after its event, so the newest may not be here yet.
    """
    referee = current_referee()
    ledger = Ledger(referee.store, referee.keyring, load_game(id).state.app, [id])
    entries = [
        {**entry, "proof": [b64encode(node).decode() for node in ledger.proof(entry["position"])]}
        for entry in with_results(referee.log, referee.keyring, ledger.app, ledger.entries_of(id))
    ]
    return jsonify({"checkpoint": ledger.checkpoint(), "entries": entries})


def _ledger() -> Ledger:
    referee = current_referee()
    return Ledger(referee.store, referee.keyring, current_caller().app)


def _lines(service: Service, ledger: Ledger) -> Iterator[bytes]:
    header = {"kind": LEDGER_KIND, "format": LEDGER_FORMAT, "checkpoint": ledger.checkpoint()}
    # The header is ASCII, so that a shell which guesses the wrong code page cannot change the note.
    yield json.dumps(header, separators=(",", ":")).encode() + b"\n"
    try:
        for entries in ledger.pages():
            if service.feeds.closing:
                raise StoreUnavailable("The service is stopping")
            yield b"".join(orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE) for entry in entries)
    except (StoreUnavailable, LedgerDamaged) as failure:
        yield orjson.dumps(problem(failure)) + b"\n"
