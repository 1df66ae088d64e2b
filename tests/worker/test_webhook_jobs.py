"""The jobs on a real Redis, with a clock that the test moves."""

import json
import resource
import threading
from base64 import b64decode
from contextlib import suppress
from ipaddress import ip_network
from itertools import count, pairwise

import pytest
from standardwebhooks import Webhook

from rummy import metrics
from rummy.referee import CommandRequest, Referee
from rummy.rules.table.commands import CreateGame, MakeRuling
from rummy.rules.table.times import write_time
from rummy.settings import Settings
from rummy.store import due, keyspace
from rummy.store.redis.connection import connect
from rummy.webhooks import outbox as outboxes
from rummy.webhooks.endpoints import Endpoint, Endpoints, export_endpoints, import_endpoint, rebuild_hooked
from rummy.webhooks.messages import DEFAULT_TYPES, Message, all_queued, drop_cursor, move_cursor, restore_cursor
from rummy.webhooks.outbox import DELIVERIES, STATUSES, Outbox
from rummy_worker.jobs import JOBS
from rummy_worker.jobs.due_game import DamagedLog
from rummy_worker.jobs.webhooks import fill_outboxes, start_deliveries
from rummy_worker.webhooks import delivery
from tests.support.receiver import Receiver, reply
from tests.support.service import SECRET
from tests.support.waiting import now_ms


def await_deliveries():
    while threads := delivery.delivery_threads():
        threads[0].join()


class Rig:
    def __init__(self, redis, receiver):
        self.redis, self.receiver, self.store, self.now = redis.client(), receiver, connect(redis.url), now_ms()
        self.restart()
        keyring = self.referee.keyring
        self.endpoint = Endpoint("wh_1", "app", receiver.url, [*DEFAULT_TYPES], write_time(self.now), keyring.key_id)
        self.endpoints = Endpoints(self.store, keyring, "app")
        self.outbox = Outbox(self.store, keyring, "app", "wh_1")
        self.endpoints.add(self.endpoint)

    def restart(self, **settings):
        settings = {"secret": SECRET, "webhook_allowed_networks": (ip_network("127.0.0.1/32"),)} | settings
        self.referee = Referee(Settings(**settings), self.store, lambda: self.now)

    def new_game(self):
        return self.referee.create(
            CreateGame(app="app", seed="00" * 32, variant="deals", players=[{"id": "a"}, {"id": "b"}])
        )

    def run(self, due_sets=(due.WEBHOOKS, DELIVERIES)):
        """Does all that is due, as a worker would."""
        for kind in (kind for kind in JOBS if kind.due_set in due_sets):
            while ids := [
                id
                for claim in due.claim(self.store, kind.due_set, keyspace.SHARDS, self.now, due.LEASE_MS, 100)
                for id in claim.names
            ]:
                for id in ids:
                    with suppress(DamagedLog):
                        kind.function(self.referee, id)
                await_deliveries()

    def deliveries(self):
        return self.outbox.page(STATUSES, None, 100)

    def hooked(self):
        return [self.redis.smembers(keyspace.hooked_apps(shard)) for shard in keyspace.SHARDS]


@pytest.fixture
def rig(redis_server):
    with Receiver() as receiver:
        yield Rig(redis_server, receiver)


