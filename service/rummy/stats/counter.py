"""Counts each app's ended games exactly once, by following its ledger as a wallet does.

The counts and the position that they have reached change in one step. For each new entry, the game as it stood at its
previous entry is taken out, and the game as it stands at the new one is added. Both come from the game's log.

A game whose log is missing, damaged or shorter than the ledger shows is *skipped*, so that it holds up no other. It
stays as it was last counted, and is tried again until it has been restored.

A purged game counts for nothing, even before its `purged` entry is reached, since its log may be gone by then.
"""

import logging
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rummy.ledger.purges import removal_write
from rummy.ledger.stored import Entry, Ledger
from rummy.proofs.keyring import Keyring
from rummy.proofs.ledger import RESULT_TYPES
from rummy.reports.signs import can_show_signs, find_chances
from rummy.rules.decider import replay
from rummy.rules.table.result import result_of
from rummy.rules.table.state import State
from rummy.stats import leads, tallies
from rummy.stats.generations import KEPT, Generation, current_generation, current_key, next_key, write_if
from rummy.store import due
from rummy.store.game import Game
from rummy.store.games import read_game, read_log
from rummy.store.log import EventLog, only_if
from rummy.store.redis.connection import Store, StoreUnavailable
from rummy.store.redis.scripts import Write

logger = logging.getLogger(__name__)

PAGE_ENTRIES = 64  # Redis does nothing else while it makes one page's writes
RETRY_MS = 30_000

# The last parts of the names of a generation's keys.
POSITION = "position"  # the last entry counted, its event's hash, and the number of writes so far
SKIPPED = "skipped"  # the skipped games, by when each is next tried
COUNTED_AT = "counted-at"  # for each game that is not counted as at its last entry, the event at which it is
STALE = "stale"  # set if a purged game could not be wholly taken out, so that only a recount can do it


class CountsDamaged(Exception):
    """An app's counts do not fit its games or its ledger. Only a recount mends that, as in `rummy rebuild`."""


class CountedAt(NamedTuple):
    """An event of a game's log. A game that is counted at seq 0 adds nothing."""

    seq: int = 0
    hash: str = ""  # empty if it is not known

    def is_in(self, game: Game) -> bool:
        return self.seq <= len(game.events) and game.events[self.seq - 1]["hash"].startswith(self.hash)


