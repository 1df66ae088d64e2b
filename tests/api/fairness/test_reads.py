"""Reads share a process with moves, and with each other. Nothing here is timed."""

import re
import secrets
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from rummy import pacing
from rummy.api.app import create_app, end_streams
from rummy.api.auth.tokens import issue_token
from rummy.api.fairness import reads, shares
from rummy.api.fairness.shares import Account, RateLimit, RoundRobin, Semaphore
from rummy.api.routes import evidence
from rummy.api.service import service_of
from rummy.referee import CommandRequest
from rummy.rules.table.commands import CreateGame, Move, ReissueToken
from rummy.settings import Settings
from rummy.store.api_keys import ApiKeys
from tests.support.forged_store import StoredLog
from tests.support.http_game import bearer
from tests.support.redis_server import RedisServer
from tests.support.service import SECRET
from tests.support.waiting import wait_until

OF_WHOLE_LOG = ("/verification", "/transcript", "/transcript?format=csv", "/declarations", "/evidence", "?at=550")


@pytest.fixture(scope="module")
def app():
    with RedisServer("--appendfsync", "no") as redis:
        app = create_app(Settings(redis_url=redis.url, secret=SECRET))
        yield app
        end_streams(app)


class Table:
    """A game of an app of its own, on the app in this process."""

    def __init__(self, app, events):
        self.app, self.referee, name = app, service_of(app).referee, f"app-{secrets.token_hex(4)}"
        self.key = ApiKeys(self.referee.store, self.referee.keyring).create(name, "operator")
        self.game = self.referee.create(CreateGame(name, "deals", [{"id": "a"}, {"id": "b"}], "0" * 64))
        *self.seats, self.spectator = (
            issue_token(self.referee.keyring, self.game.id, self.game.state, seat) for seat in (0, 1, None)
        )
        while self.game.state.version < events:
            self.move()

    def move(self):
        state = self.game.state
        self.submit(
            Move(state.turn.seat, "discard", state.drawn) if state.drawn else Move(state.turn.seat, "draw_stock")
        )

    def submit(self, command):
        self.game = self.referee.submit(CommandRequest(self.game.id, lambda _: command))

    def get(self, route, credential):
        return self.app.test_client().get(f"/v1/games/{self.game.id}{route}", headers=bearer(credential))


@pytest.fixture(scope="module")
def long_table(app):
    return Table(app, 600)


@pytest.fixture
def table(app):
    return Table(app, 40)


@pytest.fixture
def verified(monkeypatch):
    """The games that the verifier has been run on."""
    games, verify = [], evidence.verify
    monkeypatch.setattr(evidence, "verify", lambda bundle, keys: games.append(bundle["game"]) or verify(bundle, keys))
    return games


@pytest.fixture
def always_resting(monkeypatch):
    for module in (pacing, reads):
        monkeypatch.setattr(module, "SLICE_SECONDS", 0)


@pytest.mark.parametrize("route", [*OF_WHOLE_LOG, "/events"])
def test_a_read_never_works_for_long_without_a_chance_to_give_way(long_table, always_resting, monkeypatch, route):
    """Work is counted in function calls. A loop over the log that is not paced fails if it makes four an event."""
    stretches = [0]

    def count_call(frame, event, arg):
        stretches[-1] += event in ("call", "c_call")

    monkeypatch.setattr(reads.Read, "rest", lambda read: stretches.append(0))
    long_table.get(route, long_table.seats[0])  # The first request also fills caches.
    stretches[:] = [0]
    sys.setprofile(count_call)
    try:
        assert long_table.get(route, long_table.spectator).status_code == 200
    finally:
        sys.setprofile(None)
    assert max(stretches) < 4 * long_table.game.state.version


def test_a_move_gives_way_only_while_it_loads_a_long_log(app, always_resting, monkeypatch):
    table, rests = Table(app, 40), []
    monkeypatch.setattr(pacing.Pace, "rest", lambda pace: rests.append(pace))
    elsewhere, headers = create_app(table.referee.settings), bearer(table.seats[table.game.state.turn.seat])
    client, path = elsewhere.test_client(), f"/v1/games/{table.game.id}/moves"
    drawn = client.post(path, json={"type": "draw_stock"}, headers=headers).json["events"][0]["secret"]["card"]
    assert rests
    rests.clear()
    assert client.post(path, json={"type": "discard", "card": drawn}, headers=headers).status_code == 200
    assert not rests
    end_streams(elsewhere)


