"""Migrates a store of release 1.0 or 1.1. No log is changed, and each step can be repeated or cut short.

Those releases recorded what each game in Redis had added to the tallies and leads, and archived a game only once it was
counted. So their counts are kept, as a generation that starts at the ledger's end, and no archived game is read.
Those counts did not mark bots, so the marks come from the games in Redis and from the archive's rows.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice

import orjson
from redis.exceptions import ResponseError

from rummy.archive.inventory import games_in_redis
from rummy.backup.rebuild import clear_wrong_types, derive
from rummy.game_lists import archived_games_of_bots
from rummy.ledger.enter_game import enter_game
from rummy.ledger.stored import Ledger, LedgerDamaged, apps_with_ledger
from rummy.listing import index
from rummy.listing.rows import Incidents
from rummy.referee import Referee
from rummy.reports.leads import favours_of
from rummy.reports.signs import can_show_signs
from rummy.rules.table.result import Result, result_of
from rummy.stats import leads
from rummy.stats.counter import CountedAt, CountsDamaged, damage_write, position_write, recount, skip_writes, state_at
from rummy.stats.generations import KEPT, Generation, current_key, generation_of, remove_old_generations, write_if
from rummy.stats.tallies import bot_writes, seat_counts
from rummy.store import due, keyspace
from rummy.store.game import Game
from rummy.store.log import EventLog, only_if
from rummy.store.redis.connection import Store, in_pairs
from rummy.store.redis.scripts import Write

_OLD_COUNTS = [keyspace.of_app("*", name) for name in ("tally:*", "leads:*", "counting")]
_OLD_KEYS = [
    *(keyspace.in_shard("?", f"due:{kind}") for kind in ("play", "tallies", "index")),
    *(keyspace.in_shard("?", name) for name in ("counted:*", "archive:waiting")),
    *(keyspace.of_app("*", f"stats:{KEPT}:{name}") for name in ("tally:games", "leads:games", "counting")),
    *(keyspace.of_app("*", f"stats:{KEPT}:leads:{name}*") for name in ("pair:", "events:", "ranking")),
    keyspace.of_app("*", "backfilled"),
    "rummy:{workers}:ledger:swept",
]


def migrate_to_layout_2(referee: Referee) -> Iterator[str]:
    """Does the work as it is iterated, and says at each small step how far it has got."""
    store, log = referee.store, referee.log
    clear_wrong_types(store)
    yield from _move_counts(store)
    kept = set(filter(None, map(generation_of, store.scan(keyspace.of_app("*", f"stats:{KEPT}:*")))))
    miscounted: set[Generation] = set()

    @contextmanager
    def or_else_recounting(generation: Generation) -> Iterator[None]:
        """Has the app recounted if its old counts are incomplete or cannot be read, so that they stop no upgrade."""
        try:
            yield
        except (CountsDamaged, ResponseError, ValueError, LookupError, TypeError):
            miscounted.add(generation)

    total = sum(1 for _ in games_in_redis(log))
    for done, id in enumerate(games_in_redis(log)):
        yield f"{done:,} of {total:,} games"
        if (game := derive(log, referee.keyring, id, referee.clock())) is None:
            continue
        if game.damage:
            _fill_in_summary(log, game)
        else:
            with suppress(LedgerDamaged):
                enter_game(log, referee.keyring, game, replicas=0)
        if (generation := Generation(game.state.app, KEPT)) in kept:
            with or_else_recounting(generation):
                _carry_mark(store, generation, game)

    for generation in kept:
        with or_else_recounting(generation):
            if store.call("HEXISTS", generation.key("counting"), "recounted_to"):  # a rebuild was cut short
                raise CountsDamaged
            yield from _carry_pairs(store, generation)
            yield from _carry_marks_without_log(log, generation)
            for row in archived_games_of_bots(log, referee.keyring, generation.app):
                yield f"the bots of app {generation.app}"
                _mark_bots(store, generation, row["result"])
        yield f"{'recounting' if generation in miscounted else 'finishing'} app {generation.app}"
        _start_following(referee, generation, is_miscounted=generation in miscounted)
    old_keys = chain.from_iterable(map(store.scan, _OLD_KEYS))
    while batch := list(islice(old_keys, 500)):
        store.batch([("UNLINK", key) for key in batch])
    remove_old_generations(store)
    for app in apps_with_ledger(store):
        due.TALLIED_APPS.wake(store, app)


def _move_counts(store: Store) -> Iterator[str]:
    """Renames the old counts into a generation, once no worker is left that could add to them."""
    for done, key in enumerate(chain.from_iterable(map(store.scan, _OLD_COUNTS))):
        while not done and store.call("EXISTS", "rummy:{workers}:tallies"):
            yield "waiting for the earlier release's workers to be stopped"
            time.sleep(0.2)
        yield f"{done:,} keys of tallies and leads"
        app, _, name = key.removeprefix("rummy:{app:").partition("}:")
        move = [only_if(1, "EXISTS", key), Write("RENAME", [key, Generation(app, KEPT).key(name)])]
        if not _write(store, Generation(app, KEPT), move):
            store.call("UNLINK", key)


def _fill_in_summary(log: EventLog, damaged: Game) -> None:
    """Keeps a damaged game of release 1.0 in the lists, with blanks for what only its log could tell."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):  # the summary may be damaged too
        row = orjson.loads(log.store.call("MGET", index.summary_key(damaged.id))[0])
        if "version" not in row:
            row["players"] = [{**player, "state": "playing"} for player in row["players"]]
            row |= {"version": 0, "former_players": [], "round": None, "turn": None, "waiting_on": [], "paused": False}
            row |= {"result": None, "incidents": dict.fromkeys(Incidents.__annotations__, 0)}
            writes = index.adding(index.entries(damaged.id, row["app"], row))
            writes.append(Write("SET", [index.summary_key(damaged.id)], [orjson.dumps(row)]))
            log.write_if_unmoved(damaged.id, damaged.stored_head, writes)


