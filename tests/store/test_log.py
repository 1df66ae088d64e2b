"""The write path against a real Redis, with a clock that the test holds."""

import pytest

from rummy.batching import submit_all
from rummy.game_lists import find_games
from rummy.listing.search import Search
from rummy.referee import CommandRequest, Referee
from rummy.rules.table.commands import CreateGame, Move
from rummy.settings import Settings
from rummy.store import keyspace
from rummy.store.idempotency import IdempotencyKey
from rummy.store.log import LogPage
from rummy.store.redis.connection import StoreUnavailable, connect
from tests.support.redis_sets import paused
from tests.support.staging import refusal
from tests.support.waiting import wait_until


def referee_on(server, **settings):
    return Referee(Settings(secret="a secret", **settings), connect(server.url), clock=lambda: 1_900_000_000_000)


def create(referee, variant="deals", idempotency_key=None):
    return referee.create(
        CreateGame("shop", variant, [{"id": "a"}, {"id": "b"}], "00" * 32, {"first_dealer": 1}), idempotency_key
    )


def draw(referee, game):
    return referee.submit(CommandRequest(game.id, lambda _: Move(0, "draw_stock")))


def test_entries_are_numbered_by_seq_and_a_games_keys_share_one_slot_and_never_expire(redis_server):
    referee, redis = referee_on(redis_server), redis_server.client()
    game = draw(referee, create(referee))
    tag = f"rummy:{{s{game.id[0]}}}:"
    assert [id for id, _ in redis.xrange(f"{tag}log:{game.id}")] == [b"1-0", b"2-0", b"3-0", b"4-0", b"5-0"]
    assert {(key.decode().startswith(tag), redis.ttl(key)) for key in redis.scan_iter()} == {(True, -1)}


def test_a_request_that_hits_a_fault_fails_alone(redis_server):
    referee, stranger = referee_on(redis_server), referee_on(redis_server)
    cached, uncached, sound = create(referee), create(stranger), create(referee)
    requests = [
        CommandRequest(cached.id, lambda _: 1 / 0),
        CommandRequest(uncached.id, lambda _: Move(0, "draw_stock"), lambda _: 1 / 0),
    ]
    *faults, drawn = submit_all(referee, [*requests, CommandRequest(sound.id, lambda _: Move(0, "draw_stock"))])
    assert [type(fault) for fault in faults] == [ZeroDivisionError] * 2
    assert drawn.state.drawn
    assert [stranger.games.load(game.id).state.version for game in (cached, uncached, sound)] == [4, 4, 5]


def draws(games, seat=lambda place: 0):
    return [
        CommandRequest(game.id, lambda _, at=place: Move(seat(at), "draw_stock")) for place, game in enumerate(games)
    ]


def test_a_batch_keeps_each_result_in_its_place(redis_server):
    referee, stranger = referee_on(redis_server), referee_on(redis_server)
    games = [create(stranger if place % 5 == 4 else referee) for place in range(27)]
    redis_server.client().script_flush()
    results = submit_all(referee, draws(games, seat=lambda place: int(place % 3 == 2)))
    assert [getattr(result, "code", None) or (result.id, result.state.version) for result in results] == [
        "not_your_turn" if place % 3 == 2 else (game.id, 5) for place, game in enumerate(games)
    ]


def test_redis_stores_the_first_moves_of_a_batch_while_the_last_are_decided(redis_server):
    referee, stranger = referee_on(redis_server), referee_on(redis_server)
    *games, last = [create(referee) for _ in range(12)]

    def once_the_first_is_stored(_):
        wait_until(lambda: stranger.games.load(games[0].id).state.drawn)
        return Move(0, "draw_stock")

    results = submit_all(referee, [*draws(games), CommandRequest(last.id, once_the_first_is_stored)])
    assert [result.state.version for result in results] == [5] * 12