def test_only_the_credential_with_too_many_heavy_reads_is_refused(table, always_resting, monkeypatch):
    monkeypatch.setattr(reads, "HEAVY_SECONDS", 0)
    monkeypatch.setattr(shares, "MAX_WAITING", 2)
    semaphore, account = (
        service_of(table.app).shares.heavy_reads,
        Account(table.game.state.app, f"{table.game.id}:spectator"),
    )
    assert semaphore.ask(account).is_set()
    with ThreadPoolExecutor(2) as threads:
        waiting = [threads.submit(table.get, "/verification", table.spectator) for _ in range(2)]
        try:
            wait_until(lambda: semaphore.is_crowded(account))
            refused = table.get("/verification", table.spectator)
            light, others = table.get("", table.spectator), table.get("/verification", table.key)
        finally:
            semaphore.release(account)
    assert (refused.status_code, refused.json["code"], refused.headers["Retry-After"]) == (429, "rate_limited", "1")
    assert light.status_code == others.status_code == 200
    assert [each.result().json["valid"] for each in waiting] == [True, True]
    assert semaphore.ask(account).is_set()
    semaphore.release(account)


def test_two_replay_pages_and_an_export_on_one_key_are_all_answered(long_table, monkeypatch):
    monkeypatch.setattr(reads, "HEAVY_SECONDS", 0)
    with ThreadPoolExecutor(15) as threads:
        export = threads.submit(
            lambda: long_table.app.test_client().get("/v1/evidence", headers=bearer(long_table.key)).text
        )
        replies = list(threads.map(lambda route: long_table.get(route, long_table.key), [*OF_WHOLE_LOG, "/events"] * 2))
    assert {reply.status_code for reply in replies} == {200}
    assert "signature" in export.result()


@pytest.mark.parametrize(("method", "route", "status"), [("GET", "", 200), ("POST", "/moves", 403)])
def test_a_crowd_on_one_token_replays_a_cold_game_once(long_table, monkeypatch, method, route, status):
    elsewhere, loads, together = create_app(long_table.referee.settings), [], threading.Barrier(20)
    games = service_of(elsewhere).referee.games
    load_whole = games.load_whole
    monkeypatch.setattr(games, "load_whole", lambda id: loads.append(id) or load_whole(id))

    def look(_):
        together.wait()
        path = f"/v1/games/{long_table.game.id}{route}"
        return elsewhere.test_client().open(path, method=method, headers=bearer(long_table.spectator))

    with ThreadPoolExecutor(20) as threads:
        assert {reply.status_code for reply in threads.map(look, range(20))} == {status}
    assert loads == [long_table.game.id]
    end_streams(elsewhere)


def test_a_reply_is_reused_for_the_same_viewer_and_version_only(table, verified):
    first, again = (table.get("/verification", table.spectator) for _ in range(2))
    assert (again.data, again.content_type, len(verified)) == (first.data, first.content_type, 1)
    table.get("/verification", table.seats[0])
    assert len(verified) == 2
    table.move()
    assert table.get("/verification", table.spectator).data != first.data


@pytest.mark.parametrize("route", ["/evidence", "/transcript", "?at=4"])
def test_no_viewer_gets_the_reply_that_another_was_given(table, route):
    assert len({table.get(route, each).data for each in (*table.seats, table.spectator)}) == 3


def test_a_replaced_token_does_not_get_its_earlier_reply(table):
    assert table.get("/evidence", table.seats[0]).status_code == 200
    table.submit(ReissueToken(0, "key"))
    assert table.get("/evidence", table.seats[0]).status_code == 401


def test_damage_shows_though_the_log_was_sound_a_moment_ago(table):
    assert table.get("/verification", table.key).json["valid"]
    StoredLog(table.referee.store, table.game.id).edit(7, seat=5)
    report = table.get("/verification", table.key).json
    assert (report["valid"], report["first_bad_seq"]) == (False, 7)


def test_a_log_that_is_read_in_parts_comes_whole(long_table):
    stored = StoredLog(long_table.referee.store, long_table.game.id)
    assert long_table.referee.log.read(long_table.game.id).entries == stored.entries


def test_a_long_page_is_read_from_redis_only_as_it_is_used(long_table):
    log, id = long_table.referee.log, long_table.game.id

    def xranges():
        return int(re.search(rb"cmdstat_xrange:calls=(\d+)", log.store.call("INFO", "commandstats"))[1])

    whole, before = log.read(id).entries, xranges()
    entries = log.entries_after(id, 10, 590)
    assert (next(entries), xranges() - before) == (whole[10], 1)
    assert (list(entries), xranges() - before) == (whole[11:590], 3)