def test_a_delivery_is_retried_after_five_seconds_then_ever_later_for_over_a_day(rig):
    rig.receiver.answer = 500
    rig.new_game()
    rig.run()
    times = [rig.now]
    while when := rig.deliveries()[0].next_attempt:
        rig.now = when - 1
        rig.run()
        assert len(rig.receiver.received) == len(times)
        times.append(when)
        rig.now = when
        rig.run()
    waits = [(later - earlier) / 1000 for earlier, later in pairwise(times)]
    assert 5 <= waits[0] <= 5.5
    assert waits == sorted(waits)
    assert 24 * 3600 < sum(waits) < 29 * 3600
    assert [(each.status, each.attempt_count) for each in rig.deliveries()] == [("failed", 9)]
    assert len({each.id for each in rig.receiver.received}) == 1
    assert [int(each.headers["webhook-timestamp"]) for each in rig.receiver.received] == [at // 1000 for at in times]
    rig.now += 60_000
    rig.run()
    assert rig.redis.keys("*due:deliveries") == rig.redis.keys("*due:webhooks") == []


@pytest.mark.parametrize(("asked", "seconds"), [("120", 120), ("1", 5), ("999999", 3600), ("soon", 5), ("²", 5)])
def test_retry_after_puts_the_next_attempt_off_by_up_to_an_hour(rig, asked, seconds):
    rig.receiver.answer = lambda: [reply(429, f"Retry-After: {asked}")]
    rig.new_game()
    rig.run()
    assert seconds <= (rig.deliveries()[0].next_attempt - rig.now) / 1000 <= seconds * 1.1


def test_a_job_that_dies_before_it_moves_its_cursor_makes_no_second_delivery(rig):
    game = rig.new_game()
    rig.run()
    move_cursor(rig.store, game.id, 0)
    fill_outboxes(rig.referee, game.id)
    rig.run()
    assert len(rig.deliveries()) == len(rig.receiver.received) == 1


def test_an_attempt_keeps_its_delivery_only_while_it_renews_the_lease(rig):
    rig.new_game()
    rig.run([due.WEBHOOKS])
    [taken] = rig.outbox.take(rig.now, 1, 1)
    rig.outbox.renew(taken.id, rig.now + 4000)
    for step, sent in ((8000, []), (1000, [taken.id])):
        rig.now += step
        rig.run()
        assert [each.id for each in rig.receiver.received] == sent


def test_a_busy_endpoint_takes_no_job_for_a_new_message_until_its_leases_run_out(rig):
    rig.outbox.add([Message(f"msg_{n}", b"{}") for n in range(8)], rig.now)
    rig.outbox.take(rig.now, 8, 8)
    rig.outbox.add([Message("msg_8", b"{}")], rig.now)
    [key] = rig.redis.keys("*due:deliveries")
    assert rig.redis.zscore(key, "app wh_1") == rig.now + outboxes.LEASE_MS
    rig.now += outboxes.LEASE_MS
    rig.run()
    assert len(rig.receiver.received) == 9


def test_the_guard_is_asked_again_at_each_delivery(rig):
    rig.restart(webhook_allowed_networks=())
    rig.new_game()
    rig.run()
    assert "not public" in rig.deliveries()[0].attempts[0]["error"]
    assert rig.receiver.received == []


def test_pending_and_finished_deliveries_are_bounded_and_an_overflow_is_listed_as_failed(rig, monkeypatch):
    monkeypatch.setattr(outboxes, "MAX_PENDING", 3)
    monkeypatch.setattr(outboxes, "MAX_KEPT", 2)
    assert rig.outbox.add([Message(f"msg_{n}", b"{}") for n in range(7)], rig.now) == 4
    assert not rig.outbox.send_again("msg_6", rig.now)
    rig.run()
    kept = [(each.id, each.status) for each in rig.deliveries()]
    assert kept == [("msg_6", "failed"), ("msg_5", "failed"), ("msg_2", "delivered"), ("msg_1", "delivered")]
    assert [rig.redis.hlen(*rig.redis.keys(f"*:{part}")) for part in ("messages", "attempts")] == [4, 2]


def test_a_410_holds_back_the_rest_of_a_backlog(rig):
    rig.receiver.answer = 410
    rig.outbox.add([Message(f"msg_{n}", b"{}") for n in range(20)], rig.now)
    rig.run()
    assert [each.status for each in rig.deliveries()] == ["pending"] * 12 + ["failed"] * 8
    assert len(rig.receiver.received) == 8


def test_a_crowded_worker_gives_each_endpoint_one_thread_and_a_full_one_puts_the_rest_off(rig, monkeypatch):
    monkeypatch.setattr(delivery, "MAX_THREADS", 10)
    rig.receiver.answer = rig.receiver.hang
    for id in "abcd":
        rig.endpoints.add(rig.endpoint._replace(id=id))
        messages = [Message(f"{id}{n}", b"{}") for n in range(9)]
        Outbox(rig.store, rig.referee.keyring, "app", id).add(messages, rig.now)
        start_deliveries(rig.referee, f"app {id}")
    assert sorted(each.id[0] for each in rig.receiver.wait_for(10)) == list("aaaaaaaabc")
    rig.receiver.released.set()
    await_deliveries()
    rig.now += 500
    rig.run()
    assert len({each.id for each in rig.receiver.received}) == len(rig.receiver.received) == 36


def test_a_receiver_that_answers_is_given_enough_threads_for_its_backlog(rig):
    together = threading.Barrier(40)

    def answer():
        # The first 100 are answered at once. The last 40 are answered only if all are under way together.
        if next(arrivals) >= 100:
            together.wait(10)
        yield reply(204)

    arrivals, rig.receiver.answer = count(), answer
    rig.outbox.add([Message(f"msg_{n}", b"{}") for n in range(140)], rig.now)
    rig.run()
    assert len(rig.outbox.page(["delivered"], None, 200)) == len(rig.receiver.received) == 140


def test_hanging_receivers_keep_within_a_low_limit_of_open_files_and_leave_room_for_a_healthy_one(rig, monkeypatch):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (256, 256))
    with Receiver() as hanging:
        hanging.answer = hanging.hang
        for id in map(str, range(20)):
            Endpoints(rig.store, rig.referee.keyring, id).add(rig.endpoint._replace(id=id, app=id, url=hanging.url))
            Outbox(rig.store, rig.referee.keyring, id, id).add([Message(f"{n}", b"{}") for n in range(8)], rig.now)
            start_deliveries(rig.referee, f"{id} {id}")
        assert len(delivery.delivery_threads()) == 4 * 8 + 16
        rig.outbox.add([Message(f"msg_{n}", b"{}") for n in range(5)], rig.now)
        start_deliveries(rig.referee, "app wh_1")
        rig.receiver.wait_for(5)
        hanging.released.set()
        await_deliveries()