def test_every_request_of_a_batch_is_answered_when_redis_is_silent_or_gone(redis_server):
    referee = referee_on(redis_server)
    requests = draws([create(referee) for _ in range(27)])
    with paused(redis_server):
        results = submit_all(referee, requests) + submit_all(referee, requests)
    redis_server.kill()
    results += submit_all(referee, requests) + submit_all(referee, requests)
    assert [type(result) for result in results] == [StoreUnavailable] * 4 * len(requests)


def test_another_process_replays_the_same_state_and_head(redis_server):
    writer = referee_on(redis_server)
    written = draw(writer, create(writer))
    read = referee_on(redis_server).games.load(written.id)
    assert (read.state, read.head) == (written.state, written.head)


def test_a_move_on_a_cached_game_is_one_command(redis_server):
    referee, redis = referee_on(redis_server), redis_server.client()
    game = create(referee)
    redis.config_resetstat()
    draw(referee, game)
    assert redis.info("commandstats")["cmdstat_evalsha"]["calls"] == 1


def test_the_cache_is_bounded_and_a_game_that_left_it_plays_on(redis_server):
    referee = referee_on(redis_server, cached_games=2)
    games = [create(referee) for _ in range(3)]
    assert [referee.games.cached(game.id) is not None for game in games] == [False, True, True]
    assert draw(referee, games[0]).state.version == 5


@pytest.mark.parametrize("limit", [1, 7, 200])
def test_pages_of_games_from_one_millisecond_have_no_gap_and_no_repeat(redis_server, limit):
    referee = referee_on(redis_server)
    ids = [create(referee, "pool" if number % 9 else "deals").id for number in range(45)]
    for search, wanted in ((Search(), ids), (Search(player="a", variant="deals"), ids[::9])):
        found, after = find_games(referee.log, referee.keyring, "shop", search, None, limit)
        while after:
            page, after = find_games(referee.log, referee.keyring, "shop", search, after, limit)
            found += page
        assert [game["id"] for game in found] == sorted(wanted, reverse=True)


def test_a_forged_idempotency_record_cannot_point_a_repeat_at_another_game(redis_server):
    referee, redis = referee_on(redis_server), redis_server.client()
    idempotency_key = IdempotencyKey.of(referee.keyring, "key:default", b"k", "the request")
    mine, theirs = create(referee, idempotency_key=idempotency_key), create(referee)
    key = idempotency_key.record_key(mine.id)
    redis.set(key, redis.get(key).replace(mine.id.encode(), theirs.id.encode()))
    with refusal("idempotency_key_reused"):
        create(referee, idempotency_key=idempotency_key)


def test_a_repeat_signs_nothing_for_events_that_were_rolled_back(redis_server):
    referee, redis = referee_on(redis_server), redis_server.client()
    game = create(referee)
    request = CommandRequest(
        game.id,
        lambda _: Move(0, "draw_stock"),
        idempotency_key=IdempotencyKey.of(referee.keyring, "seat", b"k", "draw"),
    )
    referee.submit(request)
    redis.xdel(keyspace.of_game(game.id, "log"), "5-0")
    redis.set(keyspace.of_game(game.id, "head"), game.stored_head)
    with refusal("log_damaged"):
        referee.submit(request)


def test_a_page_is_whole_even_if_all_its_games_are_in_one_shard(redis_server):
    referee = referee_on(redis_server)
    ids = [
        create(referee, idempotency_key=IdempotencyKey(referee.keyring, f"7{number}", b"")).id for number in range(30)
    ]
    found, _ = find_games(referee.log, referee.keyring, "shop", Search(), None, 25)
    assert [game["id"] for game in found] == sorted(ids, reverse=True)[:25]


def test_a_read_gives_a_page_of_entries_with_the_whole_logs_head_and_length(redis_server):
    referee = referee_on(redis_server)
    game = draw(referee, create(referee))
    whole = referee.log.read(game.id)
    assert (whole.stored_head, whole.length, len(whole.entries)) == (game.stored_head, 5, 5)
    assert referee.log.read(game.id, after=1, limit=2) == whole._replace(entries=whole.entries[1:3])
    assert referee.log.read(game.id, after=5) == whole._replace(entries=[])
    assert referee.log.read("0" * 24) == LogPage(b"", 0, [])
