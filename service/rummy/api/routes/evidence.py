"""Routes that give the evidence of a game or a period, and that verify a game."""

import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

import orjson
from flask import Response, jsonify, request

from rummy.api.auth.callers import READERS, Caller
from rummy.api.auth.guard import current_caller, requires
from rummy.api.blueprint import Blueprint
from rummy.api.fairness.reuse import reply_from_log
from rummy.api.problems import problem
from rummy.api.schemas.evidence import Evidence, EvidenceQuery, Verification
from rummy.api.schemas.fields import plain_text
from rummy.api.service import Service, current_referee, current_service
from rummy.game_lists import ended_games, every_match
from rummy.listing.search import ENDED, Search
from rummy.pacing import give_way, paced
from rummy.rules.table.times import write_time
from rummy.store.evidence import bundle_of
from rummy.store.game import Game
from rummy.store.keyspace import is_game_id
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.retired_keys import published_keys
from rummy.verify.bundles import Bundle
from rummy.verify.documents import Spool
from rummy.verify.game import verify
from rummy.verify.manifest import Entry, Period, write_manifest

blp = Blueprint("evidence", __name__, description="Prove what happened, without trusting the service.")

Item = TypeVar("Item")

_NDJSON = "application/x-ndjson"
# Some generated clients cannot read a reply that is offered only as NDJSON.
_LINES = {
    _NDJSON: "An `Evidence` on each line, oldest ending first, and then a signed manifest.",
    "text/plain": "The same lines, for a client whose `Accept` asks for text.",
}
_NO_STORE = {"Cache-Control": "no-store"}
_END_OF_9999 = 253_402_300_799_999


@blp.route("/v1/games/<id>/evidence")
@requires(*READERS)
@blp.response(200, Evidence)
def get_evidence(id: str) -> Response:
    """Fetch a game's evidence

    Save it as a file for `rummy verify` and `rummy replay`.
    """
    return reply_from_log(
        id, lambda game: Response(_line(_bundle(game)), content_type="application/json", headers=_NO_STORE)
    )


@blp.route("/v1/games/<id>/verification")
@requires(*READERS)
@blp.response(200, Verification)
def verify_game(id: str) -> Response:
    """Verify a game

    The service runs the checks of `rummy verify` on the evidence that the caller may see.
    """
    keys = published_keys(current_referee().store, current_referee().keyring)
    return reply_from_log(id, lambda game: jsonify(verify(_bundle(game), keys).as_json()))


def _bundle(game: Game) -> Bundle:
    return bundle_of(game, current_caller().visibility(game))


def _line(bundle: Bundle) -> bytes:
    """Writes a bundle as one line of ASCII, which a shell that guesses the wrong code page cannot change."""
    # Events are written one at a time, since writing a long log in one call would hold up moves.
    before, _, after = _in_ascii({**bundle, "events": []}).partition(b"[]")
    line = io.BytesIO()
    line.write(before + b"[")
    for index, event in enumerate(paced(bundle["events"])):
        line.write(b"," + _in_ascii(event) if index else _in_ascii(event))
    line.write(b"]" + after + b"\n")
    return line.getvalue()


def _in_ascii(value: object) -> bytes:
    written = orjson.dumps(value)
    return written if written.isascii() else json.dumps(value, separators=(",", ":")).encode()


@blp.route("/v1/evidence")
@requires("read")
@blp.arguments(EvidenceQuery, location="query", as_kwargs=True)
@blp.response(200, plain_text(_LINES[_NDJSON]), content_type=_NDJSON)
@blp.alt_response(200, schema=plain_text(_LINES["text/plain"]), content_type="text/plain", success=True)
def stream_evidence(since: int | None = None, until: int | None = None, player: str | None = None) -> Response:
    """Fetch the evidence of every game that ended in a period

    The last line is a signed manifest of the games' heads. A reply that lacks it was cut short. With `player`
    there is no manifest, since one vouches for all of a period's games.
    """
    period = Period(*(None if ms is None else write_time(min(max(ms, 0), _END_OF_9999)) for ms in (since, until)))
    referee, app = current_referee(), current_caller().app
    ids = ended_games(referee.log, app, since, until)
    if player is not None:
        referee.catch_up.run_where_due()
        theirs = Search(player, ENDED, with_contradicted=True)
        ids = (game["id"] for game in every_match(referee.log, referee.keyring, app, theirs))
    # The first id and line are fetched before the reply starts, while an outage can still get 503 and a flood 429.
    lines = _started(_lines(current_service(), current_caller(), _started(ids), period, signs=player is None))
    media = request.accept_mimetypes.best_match(_LINES, _NDJSON)
    return Response(lines, mimetype=media, headers=_NO_STORE)


def _started(items: Iterator[Item]) -> Iterator[Item]:
    """Fetches the first item now, so that an error in doing so is raised before the reply begins."""
    return chain(list(islice(items, 1)), items)


def _lines(service: Service, caller: Caller, ids: Iterable[str], period: Period, *, signs: bool) -> Iterator[bytes]:
    referee, app, entries = service.referee, caller.app, Spool()
    made_at = write_time(referee.clock())
    try:
        for id in filter(is_game_id, ids):
            if service.feeds.closing:
                raise StoreUnavailable("The service is stopping")
            game = referee.games.read_listed(id, app)
            entry = Entry(id)
            if game.head and not game.damage:
                entry = Entry(id, game.head["seq"], game.head["hash"], game.state.ended_at)
            # The index is not signed, so the log has the last word on where a game belongs.
            belongs = game.state.app == app and (entry.ended_at is None or period.holds(entry.ended_at))
            if belongs and not game.purged:
                entries.append(entry)
                bundle = bundle_of(game, caller.visibility(game))
                yield _line({**bundle, "manifest_follows": True} if signs else bundle)
            give_way()
    except StoreUnavailable as outage:
        yield orjson.dumps(problem(outage)) + b"\n"
        return
    if signs:
        yield from write_manifest(referee.keyring, app, period, made_at, entries)