class LedgerCounter:
    """Counts a ledger into one generation. Several may run at once, since only one can write from a given position."""

    def __init__(self, log: EventLog, keyring: Keyring, generation: Generation) -> None:
        self._log, self._store, self._keyring, self.generation = log, log.store, keyring, generation

    @classmethod
    def of_app(cls, log: EventLog, keyring: Keyring, app: str) -> "LedgerCounter":
        """Returns the counter of the app's current generation, and starts a generation if the app has none."""
        new = Generation.new(app)
        name = log.store.call("SET", current_key(app), new.name, "NX", "GET")
        return cls(log, keyring, new if name is None else Generation(app, name.decode()))

    def count_page(self, now: int) -> bool:
        """Counts the next page of the ledger. Returns False once it has reached the end."""
        stored, last, entries = self._read_position()
        if not entries:
            return False
        games = {entry["game"] for entry in entries if entry["type"] != "created"}
        return not self._count(stored, last, entries[-1], [*games], now) or len(entries) == PAGE_ENTRIES

    def retry_skipped(self, now: int) -> None:
        """Counts some of the skipped games that are due another try, if they are sound now."""
        if games := self._due_retries(now):
            stored, last, _ = self._read_position()
            self._count(stored, last, last, games, now)

    def has_work(self, now: int) -> bool:
        return bool(self._read_position()[2] or self._due_retries(now))

    def position(self) -> int:
        """Returns the position of the last entry that was counted."""
        _, last, _ = self._read_position()
        return last["position"] if last else 0

    def write_between_pages(self, make: Callable[[], list[Write]]) -> bool:
        """Makes the writes that `make` gives, and calls it again if the counts change meanwhile. False if none."""
        while True:
            stored, last, _ = self._read_position()
            if not (writes := make()) or self._write(stored, last, writes):
                return bool(writes)

    def _due_retries(self, now: int) -> list[str]:
        games = self._store.call("ZRANGEBYSCORE", self.generation.key(SKIPPED), "-inf", now, "LIMIT", 0, PAGE_ENTRIES)
        return [game.decode() for game in games]

    def _read_position(self) -> tuple[bytes, Entry | None, list[Entry]]:
        """Returns the position as it is stored, the last entry that was counted, and the page that follows it."""
        stored = self._store.call("GET", self.generation.key(POSITION)) or b""
        number, _, rest = stored.decode().partition(" ")
        if stored and not number.isdecimal():
            raise CountsDamaged
        ledger, position = Ledger(self._store, self._keyring, self.generation.app), int(number or 0)
        last = next(iter(ledger.page(position - 1, 1)), None) if position else None
        if position and not (last and rest.startswith(last["hash"])):  # another ledger was put in this one's place
            raise CountsDamaged
        return stored, last, ledger.page(position, PAGE_ENTRIES)

    def _count(self, stored: bytes, after: Entry | None, through: Entry | None, ids: Sequence[str], now: int) -> bool:
        """Counts the games as they stood at the entry `through`. Returns False if another writer got in first."""
        store, generation = self._store, self.generation
        all_entries = Ledger(store, self._keyring, generation.app, ids).entries_of(*ids)
        exceptions = store.batch([("HGET", generation.key(COUNTED_AT), id) for id in ids])
        states: list[tuple[State, int]] = []
        signs: list[leads.Change] = []
        writes: list[Write] = []
        for id, exception in zip(ids, exceptions, strict=True):
            entries = [entry for entry in all_entries if entry["game"] == id]
            old = _unpack(exception) if exception else _results(entries, after)[-1]
            if entries and entries[-1]["type"] == "purged":
                writes += _purge_writes(generation, entries[-1], through)
                if not old.seq:
                    continue
                game = read_log(self._log, self._keyring, id, self._log.read(id))
                if game is None or game.damage or not old.is_in(game):
                    writes.append(Write("SET", [generation.key(STALE)], [1]))
                    continue
                states.append((state := state_at(game, old.seq), -1))
                if generation.name == KEPT and tallies.bots_in(result_of(state)):  # it has no count of a bot's games
                    writes.append(Write("SET", [generation.key(STALE)], [1]))
                if can_show_signs(state):
                    signs.append(leads.Change(id, find_chances(game.events), -1))
                continue
            game = read_game(self._log, self._keyring, id, app=generation.app)
            if game is None or game.damage or not old.is_in(game):
                writes += skip_writes(generation, id, old, now + RETRY_MS)
                if not exception:
                    logger.error("A game cannot be counted until its log is restored", extra={"fields": {"game": id}})
                continue
            if exception:
                writes += [
                    Write("HDEL", [generation.key(COUNTED_AT)], [id]),
                    Write("ZREM", [generation.key(SKIPPED)], [id]),
                ]
            # A sound log lacks an entry's event only if the operator gave that event up, with a rollback.
            results = _results(entries, through)
            if (new := [each for each in results if each.is_in(game)][-1]) != results[-1]:
                writes.append(_exception_write(generation, id, new))
            changes = [(state_at(game, at.seq), sign) for at, sign in ((old, -1), (new, 1)) if at.seq]
            states += changes
            if times := sum(sign for state, sign in changes if can_show_signs(state)):
                signs.append(leads.Change(id, find_chances(game.events), times))

        added = tallies.change_writes(generation, states)
        writes += added + tallies.dropping_writes(store, generation, states, added)
        leaving = {id for state, sign in states if sign < 0 for id in state.player_ids}
        return self._write(stored, through, writes + leads.change_writes(store, generation, signs, leaving))

    def _write(self, stored: bytes, through: Entry | None, writes: list[Write]) -> bool:
        # Redis does not undo a script that fails half way. It would leave the counts marked as damaged.
        generation, revision = self.generation, int(stored.rpartition(b" ")[2] or 0) + 1
        writes = [damage_write(generation), *writes, position_write(generation, through, revision)]
        return write_if(self._store, generation.key(POSITION), stored, writes)


