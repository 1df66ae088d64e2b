"""Reads a store into a backup's records, one game at a time. Each game is as it stood at one moment."""

from collections.abc import Iterable, Iterator
from itertools import chain

from rummy.archive.archive import ArchivedLog
from rummy.archive.inventory import compare_with_ledgers
from rummy.backup import records
from rummy.backup.idempotency import export_idempotency
from rummy.backup.ledgers import LEDGER, export_ledgers, export_purges
from rummy.proofs.keyring import Keyring
from rummy.rules.table.events import Json
from rummy.store import keyspace
from rummy.store.api_keys import ApiKeys
from rummy.store.attempts import attempts_of
from rummy.store.games import read_game
from rummy.store.redis.connection import Store
from rummy.store.retired_keys import export_retired_keys
from rummy.verify.bundles import BUNDLE_FORMAT
from rummy.webhooks.endpoints import export_endpoints


def export_records(log: ArchivedLog, keyring: Keyring, games: Iterable[str]) -> Iterator[Json]:
    store = log.store
    for key in ApiKeys(store, keyring).list():
        yield {"kind": records.API_KEY, "key": key._asdict()}
    for endpoint in export_endpoints(store):
        yield {"kind": records.WEBHOOK, "webhook": endpoint}
    for retired in export_retired_keys(store, keyring):
        yield {"kind": records.RETIRED_KEY, "retired": retired}
    sizes = {}
    for page in export_ledgers(store, keyring):
        if page["kind"] == LEDGER:
            sizes[page["app"]] = page["after"] + len(page["entries"])
        yield page
    short = {each.game: each.app for each in compare_with_ledgers(log, keyring) if each.game}
    for id in chain((id for id in games if id not in short), short):
        if (game := read_game(log, keyring, id, app=short.get(id, ""))) is None:
            continue
        bundle = {"format": BUNDLE_FORMAT, "game": id, "events": game.events, "head": game.head}
        record = {"kind": records.GAME, **bundle, "attempts": attempts_of(log, id, range(len(game.state.players)))}
        yield {**record, "kind": records.DAMAGED_GAME, "reason": game.damage.reason} if game.damage else record
    yield from export_purges(store, keyring, sizes)
    yield from export_idempotency(log)


def unreadable_keys(store: Store, keyring: Keyring) -> int:
    """Counts the API keys that were forged, or made under an unknown secret. No backup holds them."""
    stored: int = store.call("HLEN", keyspace.API_KEYS)
    return max(stored - len(ApiKeys(store, keyring).list()), 0)
