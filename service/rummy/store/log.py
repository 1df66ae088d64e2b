"""The log: one stream for each game, under a signed head. It is only ever added to."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rummy.proofs.chain import hash_of
from rummy.proofs.keyring import Keyring
from rummy.rules.due_work import next_due_work
from rummy.rules.events import Event
from rummy.rules.evolve import evolve
from rummy.rules.state import State
from rummy.store import due, keyspace
from rummy.store.damage import damaged_game
from rummy.store.entries import head_is_ours, pack_event, unpack_events, unpack_head
from rummy.store.game import Game
from rummy.store.idempotency import KEEP_SECONDS, Done, IdempotencyKey
from rummy.store.projections import index
from rummy.store.redis.connection import Argument, Command, Script, Store, StoreUnavailable, with_writes

_APPEND = Script("append")
_READ = Script("read")
_CONFIRM = Script("confirm")

# Events that can change a game's summary without changing its status.
_MILESTONES = frozenset(("game_created", "round_scored", "ruling_made", "game_finished", "game_aborted"))


class Reading(NamedTuple):
    """The reply to `read_command`."""

    stored_head: bytes
    length: int
    record: bytes
    entries: list[bytes]


def empty_game(id: str) -> Game:
    return Game(id, State(), None, b"", ())


def read_command(id: str, after_seq: int, once: IdempotencyKey | None = None) -> Command:
    keys = [keyspace.of_game(id, "log"), keyspace.of_game(id, "head")]
    return _READ([*keys, once.key(id[0])] if once else keys, [after_seq + 1])


def caught_up(known: Game, reading: Reading, keyring: Keyring) -> Game | None:
    """The game with the entries that were read, or None unless they lead from `known` to a head that we stored."""
    if reading.stored_head == known.stored_head and reading.length == known.state.version and not reading.entries:
        return known
    head = unpack_head(known.id, reading.stored_head)
    if head is None or head["seq"] != reading.length or not head_is_ours(known.id, reading.stored_head, keyring):
        return None
    events = unpack_events(reading.entries, known.state.version + 1)
    last_hash = known.head["hash"] if known.head else None
    if len(events) < len(reading.entries) or not _leads_to(known.id, last_hash, events, head["hash"]):
        return None
    state = known.state.copy()
    for event in events:
        evolve(state, event)
    return Game(known.id, state, head, reading.stored_head, events)


def read_whole(store: Store, id: str, keyring: Keyring) -> Game | None:
    """Reads and checks every event. None if there is no such game."""
    if game := _read_quickly(store, id, keyring):
        return game
    reading = Reading(*store.call(*read_command(id, 0)))
    if not reading.stored_head and not reading.length:
        return None
    if game := caught_up(empty_game(id), reading, keyring):
        return game
    game = damaged_game(id, reading.stored_head, reading.entries, keyring)
    game.state.app = index.app_of(store, id) or game.state.app
    return game


def _read_quickly(store: Store, id: str, keyring: Keyring) -> Game | None:
    """Without the script, which is slow on a long log. None if the log is unsound, or grew between the two reads."""
    head, entries = store.try_batch(
        [("GET", keyspace.of_game(id, "head")), ("XRANGE", keyspace.of_game(id, "log"), "-", "+")]
    )
    for reply in (head, entries):
        if isinstance(reply, StoreUnavailable):
            raise reply
    if not (
        isinstance(head, bytes) and isinstance(entries, list) and entries and entries[-1][0] == b"%d-0" % len(entries)
    ):
        return None
    return caught_up(empty_game(id), Reading(head, len(entries), b"", [entry[1][1] for entry in entries]), keyring)


def read_tail(store: Store, game: Game, after_seq: int) -> Sequence[Event] | None:
    """The events after that seq and up to the game's head, or None if the stored ones no longer lead there."""
    first = max(after_seq, 1)
    entries = Reading(*store.call(*read_command(game.id, first - 1))).entries
    events = unpack_events(entries[: game.state.version - first + 1], first)
    prev = events.pop(0)["hash"] if after_seq and events else None
    return events if game.head and _leads_to(game.id, prev, events, game.head["hash"]) else None


def _leads_to(id: str, prev: str | None, events: list[Event], last_hash: str) -> bool:
    try:
        for event in events:
            if (prev := hash_of(id, event, prev)) != event["hash"]:
                return False
    except TypeError:
        return False
    return prev == last_hash


def append_command(before: Game, after: Game, once: IdempotencyKey | None, now: int) -> Command:
    """Adds `after.events` if the log is still `before`. See the script for its replies."""
    id, shard, state = after.id, after.id[0], after.state
    work = next_due_work(state)
    notice = due.notice(due.PLAY, shard) if work and work.due < now + due.NOTICE_MS else ""
    has_milestone = any(event["type"] in _MILESTONES for event in after.events)

    writes: list[Command] = []
    if work:
        writes.append(("ZADD", due.due_key(due.PLAY, shard), work.due, id))
    elif before.head and next_due_work(before.state):
        writes.append(("ZREM", due.due_key(due.PLAY, shard), id))
    if has_milestone or state.status != before.state.status:
        writes += index.index_writes(id, state, is_new=before.head is None)
    if has_milestone and state.ended and not state.stacked:
        writes.append(("ZADD", due.due_key(due.TALLIES, shard), now, id))
    if once:
        record = once.record(Done(id, before.state.version + 1, state.version))
        writes.append(("SET", once.key(shard), record, "EX", KEEP_SECONDS))

    head_key = keyspace.of_game(id, "head")
    keys = [
        keyspace.of_game(id, "log"),
        head_key,
        keyspace.hooked_apps(shard),
        due.due_key(due.WEBHOOKS, shard),
        once.key(shard) if once else head_key,
    ]
    notify = state.app if has_milestone or state.turn.number != before.state.turn.number else ""
    args: list[Argument] = [id, before.stored_head, before.state.version, after.stored_head, notify, now, notice]
    args += [len(after.events), *map(pack_event, after.events)]
    return _APPEND(*with_writes(keys, args, writes))


def await_replicas(store: Store, id: str, event: Event, replicas: int) -> None:
    # The primary may have changed since the append, so the wait counts only on a server that has the event.
    keys = [keyspace.of_game(id, "log"), keyspace.in_shard(id[0], "confirmations")]
    present: Any = store.call_and_replicate(_CONFIRM(keys, [event["seq"], bytes.fromhex(event["hash"])]), replicas)
    if not present:
        raise StoreUnavailable("Redis failed over before its replicas had the move")


def stored_games(store: Store) -> Iterator[str]:
    """The id of every log, found without the indexes. An id may come twice."""
    for key in store.scan(keyspace.in_shard("?", "log:*")):
        if keyspace.is_game_id(id := key.rpartition(":")[2]):
            yield id