def test_lag_is_the_time_from_an_event_to_its_first_attempt(rig, monkeypatch):
    seen = []
    monkeypatch.setattr(metrics, "observe", lambda *observation: seen.append(observation))
    rig.receiver.answer = 500
    rig.new_game()
    for wait in (48_000, 6000):
        rig.now += wait
        rig.run()
    assert (len(rig.receiver.received), seen) == (2, [("webhook_lag_seconds", 48)])


def test_a_game_that_left_redis_and_came_back_sends_only_what_is_new(rig):
    game = rig.new_game()
    assert not all_queued(rig.store, game.id)
    rig.run()
    assert all_queued(rig.store, game.id)
    rig.outbox.clear()  # or it would know the old messages by their ids
    log = rig.referee.log
    log.write_if_unmoved(game.id, game.stored_head, [drop_cursor(game.id)])
    assert rig.redis.keys("*webhook-cursors") == []
    log.write_if_unmoved(game.id, game.stored_head, [restore_cursor(game.id, game.state.version)])
    rig.referee.submit(CommandRequest(game.id, lambda _: MakeRuling("note", "Looked into.", "key")))
    rig.run()
    assert [each.message["type"] for each in rig.receiver.received] == ["turn_started", "ruling_made"]


def test_a_long_log_is_added_whole(rig):
    rig.outbox.add([Message(f"msg_{n}", b"{}") for n in range(4500)], rig.now)
    assert rig.deliveries()[0][::4] == ("msg_4499", 4500)


def test_a_deleted_webhook_is_sent_nothing_more_and_leaves_no_deliveries(rig):
    rig.new_game()
    rig.run([due.WEBHOOKS])
    rig.endpoints.delete("wh_1")
    rig.endpoints.replace(rig.endpoint)
    rig.run()
    assert rig.receiver.received == rig.redis.keys("*outbox*") == rig.endpoints.list() == []
    assert rig.hooked() == [set()] * 16


def test_the_secret_is_not_in_redis_and_outlives_a_rotation(rig, redis_server):
    secret = rig.endpoint.secret(rig.referee.keyring)
    rig.restart(secret="another-" + SECRET, retired_secrets=(SECRET,))
    rig.new_game()
    rig.run()
    [received] = rig.receiver.received
    assert Webhook(secret).verify(received.body, received.headers)["type"] == "turn_started"
    written = b"".join(file.read_bytes() for file in redis_server.dir.glob("appendonlydir/*"))
    assert rig.endpoint.url.encode() in written
    assert secret[6:].encode() not in written
    assert b64decode(secret[6:]) not in written


def test_a_worker_with_the_wrong_secret_loses_nothing(rig):
    rig.new_game()
    rig.run([due.WEBHOOKS])
    rig.new_game()
    rig.restart(secret="another-" + SECRET)
    rig.run()
    assert rig.receiver.received == []
    rig.restart()
    rig.now += 30_000
    rig.run()
    assert len(rig.receiver.received) == 2


def test_writing_to_redis_can_neither_redirect_a_webhook_nor_choose_what_is_signed(rig):
    rig.new_game()
    rig.run([due.WEBHOOKS])
    [messages], id = rig.redis.keys("*:messages"), rig.deliveries()[0].id
    rig.redis.hset(messages, id, rig.redis.hget(messages, id).replace(b"turn_started", b"game_aborted"))
    rig.run()
    assert rig.receiver.received == []
    assert "altered" in rig.deliveries()[0].attempts[0]["error"]

    stored = rig.redis.hget(keyspace.of_app("app", "webhooks"), "wh_1")
    rig.redis.hset(keyspace.of_app("app", "webhooks"), "wh_1", stored.replace(b"/hooks", b"/other"))
    rig.redis.hset(keyspace.of_app("other", "webhooks"), "wh_1", stored)
    assert rig.endpoints.list() == Endpoints(rig.store, rig.referee.keyring, "other").list() == []


def test_endpoints_are_restored_from_a_backup_once_and_only_with_a_true_mac(rig):
    [record], keyring = json.loads(json.dumps(list(export_endpoints(rig.store)))), rig.referee.keyring
    rig.redis.flushall()
    for bad in (record | {"endpoint": record["endpoint"].replace("/hooks", "/other")}, {"stamp": "z"}, []):
        with pytest.raises(ValueError, match="webhook's record"):
            import_endpoint(rig.store, keyring, bad)
    assert [import_endpoint(rig.store, keyring, record) for _ in range(2)] == [True, False]
    assert rig.endpoints.list() == [rig.endpoint]
    assert rig.hooked() == [{b"app"}] * 16


def test_the_apps_with_webhooks_are_rebuilt_from_their_records(rig):
    rig.redis.delete(keyspace.hooked_apps("3"))
    rig.redis.sadd(keyspace.hooked_apps("4"), "stale")
    rebuild_hooked(rig.store)
    assert rig.hooked() == [{b"app"}] * 16
