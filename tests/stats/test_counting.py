"""Tallies and leads follow the ledger, and count each game once whatever happens to it or to the worker."""

import copy
import random
from collections import Counter

import pytest
from redis.exceptions import ResponseError

from rummy.ledger.stored import ledger_key
from rummy.rules.table.result import result_of
from rummy.stats import counter, generations
from rummy.stats.counter import CountsDamaged, LedgerCounter, count_skipped, recount
from rummy.stats.generations import current_generation, remove_old_generations
from rummy.stats.tallies import COUNTS, change_writes, leaderboard, player_tallies
from rummy.store import keyspace
from rummy.store.due import TALLIED_APPS
from rummy.store.redis.connection import StoreUnavailable
from rummy_worker.jobs.ledger import enter_in_ledger
from rummy_worker.jobs.tally import tally
from tests.support.archived import finished, rule
from tests.support.backups import Site
from tests.support.lists import counts
from tests.support.service import Worker
from tests.support.signs import solve_each_game_once  # noqa: F401
from tests.support.staging import go_out, thirteen_card, win_round
from tests.support.table import Table
from tests.support.waiting import wait_until


@pytest.fixture
def site(redis_server, tmp_path):
    site = Site(redis_server.url, f"sqlite:///{tmp_path}/archive.sqlite3")
    yield site
    site.log.archive.close()


@pytest.fixture(scope="module")
def played():
    return [Table("points", 3, seed=seed).play_out() for seed in range(5)]


@pytest.fixture
def tables(site, played):
    """Five finished games of p0, p1 and p2, which are stored and counted."""
    for table in played:
        site.put(table)
    site.count()
    return copy.deepcopy(played)


def rebuilt(site):
    result = site.run("rebuild")
    assert result.exit_code == 0, result.output
    return counts(site)


def board(site):
    rows = leaderboard(site.store, "default", "points", 9)
    return Counter({(row["id"], name): row[name] for row in rows for name in ("games", "wins", "aborted", "net")})


def board_from(states):
    """What the games' results add up to."""
    sums = Counter()
    for result in filter(None, map(result_of, states)):
        for seat in result["standings"]:
            sums[seat["id"], "games" if result["status"] == "finished" else "aborted"] += 1
            sums[seat["id"], "wins"] += seat["place"] == 1
            sums[seat["id"], "net"] += seat["net"]
    return sums


def app_counter(site):
    return LedgerCounter.of_app(site.log, site.keyring, "default")


def before_each_write(monkeypatch, action):
    """Runs the action between a counter's reads and its write. The action's own writes go straight through."""

    def write_if(*args):
        with monkeypatch.context() as patch:
            patch.setattr(counter, "write_if", generations.write_if)
            action()
        return generations.write_if(*args)

    monkeypatch.setattr(counter, "write_if", write_if)


def test_a_void_game_counts_as_aborted_and_leaves_the_leads(site):
    site.put(Table("points", 2, seed=1).play_out())
    before, table = counts(site), Table("points", 3, seed=2).play_out()
    site.put(table)
    assert len(counts(site)["leads"]) > len(before["leads"]) > 0

    rule(site, table.id, "void")
    after = counts(site)
    assert after["leads"] == before["leads"]
    was = before["players"][0]["variants"]["points"]
    assert after["players"][0]["variants"]["points"] == {**was, "aborted": 1}
    assert {name: count for name, count in after["players"][2]["variants"]["points"].items() if count} == {"aborted": 1}
    assert rebuilt(site) == after


def test_a_substituted_seat_counts_for_its_last_holder(site):
    table = Table("points")
    table.rule("substitute", seat=1, player={"id": "guest"})
    table.move("drop")
    table.score()
    site.put(table)
    assert [tallies and tallies["wins"] for tallies in counts(site)["players"]] == [0, None, None, 1]


def substituted_game(rules=3):
    """Seat 0 declares wrongly in deal 1, and is replaced just after dropping in deal 2. The guest wins deal 3."""
    table = thirteen_card("deals", 3, winners=(1, 1, 0), deals=3, rules=rules)
    go_out(table)
    win_round(table, 1)
    table.draw_and_throw()
    table.draw_and_throw()
    table.move("drop")
    table.rule("substitute", seat=0, player={"id": "guest"})
    win_round(table, 1)
    win_round(table, 0)
    table.state.stacked = False  # Stacked games are not counted.
    return table.state


@pytest.mark.parametrize(
    ("rules", "former", "guest"),
    [
        (3, {"rounds": 2, "points": 100, "drops": 1, "wrong_declarations": 1}, {"rounds": 1}),
        (2, {}, {"rounds": 3, "points": 100, "drops": 1, "wrong_declarations": 1}),
    ],
)
def test_rounds_stay_with_whoever_played_them_unless_an_older_game_was_counted_otherwise(site, rules, former, guest):
    state, generation = substituted_game(rules), generations.Generation("default", "test")
    site.store.call("SET", generations.current_key("default"), generation.name)

    def after_counting(sign):
        assert generations.write_if(site.store, generation.key("none"), b"", change_writes(generation, [(state, sign)]))
        found = [player_tallies(site.store, "default", id) or {} for id in ("p0", "guest")]
        return [{name: each[name] for name in COUNTS if each.get(name)} for each in found]

    assert after_counting(1) == [former, {"games": 1, "rounds_won": 1, **guest}]
    assert after_counting(-1) == [{}, {}]


