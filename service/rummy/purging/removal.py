"""Removes purged games from both stores. Each step is safe to repeat, and is recorded only once it is done.

1. The counter takes a game out of the tallies and leads when it reaches its `purged` entry, for which it needs the log.
   In the same write it puts the game among those *to remove*.
2. A batch of those leaves Redis and then the archive, and becomes *removed*.
3. What can only be found by a search is then deleted for all the removed games at once: their webhooks' messages, their
   logs that were set aside, and old generations of the tallies.

Whatever brings a game back meanwhile also makes it due for a job or adds a copy to the archive, and so calls
`remove_again`.
"""

from collections.abc import Sequence
from contextlib import suppress

from rummy.archive.archive import WrittenMeanwhile
from rummy.ledger.enter_game import LEDGER
from rummy.ledger.purges import to_remove_key
from rummy.ledger.results import results_key
from rummy.ledger.stored import Ledger
from rummy.listing import index
from rummy.purging.cited_events import refill_cited_events
from rummy.referee import Referee
from rummy.rules.table.options import MAX_SEATS
from rummy.stats import leads
from rummy.stats.counter import PAGE_ENTRIES, STALE, LedgerCounter, advance_recount, unfinished_recount
from rummy.stats.generations import current_generation, remove_old_generations, write_if
from rummy.store import due, keyspace
from rummy.store.attempts import attempts_key
from rummy.store.due import DueSet
from rummy.store.games import read_log
from rummy.store.log import only_if
from rummy.store.outages import restored_key
from rummy.store.redis.connection import Store, in_pairs
from rummy.store.redis.scripts import Write
from rummy.webhooks.endpoints import Endpoints
from rummy.webhooks.messages import drop_cursor
from rummy.webhooks.outbox import Outbox

BATCH = 200  # games to a transaction
_SEATS = range(MAX_SEATS)  # every seat that a table can have, since a damaged log may not say


def has_work(store: Store, app: str) -> bool:
    generation = current_generation(store, app)
    keys = [to_remove_key(app), _removed_key(app), generation.key(STALE), leads.to_refill_key(generation)]
    return bool(store.call("EXISTS", *keys))


def take_step(referee: Referee, app: str) -> bool:
    """Does a little of the app's removal. Returns False if there is no more to do until the counter moves on."""
    store, log, keyring = referee.store, referee.log, referee.keyring
    if not has_work(store, app):
        return False
    # A recount may still need the logs. One that was killed would otherwise keep the players' ids for ever.
    if generation := unfinished_recount(store, app):
        advance_recount(log, keyring, generation, referee.clock())
        return True
    # This is read before the position, so that a game which the counter adds in between is not lost.
    asked = dict(in_pairs(store.call("ZRANGE", to_remove_key(app), 0, BATCH - 1, "WITHSCORES")))
    counter = LedgerCounter.of_app(log, keyring, app)
    if asked:
        _remove(referee, app, asked, counter.position())
        return True
    if Ledger(store, keyring, app).size - counter.position() > PAGE_ENTRIES:
        return False  # more of the purge may follow, and one search will do for all of it
    if removed := store.call("SCARD", _removed_key(app)):
        _delete_by_search(referee, app)
        _write(store, app, [only_if(removed, "SCARD", _removed_key(app)), Write("UNLINK", [_removed_key(app)])])
        return True
    return refill_cited_events(referee, counter)


def _remove(referee: Referee, app: str, asked: dict[bytes, bytes], counted: int) -> None:
    """Removes the games whose `purged` entry has been counted. The counter asks for any other when it gets there."""
    names = [name.decode(errors="replace") for name in asked]
    purges = Ledger(referee.store, referee.keyring, app, names).purges_of(names)
    ids = [id for id, entry in purges.items() if entry["position"] <= counted]
    with suppress(WrittenMeanwhile):
        if ids:
            _remove_from_redis(referee, app, ids)
            if database := referee.log.archive.in_use():
                database.delete(ids)
        key = to_remove_key(app)
        writes = [Write("ZINCRBY", [key], [str(-float(times)), name]) for name, times in asked.items()]
        writes += [Write("ZREMRANGEBYSCORE", [key], ["-inf", 0])]
        _write(referee.store, app, writes + [Write("SADD", [_removed_key(app)], [id]) for id in ids])


def _remove_from_redis(referee: Referee, app: str, ids: Sequence[str]) -> None:
    log, writes = referee.log, {id: _removal_writes(id) for id in ids}
    for id, summary, head in zip(ids, index.read_summaries(log, ids), log.stored_heads(ids), strict=True):
        # The log and the summary each say which indexes have the game, and either may be damaged.
        if head and (game := read_log(log, referee.keyring, id, log.read_in_redis(id))) and not game.damage:
            writes[id] += index.removal_writes(game)
        elif summary:
            with suppress(ValueError, LookupError, TypeError, AttributeError):
                writes[id] += index.removing(index.entries(id, app, summary.row))
    log.erase(writes)


def _removal_writes(id: str) -> list[Write]:
    keys = [index.summary_key(id), results_key(id), restored_key(id), *(attempts_key(id, seat) for seat in _SEATS)]
    no_longer_due = (DueSet.of_game(kind, id).remove(id) for kind in (LEDGER, due.ARCHIVE, due.WEBHOOKS))
    return [Write("UNLINK", keys), drop_cursor(id), *no_longer_due]


def _delete_by_search(referee: Referee, app: str) -> None:
    store, key = referee.store, _removed_key(app)
    for endpoint in Endpoints(store, referee.keyring, app).list():
        outbox = Outbox(store, referee.keyring, app, endpoint.id)
        for games in outbox.games_by_message():
            are_removed = store.call("SMISMEMBER", key, *games.values())
            outbox.forget([id for id, is_removed in zip(games, are_removed, strict=True) if is_removed])
    for set_aside in store.scan(keyspace.of_any_game("set-aside")):
        if store.call("SISMEMBER", key, set_aside.rpartition(":")[2]):
            store.call("UNLINK", set_aside)
    remove_old_generations(store)
    # Redis must have seen the deletions' numbers, or it would not notice an archive that is put back to before them.
    for shard in keyspace.SHARDS:
        referee.catch_up.run(shard)


def _write(store: Store, app: str, writes: Sequence[Write]) -> None:
    """Makes writes to the app's keys in one step."""
    write_if(store, keyspace.of_app(app, "never-set"), b"", writes)


def _removed_key(app: str) -> str:
    return keyspace.of_app(app, "purged:removed")
