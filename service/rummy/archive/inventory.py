"""Every game that the store has any trace of, found without the indexes, and those that only a ledger remembers."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from rummy.archive.archive import ArchivedLog, returns_key
from rummy.ledger.stored import Entry, Ledger, LedgerDamaged, apps_with_ledger
from rummy.proofs.keyring import Keyring
from rummy.store import keyspace
from rummy.store.entries import seq_of_head
from rummy.store.games import read_game


class Mismatch(NamedTuple):
    """A game whose log lacks what its ledger shows, or, with no game, a ledger that cannot be read."""

    app: str
    game: str | None
    reason: str

    @property
    def sentence(self) -> str:
        return f"{f'Game {self.game}' if self.game else f'The ledger of app {self.app}'} is damaged. {self.reason}"


def compare_with_ledgers(log: ArchivedLog, keyring: Keyring) -> Iterator[Mismatch]:
    """Finds each game whose log is gone, or stops before one of its entries. It reads no other game's log."""
    for app in apps_with_ledger(log.store):
        found = set()
        try:
            pages = Ledger(log.store, keyring, app).pages()
            for id in chain.from_iterable(_short(log, app, page) for page in pages):
                if id not in found and (game := read_game(log, keyring, id, app=app)) and game.damage:
                    found.add(id)
                    yield Mismatch(app, id, game.damage.reason)
        except LedgerDamaged as damage:
            yield Mismatch(app, None, damage.reason)


def purged_games(log: ArchivedLog, keyring: Keyring, only_app: str | None) -> Iterator[tuple[str, Entry]]:
    """Yields every `purged` entry, with its app. `compare_with_ledgers` reports a ledger that cannot be read."""
    for app in apps_with_ledger(log.store):
        with suppress(LedgerDamaged):
            pages = Ledger(log.store, keyring, app).pages() if only_app in (None, app) else ()
            yield from ((app, entry) for entry in chain.from_iterable(pages) if entry["type"] == "purged")


def _short(log: ArchivedLog, app: str, entries: list[Entry]) -> list[str]:
    seqs = {entry["game"]: entry["seq"] for entry in entries}
    heads = dict(zip(seqs, log.stored_heads(list(seqs)), strict=True))
    if (absent := [id for id, head in heads.items() if not head]) and (database := log.archive.in_use()):
        heads |= {id: copy.stored_head for id, copy in database.read(absent).items()}
    short = [id for id, seq in seqs.items() if seq_of_head(heads[id]) < seq]
    purged = log.ledger.purged(app, short)
    return [id for id in short if id not in purged]


def games_in_redis(log: ArchivedLog) -> Iterator[str]:
    """Yields the games with a log, then those with only a head. An id may come twice."""
    yield from log.game_ids()
    yield from _without_log(log, log.ids_with_head())


def every_game(log: ArchivedLog) -> Iterator[str]:
    """Yields Redis's games, then the archive's. One that moves meanwhile is not missed, but may come twice."""
    returns = _returns(log)
    yield from games_in_redis(log)
    if database := log.archive.in_use():
        for batch in database.game_ids():
            ids = list(filter(keyspace.is_game_id, batch))
            missing = log.missing(ids)
            # The scan of Redis may have missed a game that has come back since.
            yield from missing if _returns(log) == returns else ids


def listed_without_log(log: ArchivedLog) -> Iterator[str]:
    """Yields the games that have a summary, and no log."""
    return _without_log(log, keyspace.game_ids_in(log.store.scan(keyspace.of_any_game("summary"))))


def _returns(log: ArchivedLog) -> list[bytes | None]:
    return log.store.batch([("GET", returns_key(shard)) for shard in keyspace.SHARDS])


def _without_log(log: ArchivedLog, ids: Iterator[str]) -> Iterator[str]:
    while batch := list(islice(ids, 500)):
        yield from log.missing(batch)