def test_turns_go_round_the_apps_and_then_their_credentials():
    turns, order = RoundRobin(lambda: 0), []
    waiting = [(name, turns.ask(Account(*name))) for name in ("a1", "a1", "a1", "a1", "a2", "b1", "b1")]
    while waiting:
        [called] = [each for each in waiting if each[1].is_set()]
        waiting.remove(called)
        order.append(called[0])
        turns.begin()
    assert order == ["a1", "a1", "b1", "a2", "b1", "a1", "a1"]


def test_cost_uses_up_the_bucket_of_a_credential_and_then_of_its_app(monkeypatch):
    monkeypatch.setattr(shares.time, "monotonic", lambda: 100.0)
    turns, accounts = RoundRobin(lambda: 0), [Account(*name) for name in ("a1", "a2", "b1")]
    turns.charge(accounts[0], 0.005)
    assert [turns.may_skip(each) for each in accounts] == [False, True, True]
    turns.charge(accounts[0], 0.02)
    assert [turns.may_skip(each) for each in accounts] == [False, False, True]


@pytest.mark.parametrize(("appends", "rests"), [([0, 0], 1), ([0, 1, 1], 2), (range(9), 4)])
def test_the_rest_before_a_turn_goes_on_while_moves_are_stored_but_not_for_ever(monkeypatch, appends, rests):
    turns, slept = RoundRobin(iter(appends).__next__), []
    monkeypatch.setattr(shares, "time", SimpleNamespace(sleep=slept.append, monotonic=lambda: 100.0))
    turns.charge(Account("a", "1"), 0.002)
    turns.begin()
    assert len(slept) == rests


def test_reads_that_wait_for_redis_start_one_at_a_time_and_pay_only_for_what_they_use(app, monkeypatch):
    slept, account, of_process = [], Account("a", "1"), shares.Shares(service_of(app).referee)
    monkeypatch.setattr(shares, "time", SimpleNamespace(sleep=slept.append, monotonic=lambda: 100.0))
    monkeypatch.setattr(reads, "time", SimpleNamespace(thread_time=lambda: 0.0))
    monkeypatch.setattr(reads, "_ARRIVAL_SECONDS", 0)
    with app.test_request_context():
        crowd = [reads.Read(account, of_process, may_refuse=False) for _ in range(10)]
    with monkeypatch.context() as all_queueing:
        all_queueing.setattr(of_process.round_robin, "may_skip", lambda _: False)
        for read in crowd:
            read.start(None)
    assert (len(slept), of_process.round_robin.may_skip(account)) == (9, False)
    for read in crowd:
        read.release()
    assert of_process.round_robin.may_skip(account)


def test_heavy_reads_are_bounded_for_a_credential_an_app_and_the_process():
    semaphore = Semaphore()
    asked = [semaphore.ask(Account(*name)) for name in ("a1", "a1", "a2", "a3", "b1", "b2", "c1")]
    assert [each.is_set() for each in asked] == [True, False, True, False, True, True, False]
    semaphore.release(Account("a", "1"))
    assert [each.is_set() for each in asked] == [True, False, True, False, True, True, True]


def test_a_replaced_token_cannot_use_up_the_rate_limit_of_the_new_one(table, monkeypatch):
    monkeypatch.setattr(service_of(table.app), "rate_limit", RateLimit(1))
    table.submit(ReissueToken(0, "key"))
    assert 429 in {table.get("", table.seats[0]).status_code for _ in range(30)}
    new = issue_token(table.referee.keyring, table.game.id, table.game.state, 0)
    assert table.get("", new).status_code == 200


def test_refused_moves_and_bad_credentials_are_charged_and_a_move_that_is_taken_is_not(table, monkeypatch):
    charged, seat = set(), table.game.state.turn.seat
    monkeypatch.setattr(service_of(table.app).shares.round_robin, "charge", lambda account, _: charged.add(account))
    client, path = table.app.test_client(), f"/v1/games/{table.game.id}/moves"

    def draw(credential):
        return client.post(path, json={"type": "draw_stock"}, headers=bearer(credential)).status_code

    assert (draw(table.seats[seat]), charged) == (200, set())
    assert (draw(table.seats[seat]), draw("unknown")) == (409, 401)
    assert charged == {Account("(refused)", f"{table.game.id}:{seat}"), Account("(refused)", "")}