def test_the_leaderboard_marks_a_bot_but_not_a_stand_in(site):
    table = Table("points", [{"id": "p0"}, {"id": "p1"}, {"id": "house", "bot": "easy"}])
    table.rule("substitute", seat=1, player={"id": "p1", "bot": "easy"})
    site.put(table.play_out())
    assert {row["id"]: row["bot"] for row in counts(site)["board"]} == {"p0": False, "p1": False, "house": True}


def test_a_player_who_has_finished_no_game_is_not_ranked_and_takes_no_place_on_a_page(site, played):
    void, aborted = (Table("points", [{"id": f"a{seed}"}, {"id": f"b{seed}"}], seed=seed) for seed in (8, 9))
    aborted.rule("abort")
    for table in (played[0], void.play_out(), aborted):
        site.put(table)
    assert len(counts(site)["board"]) == 5
    rule(site, void.id, "void")
    site.count()
    for variant in (None, "points"):
        assert [row["rank"] for row in leaderboard(site.store, "default", variant, 3)] == [1, 2, 2]
        assert {row["id"] for row in leaderboard(site.store, "default", variant, 9)} == {"p0", "p1", "p2"}
    assert player_tallies(site.store, "default", "a8")["aborted"] == 1


def test_a_note_makes_no_entry_and_changes_no_count(site, tables):
    before = counts(site)
    rule(site, tables[0].id, "note")
    assert counts(site) == before
    rule(site, tables[0].id, "void", key="void")
    assert counts(site) == rebuilt(site) != before


@pytest.mark.parametrize("seed", range(3))
def test_games_are_counted_once_through_rulings_archiving_rival_workers_and_rebuilds(site, played, monkeypatch, seed):
    rng, waiting, stored = random.Random(seed), copy.deepcopy(played), []
    monkeypatch.setattr(counter, "PAGE_ENTRIES", 1 + 2 * seed)

    def stir():
        step, table = rng.randrange(6), rng.choice(stored or [None])
        if waiting and (step == 0 or not stored):
            stored.append(waiting.pop())
            site.put(stored[-1])
        elif step == 1 and not site.game(table.id).state.void:
            fields = {"seat": rng.randrange(2), "amount": 300, "from_seat": 2} if rng.randrange(4) else {}
            rule(site, table.id, "adjust" if fields else "void", key=str(rng.random()), **fields)
        elif step == 2:
            site.archive(table.id)
        elif step == 3:
            enter_in_ledger(site.referee, table.id)
        elif step == 4:
            app_counter(site).count_page(0)

    before_each_write(monkeypatch, stir)
    for round in range(40):
        stir()
        app_counter(site).count_page(0)
        if round % 10 == 5:
            recount(site.log, site.keyring, "default", 0)
            remove_old_generations(site.store)
    monkeypatch.setattr(counter, "write_if", generations.write_if)
    kept = counts(site)
    assert board(site) == board_from(site.game(table.id).state for table in stored)
    assert rebuilt(site) == kept


def test_a_job_counts_a_page_and_is_due_again_until_it_reaches_the_ledgers_end(site, played, monkeypatch):
    monkeypatch.setattr(counter, "PAGE_ENTRIES", 4)
    for table in played:
        site.put(table)
        enter_in_ledger(site.referee, table.id)
    seen = []
    while float(site.store.call("ZSCORE", TALLIED_APPS.key, "default")) < site.referee.clock() + 10_000:
        tally(site.referee, "default")
        seen.append(player_tallies(site.store, "default", "p0")["games"])
    assert seen == [2, 4, 5]


@pytest.mark.slow
def test_a_worker_counts_a_game_and_then_its_void(redis_server):
    site = Site(redis_server.url)
    table = finished(site)
    with Worker(site.url, "--queue", "tallies"):
        wait_until(lambda: board(site) == board_from([table.state]))
        rule(site, table.id, "void")
        wait_until(lambda: not board(site))
        tallies = player_tallies(site.store, "default", table.state.players[0].id)
        assert (tallies["games"], tallies["aborted"]) == (0, 1)


def test_a_new_entry_leaves_a_running_job_its_lease(site, played):
    site.store.call("ZADD", TALLIED_APPS.key, f"{2**50}.5", "default")
    site.put(played[0])
    enter_in_ledger(site.referee, played[0].id)
    assert float(site.store.call("ZSCORE", TALLIED_APPS.key, "default")) == 2**50 + 0.5


