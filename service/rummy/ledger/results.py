"""Each entry's result. It is too big to keep for good, so it is cached beside the game's log and leaves Redis with it.

A result that is not in the cache, or that fails its MAC, is worked out from the log again.
"""

from collections.abc import Mapping, Sequence
from typing import NotRequired, cast

import orjson

from rummy.ledger.stored import Entry, Ledger
from rummy.pacing import give_way, paced
from rummy.proofs.keyring import Keyring
from rummy.proofs.ledger import RESULT_TYPES, outcomes
from rummy.rules.table.result import Result
from rummy.store import keyspace
from rummy.store.game import Game
from rummy.store.games import read_game
from rummy.store.log import EventLog
from rummy.store.macs import add_mac, checked_body
from rummy.store.redis.connection import Argument, Store, StoreUnavailable
from rummy.store.redis.scripts import Write

# The number goes up when results gain a field, so that one cached in an older shape is worked out again.
_USE = "ledger-result-2"


class EntryWithResult(Entry):
    result: Result | None
    result_lost: NotRequired[bool]


def results_key(game: str) -> str:
    return keyspace.of_game(game, "results")


def cache_results(log: EventLog, keyring: Keyring, game: Game, by_hash: Mapping[str, Result]) -> None:
    """Stores the result of each of a game's entries, by hash. Call it once those entries are in the ledger."""
    key = results_key(game.id)
    fields: list[Argument] = []
    for hash, result in by_hash.items():
        fields += [hash, add_mac(keyring, _USE, orjson.dumps(result), hash.encode())]
    log.write_if_unmoved(game.id, game.stored_head, [Write("DEL", [key]), Write("HSET", [key], fields)])


def with_results(log: EventLog, keyring: Keyring, app: str, entries: Sequence[Entry]) -> list[EntryWithResult]:
    wanted = [(entry["game"], entry["hash"]) for entry in entries if entry["type"] in RESULT_TYPES]
    by_hash: dict[str, Result | None] = {}
    to_replay = set()
    for (game, hash), stored in paced(zip(wanted, _read(log.store, wanted), strict=True)):
        if body := checked_body(keyring, _USE, stored, hash.encode()):
            by_hash[hash] = orjson.loads(body)
        else:
            to_replay.add(game)
    for game in to_replay:
        if (whole := read_game(log, keyring, game, app=app)) and not whole.damage:
            by_hash |= {leaf["hash"]: result for leaf, result in outcomes(whole.id, whole.events, whole.state, paced)}
        give_way()
    absent = list({game for game, hash in wanted if hash not in by_hash})
    purged = Ledger(log.store, keyring, app, absent).purges_of(absent) if absent else {}
    return [_with_result(entry, by_hash, is_purged=entry["game"] in purged) for entry in entries]


def _with_result(entry: Entry, by_hash: Mapping[str, Result | None], *, is_purged: bool) -> EntryWithResult:
    has_result = entry["type"] in RESULT_TYPES and not is_purged
    whole = cast(EntryWithResult, {**entry, "result": by_hash.get(entry["hash"]) if has_result else None})
    # One lost game must not stop a wallet from paying for all the others.
    if has_result and whole["result"] is None:
        whole["result_lost"] = True
    return whole


def _read(store: Store, fields: Sequence[tuple[str, str]]) -> list[bytes | None]:
    """Reads cached results. A key of the wrong type counts as missing."""
    replies = store.try_batch([("HGET", results_key(game), field) for game, field in fields])
    for reply in replies:
        if isinstance(reply, StoreUnavailable):
            raise reply
    return [reply if isinstance(reply, bytes) else None for reply in replies]