def _carry_mark(store: Store, generation: Generation, game: Game) -> None:
    """Has a worker count a game that the old counts lag behind, and checks that they hold what its log says.

    What a game had added was in a *mark* beside the tallies, or else in a *note* beside its log.
    """
    mark, has_signs, note = store.batch(
        [
            ("HGET", generation.key("tally:games"), game.id),
            ("SISMEMBER", generation.key("leads:games"), game.id),
            ("GET", keyspace.of_game(game.id, "counted")),
        ]
    )
    seq, counts = 0, []
    if mark:
        seq, counts = orjson.loads(mark)["version"], orjson.loads(mark)["counts"]
    elif note:
        if (noted := orjson.loads(note)["counted"]) is None:  # it came back from the archive damaged, but counted
            return
        seq, counts, has_signs = noted
    if seq and not game.damage:
        state = state_at(game, seq)
        if (counts, has_signs) != ([seat_counts(state, player) for player in state.players], can_show_signs(state)):
            raise CountsDamaged
        _mark_bots(store, generation, result_of(state))
    if game.damage or seq < game.state.revision:
        _write(store, generation, skip_writes(generation, game.id, CountedAt(seq), retry_at=0))


def _mark_bots(store: Store, generation: Generation, result: Result | None) -> None:
    """Gives each bot an endless number of games, which is safe to repeat. Purging one of them starts a recount."""
    if writes := bot_writes(generation, result, "inf"):
        _write(store, generation, writes)


def _carry_marks_without_log(log: EventLog, generation: Generation) -> Iterator[str]:
    """Records how a game that is lost, or is archived and damaged, was counted, for when it is restored."""
    for page in log.store.pages("HSCAN", generation.key("tally:games")):
        yield f"the tallies of app {generation.app}"
        for id in log.missing([id.decode() for id in page]):
            counted = CountedAt(orjson.loads(page[id.encode()])["version"])
            _write(log.store, generation, skip_writes(generation, id, counted, retry_at=0))


def _carry_pairs(store: Store, generation: Generation) -> Iterator[str]:
    """Packs the leads of release 1.0, which gave each pair a hash, and a sorted set for each favour's events."""
    for page in store.pages("ZSCAN", leads.leads_key(generation, "ranking")):
        yield f"the leads of app {generation.app}"
        for pair, (member, score) in zip(leads.pairs_in([*page]), page.items(), strict=True):
            keys = [leads.leads_key(generation, "events", *favour) for favour in favours_of(pair)]
            reads = [("ZRANGE", key, 0, -1, "WITHSCORES") for key in keys]
            counts, *cited = store.batch([("HGETALL", leads.leads_key(generation, "pair", *pair)), *reads])
            events = [{_cited_event(*each) for each in in_pairs(reply)} for reply in cited]
            record = leads.PairRecord(leads.counts_in(counts), dict(zip(favours_of(pair), events, strict=True)))
            ranked = Write("ZADD", [leads.leads_key(generation, "scores")], [score, member])
            _write(store, generation, [*leads.record_writes(generation, pair, record), ranked])


def _cited_event(member: bytes, at: bytes) -> leads.CitedEvent:
    game, seq = member.decode().split()
    return leads.CitedEvent(int(float(at)), game, int(seq))


def _start_following(referee: Referee, generation: Generation, *, is_miscounted: bool) -> None:
    """Makes the old counts the app's current generation, or else counts its whole ledger."""
    store, app = referee.store, generation.app
    try:
        if is_miscounted:
            recount(referee.log, referee.keyring, app, referee.clock())
            return
        ledger = Ledger(store, referee.keyring, app)
        position = position_write(generation, ledger.page(ledger.size - 1)[0] if ledger.size else None, revision=0)
    except LedgerDamaged:  # the counts are served as they are, until the ledger is restored and they are rebuilt
        position = damage_write(generation)
    _write(store, generation, [position, Write("SET", [current_key(app)], [generation.name])])


def _write(store: Store, generation: Generation, writes: list[Write]) -> bool:
    """Writes unless the app already has a current generation, as it does once a quicker process has migrated it."""
    return write_if(store, current_key(generation.app), b"", writes)