@pytest.mark.parametrize("fault", ["an event is lost", "the log is lost", "the log is from before the void"])
@pytest.mark.parametrize("was_counted", [False, True])
def test_a_damaged_game_is_skipped_and_shown_and_counted_once_it_is_restored(site, played, fault, was_counted):
    (table, other), keys = played[:2], [keyspace.of_game(played[0].id, name) for name in ("log", "head")]

    def put_back(dumps):
        site.store.batch([("RESTORE", key, 0, dump, "REPLACE") for key, dump in zip(keys, dumps, strict=True)])

    site.put(table)
    finished = site.store.batch([("DUMP", key) for key in keys])
    if was_counted:
        site.count()
    void = rule(site, table.id, "void")
    enter_in_ledger(site.referee, table.id)
    whole = site.store.batch([("DUMP", key) for key in keys])
    if fault == "an event is lost":
        site.lose_event(table.id, 3)
    elif fault == "the log is lost":
        site.store.call("DEL", *keys)
    else:
        put_back(finished)

    site.put(other)
    site.count()
    assert board(site) == board_from([other.state, table.state] if was_counted else [other.state])
    assert count_skipped(site.store) == 1

    put_back(whole)
    kept = counts(site)
    assert (board(site), count_skipped(site.store)) == (board_from([other.state, void.state]), 0)
    assert rebuilt(site) == kept


def test_a_game_whose_void_was_given_up_counts_as_its_log_stands_after_a_rebuild(site, tables, tmp_path):
    backup, id = site.export(tmp_path / "backup"), tables[0].id
    void = rule(site, id, "void")
    site.count()
    site.lose_event(id, void.state.version)
    assert site.run("import", backup, "--replace-damaged", id, "--allow-rollback").exit_code == 0
    rebuilt(site)
    assert board(site) == board_from(table.state for table in tables)

    adjusted = rule(site, id, "adjust", key="adjust", seat=0, from_seat=1, amount=7)
    site.count()
    assert board(site) == board_from([adjusted.state, *(table.state for table in tables[1:])])


def test_a_write_that_fails_half_way_is_not_repeated_and_a_rebuild_mends_it(site, tables):
    site.store.call("SET", current_generation(site.store, "default").key("tally:board:points"), "junk")
    void = rule(site, tables[0].id, "void")
    with pytest.raises(ResponseError):
        site.count()
    with pytest.raises(CountsDamaged):
        site.count()
    rebuilt(site)
    assert board(site) == board_from([void.state, *(table.state for table in tables[1:])])


def test_counting_stops_if_another_ledger_takes_the_place_of_the_one_it_followed(site, tables):
    before = counts(site)
    site.store.call("DEL", ledger_key("default"))
    for table in sorted(tables, key=lambda table: table.id, reverse=True):
        enter_in_ledger(site.referee, table.id)
    with pytest.raises(CountsDamaged):
        site.count()
    assert rebuilt(site) == before


def test_nothing_reads_low_during_a_rebuild_and_no_old_key_stays(site, tables, monkeypatch):
    before, keys, seen = counts(site), len(site.contents("*:stats*")), []
    monkeypatch.setattr(counter, "PAGE_ENTRIES", 2)
    before_each_write(monkeypatch, lambda: seen.append(counts(site)))
    assert rebuilt(site) == before
    assert seen == [before] * 6
    assert len(site.contents("*:stats*")) == keys


def test_a_read_that_a_rebuild_overtakes_is_made_again(site, tables, monkeypatch):
    before, batch = board(site), site.store.batch

    def rebuild_first(commands):
        monkeypatch.undo()
        rebuilt(site)
        return batch(commands)

    monkeypatch.setattr(site.store, "batch", rebuild_first)
    assert board(site) == before


def test_a_rebuild_does_not_switch_while_the_workers_are_ahead_of_it(site, tables, monkeypatch):
    late = [Table("points", 3, seed=9).play_out()]
    before_each_write(monkeypatch, lambda: late and (site.put(late.pop()), site.count()))
    recount(site.log, site.keyring, "default", 0)
    assert player_tallies(site.store, "default", "p0")["games"] == 6


def test_a_rebuild_yields_to_a_later_one(site, tables, monkeypatch):
    before = counts(site)
    before_each_write(monkeypatch, lambda: rebuilt(site))
    with pytest.raises(StoreUnavailable, match="Another rebuild"):
        recount(site.log, site.keyring, "default", 0)
    assert counts(site) == before


def test_tallies_are_right_after_redis_is_lost_an_archived_game_is_voided_and_a_backup_is_imported(
    site, tables, tmp_path
):
    site.archive()
    backup = site.export(tmp_path / "backup")
    site.store.call("FLUSHALL")
    site = Site(site.url, site.env["RUMMY_ARCHIVE_URL"])
    void = rule(site, tables[0].id, "void")
    site.count()
    site.run("import", backup)
    site.count()
    assert board(site) == board_from([void.state, *(table.state for table in tables[1:])])
    site.log.archive.close()
