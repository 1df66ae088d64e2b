"""Reading games, through a bounded cache of folded states. Every load asks Redis whether the log has moved on."""

import logging
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import orjson

from rummy import metrics
from rummy.pacing import paced
from rummy.proofs.chain import Head
from rummy.proofs.keyring import Keyring
from rummy.rules.decider import evolve, replay
from rummy.rules.table.events import Event
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.state import State
from rummy.store import keyspace
from rummy.store.entries import unpack_events
from rummy.store.game import PURGED, Bookmarks, Damage, Game, empty_game
from rummy.store.log import EventLog, LogPage
from rummy.store.log_check import caught_up, damaged_game, leads_to
from rummy.store.redis.exchange import reconnections

logger = logging.getLogger(__name__)

_EVENTS_KEPT = 12


def no_such_game() -> Refusal:
    return Refusal("not_found", "There is no such game for this credential. Check the id.")


def require_sound(game: Game) -> None:
    if game.purged:
        raise Refusal("purged", "This game was purged. Only its entries in the ledger are left.")
    if game.damage:
        detail = f"This game's log is damaged. {game.damage.reason} Restore it from a backup."
        raise Refusal("log_damaged", detail, first_bad_seq=game.damage.first_bad_seq)


def read_game(log: EventLog, keyring: Keyring, id: str, page: LogPage | None = None, app: str = "") -> Game | None:
    """Reads a game past any cache, and checks it against its head and the ledger. None if there is none, or no more.

    `app` says whose ledger to ask about a game that neither store has, and saves a search.
    """
    game = read_game_or_purge(log, keyring, id, page, app)
    return None if game and game.purged else game


def read_game_or_purge(
    log: EventLog, keyring: Keyring, id: str, page: LogPage | None = None, app: str = ""
) -> Game | None:
    """As `read_game`, but a purged game is given as one that holds only its id and app."""
    page = page or log.read(id)
    game = read_log(log, keyring, id, page)
    if log.ledger and game and game.damage:
        app = app or str(game.state.app or log.ledger.app_of(id))
        if log.ledger.purged(app, [id]):
            return _purged_game(id, app)
    elif log.ledger:
        found = game or Game(id, State(app=app or log.ledger.app_of(id) or ""), None, b"", ())
        if found.state.app and (damage := log.ledger.damage_to(found)):
            if damage is PURGED:
                return _purged_game(id, found.state.app)
            # The ledger was read after the log, and may have an entry for an event that was added in between.
            if (again := log.read(id)).stored_head != page.stored_head:
                return read_game_or_purge(log, keyring, id, again, app)
            game = replace(found, damage=damage)
    if game and game.damage:
        metrics.count("damaged_logs")
    return game


def _purged_game(id: str, app: str) -> Game:
    return Game(id, State(app=app), None, b"", (), PURGED)


def read_log(log: EventLog, keyring: Keyring, id: str, page: LogPage) -> Game | None:
    """Checks a whole log against its own head only, for a caller that is about to mend it."""
    if not page.exists:
        return None
    if game := caught_up(empty_game(id), page._replace(fault=None), keyring):
        return replace(game, damage=Damage(page.length, page.fault, ending_is_signed=True)) if page.fault else game
    game = replace(damaged_game(id, page.stored_head, page.entries, keyring), archived=page.archived)
    app = log.archive.app_of(id) if log.archive and page.archived else _app_in_summary(log, id)
    game.state.app = app or game.state.app
    return game


def _app_in_summary(log: EventLog, id: str) -> str | None:
    try:
        return str(orjson.loads(log.store.call("MGET", keyspace.of_game(id, "summary"))[0])["app"])
    except (ValueError, TypeError, KeyError):
        return None


class CatchingUp(Protocol):
    """What brings a shard of Redis up to the archive, after Redis may have been restored."""

    def is_due(self, shard: str) -> bool: ...
    def run_if_due(self, shard: str) -> bool: ...
    def wait(self, seconds: float) -> bool: ...


