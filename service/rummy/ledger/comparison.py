"""Compares logs with the ledger, which remembers events that a store has lost."""

from collections.abc import Sequence
from contextlib import suppress

from rummy.ledger.stored import Entry, Ledger, LedgerDamaged
from rummy.pacing import paced
from rummy.proofs.keyring import Keyring
from rummy.store import keyspace
from rummy.store.api_keys import ApiKeys
from rummy.store.game import PURGED, Damage, Game
from rummy.store.macs import reseal_records
from rummy.store.redis.connection import Store


class LedgerComparison:
    """A ledger that is itself damaged shows nothing here, so that it stops no play."""

    def __init__(self, store: Store, keyring: Keyring) -> None:
        self._store, self._keyring = store, keyring

    def damage_to(self, game: Game) -> Damage | None:
        """Describes the first entry whose event the log lacks. A game that neither store has is given as empty."""
        if not (lacking := self._lacking(game)):
            return None
        if lacking[-1]["type"] == "purged":
            return PURGED
        entry = lacking[0]
        seq, version = entry["seq"], game.state.version
        found = "has another event there" if seq <= version else f"stops at event {version}" if version else "is gone"
        reason = f"The ledger shows that the game was {entry['type']} at event {seq}, but the stored log {found}."
        return Damage(min(seq, version + 1), reason, ending_is_signed=game.state.ended, contradicts_ledger=True)

    def app_of(self, game: str) -> str | None:
        """Finds the app whose ledger names the game, among the apps that have ever had a key."""
        for app in paced(apps_with_key(self._store, self._keyring)):
            with suppress(LedgerDamaged):
                if Ledger(self._store, self._keyring, app, [game]).entries_of(game):
                    return app
        return None

    def purged(self, app: str, games: Sequence[str]) -> set[str]:
        with suppress(LedgerDamaged):
            return set(Ledger(self._store, self._keyring, app, games).purges_of(games)) if games else set()
        return set()

    def amended(self, app: str, games: Sequence[str]) -> set[str]:
        """Returns the games that may have entries after their ending. It takes one round trip."""
        with suppress(LedgerDamaged):
            ledger = Ledger(self._store, self._keyring, app, games)
            return {game for game in games if len(ledger.positions_of(game)) > 2}
        return set()

    def give_up_lacking(self, game: Game) -> bool:
        """Records that the operator accepts the log without the events that it lacks. False if it lacks none."""
        hashes = [entry["hash"] for entry in self._lacking(game)]
        key = _given_up_key(game.state.app)
        self._store.batch([("HSET", key, hash, self._keyring.mac("given-up", hash.encode())) for hash in hashes])
        return bool(hashes)

    def is_given_up(self, app: str, entry: Entry) -> bool:
        mac = self._store.call("HGET", _given_up_key(app), entry["hash"])
        return bool(mac) and self._keyring.verify_mac("given-up", entry["hash"].encode(), mac)

    def reseal_given_up(self, app: str) -> list[str]:
        """Stores each given-up entry under the current secret. Returns the hashes of those that fail their check."""
        return reseal_records(self._store, self._keyring, _given_up_key(app), "given-up", lambda hash: hash)

    def _lacking(self, game: Game) -> list[Entry]:
        """Returns the entries whose events the log lacks, or only the `purged` entry if there is one."""
        lacking: list[Entry] = []
        app, hashes = game.state.app, {event["seq"]: event["hash"] for event in game.events}
        with suppress(LedgerDamaged):
            ledger = Ledger(self._store, self._keyring, app, [game.id])
            # Any log has the event of its first entry, so a live game costs no read of entries.
            if game.head and len(ledger.positions_of(game.id)) < 2:
                return []
            if purge := ledger.purges_of([game.id]):
                return [*purge.values()]
            # Release 1.1 let a game that had lost its ending end again, so entries before one that is held are ignored.
            for entry in reversed(ledger.entries_of(game.id)):
                # A cached game has only its latest events. The earlier ones were compared when it was first read.
                if entry["seq"] <= game.state.version and hashes.get(entry["seq"]) in (None, entry["hash"]):
                    break
                if not self.is_given_up(app, entry):
                    lacking.insert(0, entry)
        return lacking


def apps_with_key(store: Store, keyring: Keyring) -> set[str]:
    """Returns the apps that have ever had a key."""
    return {"default", *(key.app for key in ApiKeys(store, keyring).list())}


def _given_up_key(app: str) -> str:
    return keyspace.of_app(app, "given-up")