def recount(log: EventLog, keyring: Keyring, app: str, now: int) -> None:
    """Counts the app's whole ledger into a new generation, which replaces the current one once it has caught up."""
    store, new = log.store, Generation.new(app)
    store.call("SET", next_key(app), new.name)
    while store.call("GET", next_key(app)) == new.name.encode():
        advance_recount(log, keyring, new, now)
    if current_generation(store, app) != new:
        raise StoreUnavailable("Another rebuild has begun, and will do the counting. Let it finish")


def unfinished_recount(store: Store, app: str) -> Generation | None:
    """Returns the generation that is being filled, if any. It starts one if the current generation is stale."""
    stale = current_generation(store, app).key(STALE)
    write_if(store, stale, b"1", [Write("SET", [next_key(app)], [Generation.new(app).name, "NX"])])
    [name] = store.call("MGET", next_key(app))
    return Generation(app, name.decode(errors="replace")) if name else None


def advance_recount(log: EventLog, keyring: Keyring, new: Generation, now: int) -> None:
    """Counts a page into a new generation, and makes that the current one if it has caught up."""
    store, app = log.store, new.app
    # The switch is made only if the old generation has not moved meanwhile, so the tallies never go backwards.
    position_key = current_generation(store, app).key(POSITION)
    [position] = store.call("MGET", position_key)
    conditions = [only_if(position, "GET", position_key)] if position else []
    switch = [*conditions, Write("RENAME", [next_key(app), current_key(app)])]
    has_more = LedgerCounter(log, keyring, new).count_page(now)
    if not has_more and write_if(store, next_key(app), new.name.encode(), switch):
        due.TALLIED_APPS.wake(store, app)


def count_skipped(store: Store) -> int:
    """Returns how many games, in all apps, wait to be counted until their logs are restored."""
    apps = [app.decode(errors="replace") for app in store.call("ZRANGE", due.TALLIED_APPS.key, 0, -1)]
    return sum(store.batch([("ZCARD", current_generation(store, app).key(SKIPPED)) for app in apps]))


def position_write(generation: Generation, last: Entry | None, revision: int) -> Write:
    position = f"{last['position']} {last['hash']}" if last else "0"
    return Write("SET", [generation.key(POSITION)], [f"{position} {revision}"])


def damage_write(generation: Generation) -> Write:
    """Returns the write that stops a generation's counting until it is rebuilt."""
    return Write("SET", [generation.key(POSITION)], ["damaged"])


def skip_writes(generation: Generation, game: str, counted: CountedAt, retry_at: int) -> list[Write]:
    return [_exception_write(generation, game, counted), Write("ZADD", [generation.key(SKIPPED)], [retry_at, game])]


def state_at(game: Game, seq: int) -> State:
    """Returns a state with the result that the ended game had at that event."""
    return game.state if seq >= game.state.revision else replay(game.events[:seq])


def _purge_writes(generation: Generation, purge: Entry, through: Entry | None) -> list[Write]:
    """Records that a purged game now counts for nothing. Once its entry is reached, its log may be removed."""
    game = purge["game"]
    unskipped = Write("ZREM", [generation.key(SKIPPED)], [game])
    if through and purge["position"] <= through["position"]:
        return [unskipped, Write("HDEL", [generation.key(COUNTED_AT)], [game]), removal_write(generation.app, game)]
    return [unskipped, _exception_write(generation, game, CountedAt())]


def _exception_write(generation: Generation, game: str, counted: CountedAt) -> Write:
    return Write("HSET", [generation.key(COUNTED_AT)], [game, f"{counted.seq} {counted.hash}"])


def _unpack(stored: bytes) -> CountedAt:
    seq, _, hash = stored.decode().partition(" ")
    return CountedAt(int(seq), hash)


def _results(entries: Sequence[Entry], through: Entry | None) -> list[CountedAt]:
    """Returns seq 0, and then the event of each of a game's results, as far as that entry of the ledger."""
    reached = (entry for entry in entries if through and entry["position"] <= through["position"])
    return [CountedAt(), *(CountedAt(each["seq"], each["hash"]) for each in reached if each["type"] in RESULT_TYPES)]