class Games:
    def __init__(self, log: EventLog, keyring: Keyring, capacity: int, catch_up: CatchingUp) -> None:
        self._log, self._keyring, self._capacity, self._catch_up = log, keyring, capacity, catch_up
        self._cache: OrderedDict[str, Game] = OrderedDict()

    def load(self, id: str) -> Game:
        """Returns the game as it is now, which may be damaged or purged."""
        if known := self._cache.get(id):
            return self._extended(known, self._read(id, after=known.state.version))
        return self.load_whole(id)

    def load_all(self, ids: Sequence[str]) -> list[Game | Exception]:
        """As `load` for each, in one round trip, with each failure in its game's place."""
        known = [self._cache.get(id) or empty_game(id) for id in ids if keyspace.is_game_id(id)]
        pages = self._log.read_all([(game.id, game.state.version) for game in known])
        loaded: dict[str, Game | Exception] = {}
        for game, page in zip(known, pages, strict=True):
            try:
                if isinstance(page, Exception):
                    raise page
                if not game.head:
                    loaded[game.id] = self.load_whole(game.id, page)
                elif self._catch_up.is_due(game.id[0]):
                    loaded[game.id] = self.load(game.id)
                else:
                    loaded[game.id] = self._extended(game, page)
            except Exception as failure:
                loaded[game.id] = failure
        return [loaded.get(id) or no_such_game() for id in ids]

    def load_whole(self, id: str, page: LogPage | None = None) -> Game:
        """As `load`, but with every event, each checked afresh. `page` is the log, if it was just read."""
        if not keyspace.is_game_id(id):
            raise no_such_game()
        if page is None or self._catch_up.is_due(id[0]):
            page = self._read(id)
        game = read_game_or_purge(self._log, self._keyring, id, page)
        if game and not game.damage:
            self._keep(game, None, game.bookmarks)
            return game
        self._cache.pop(id, None)
        if game is None:
            raise no_such_game()
        if game.damage and not game.purged:
            logger.error("A log is damaged", extra={"fields": {"game": id, "cause": game.damage.reason}})
        return game

    def read_listed(self, id: str, app: str = "") -> Game:
        """Reads a listed game past the cache, which a long listing would empty of live games."""
        gone = Damage(1, "The game is listed, but its log is gone.", ending_is_signed=False)
        game = read_game_or_purge(self._log, self._keyring, id, app=app)
        return game or Game(id, State(app=app), None, b"", (), gone)

    def as_it_was(self, whole: Game, seq: int) -> Game:
        """Returns a game from `load_whole` as it was just after that event. Nothing is signed for a damaged one."""
        events = whole.events[:seq]
        if whole.damage:
            return replace(whole, state=replay(paced(events)), events=events)
        head = whole.head if seq == len(whole.events) else self._sign(whole.id, events[-1])
        return Game(whole.id, replay(paced(events)), head, b"", events)

    def just_after(self, id: str, first_seq: int, last_seq: int) -> Game:
        """Returns the sound game as those events left it, with them as its `events`. Cheap if they are recent."""
        game = self.load(id)
        is_latest = last_seq == game.state.version
        start = game.state if is_latest else game.bookmarks.state_before(last_seq + 1)
        after = min(first_seq - 1, start.version)
        game, events = self.events_after(game, after, limit=last_seq - after)
        require_sound(game)
        if last_seq > game.state.version:
            detail = "This request's events were taken out of the game's log. Restore it from a backup."
            raise Refusal("log_damaged", detail, first_bad_seq=game.state.version + 1)
        state = start.copy()
        for event in paced(events[start.version - after :]):
            evolve(state, event)
        head = game.head if last_seq == game.state.version else self._sign(id, events[-1])
        return Game(id, state, head, b"", events[first_seq - 1 - after :])

    def events_after(self, game: Game, seq: int, limit: int | None = None) -> tuple[Game, Sequence[Event]]:
        """Returns the events after `seq`, and the game whose head vouches for them, reloaded if the log has changed."""
        events = game.events_after(seq)
        if events is None:
            events = self._read_events_after(game, seq, limit)
        if events is None:
            game = self.load_whole(game.id)
            events = game.events[seq:]
        return game, events[:limit]

    def cached(self, id: str) -> Game | None:
        """Returns the cached game, which is only a guess for an append or a read to confirm."""
        game = self._cache.get(id)
        return game if game and not self._catch_up.is_due(id[0]) else None

    def remember(self, game: Game, before: Game | None = None) -> None:
        """Caches a game that this process has just made, by appending `game.events` to `before`."""
        bookmarks = (before or empty_game(game.id)).bookmarks.extended(game.events, [game.state])
        self._keep(game, before, bookmarks)

    def _keep(self, game: Game, before: Game | None, bookmarks: Bookmarks) -> None:
        if game is not before:
            events = game.events[-_EVENTS_KEPT:]
            if before and before.state.version < game.state.version:
                events = (*before.events, *events)
            game = Game(game.id, game.state, game.head, game.stored_head, events[-_EVENTS_KEPT:], None, bookmarks)
        self._cache.pop(game.id, None)
        self._cache[game.id] = game
        if len(self._cache) > self._capacity:
            self._cache.popitem(last=False)

    def _sign(self, id: str, event: Event) -> Head:
        return self._keyring.sign_head(id, event["seq"], event["hash"])

    def _read(self, id: str, after: int = 0) -> LogPage:
        page = self._log.read(id, after)
        # Asked after the read, since the read may be what finds that Redis has restarted.
        return self._log.read(id, after) if self._catch_up.run_if_due(id[0]) else page

    def _extended(self, known: Game, page: LogPage) -> Game:
        game, ledger = caught_up(known, page, self._keyring), self._log.ledger
        if ledger and (game is None or game.state.ended) and ledger.purged(known.state.app, [known.id]):
            return self.load_whole(known.id)
        if game is None or game.head is None:
            if known.head and not page.fault:
                fields = {"game": known.id, "cached_seq": known.state.version, "stored_seq": page.length}
                metrics.count("log_rollbacks")
                reconnections.note()
                logger.warning("A log no longer holds what this process saw in it", extra={"fields": fields})
            return self.load_whole(known.id)
        # The archive may have been put back to just the copy that this process knows.
        if game.archived and ledger and ledger.damage_to(game):
            return self.load_whole(known.id)
        self._keep(game, known, game.bookmarks)
        return game

    def _read_events_after(self, game: Game, seq: int, limit: int | None) -> Sequence[Event] | None:
        """Reads up to a bookmark past the limit, or to the head. None if the events no longer lead there."""
        if game.head is None:
            return None
        bookmark = game.bookmarks.first_from(seq + limit) if limit else None
        last_seq, last_hash = bookmark or (game.state.version, game.head["hash"])
        after = max(seq - 1, 0)  # event `seq` is read too, for the hash that the next one covers
        events = unpack_events(self._log.entries_after(game.id, after, last_seq), after + 1)
        prev = events.pop(0)["hash"] if seq and events else None
        return events if events and leads_to(game.id, prev, events, last_hash) else None
