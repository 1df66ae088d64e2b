"""What must hold once play has ended. Each check of a game takes its receipts and its events."""

from collections import Counter, defaultdict
from itertools import pairwise, takewhile

from rummy.ledger.enter_game import LEDGER
from rummy.ledger.stored import Ledger
from rummy.proofs.chain import from_base64url
from rummy.proofs.keyring import Keyring
from rummy.rules.table.times import read_time
from rummy.stats.counter import POSITION
from rummy.stats.generations import current_generation
from rummy.store.due import DueSet
from rummy.store.log import EventLog
from rummy.verify.game import verify
from tests.drill.table import PLAYER_IDS
from tests.support.service import KEY, SECRET
from tests.support.waiting import wait_until

_IN_FLIGHT_MS = 50
_RENEWALS = 5


def every_receipt_is_in_the_log(receipts, events):
    hashes = {event["seq"]: event["hash"] for event in events}
    return all(hashes.get(receipt.seq) == receipt.hash for receipt in receipts)


def no_move_is_doubled(receipts, events):
    """Each move was sent until it had an answer, so one receipt, and no more, accounts for it. So with rulings."""
    receipted = Counter(seq for receipt in receipts for seq in range(receipt.first_seq, receipt.seq + 1))
    return all(receipted[event["seq"]] == 1 for event in events if event["actor"] in ("player", "operator"))


def _ending(events):
    """The last event but for rulings."""
    return next(event for event in reversed(events) if event["type"] != "ruling_made")


def every_round_is_scored_once(_, events):
    dealt, scored = ([e["data"]["round"] for e in events if e["type"] == t] for t in ("round_dealt", "round_scored"))
    return scored == (dealt[:-1] if _ending(events)["type"] == "game_aborted" else dealt)


def every_game_ends(_, events):
    """Players who sleep through three turns each do abandon a game."""
    return _ending(events)["type"] == "game_finished" or _ending(events)["data"].get("reason") == "abandoned"


def every_socket_got_each_event_once_and_in_order(heard, events):
    """A socket is closed once the game has ended, so it need not have heard of a late ruling."""
    logged = [(event["seq"], event["hash"]) for event in events]
    return all(each == logged[: max(len(each), _ending(events)["seq"])] for each in heard)


_GAME_CHECKS = (every_receipt_is_in_the_log, no_move_is_doubled, every_round_is_scored_once, every_game_ends)


def broken_checks(receipts, evidence, keys):
    broken = [check.__name__ for check in _GAME_CHECKS if not check(receipts, evidence["events"])]
    return broken if verify(evidence, keys).complete else [*broken, "every_game_verifies"]


def _was_cut_short(deadline, events, outages):
    """A write that was on its way as the harm was done may land a moment after it."""
    ends = read_time(deadline)
    begins = ends - 1000 * events[0]["data"]["options"]["turn_seconds"]
    return any(since + _IN_FLIGHT_MS < ends and until > begins for since, until in outages)


def no_miss_is_charged_for_an_outage(events, outages):
    """Whether or not the client was trying to move, a turn that was missed had its full time with the service up.

    A turn starts again only so often. After that its time may come in pieces, which this does not add up.
    """
    return not any(
        _was_cut_short(event["data"]["deadline"], events, outages)
        for index, event in enumerate(events)
        if event["type"] == "turn_missed" and _outage_notes_before(index, events) < _RENEWALS
    )


def _outage_notes_before(index, events):
    """In the same turn, in which the player may have drawn."""
    turn = takewhile(lambda event: event["type"] in ("ruling_made", "card_drawn"), reversed(events[:index]))
    return sum("outage" in event["data"] for event in turn)


def deadlines_in_outages(events, outages):
    """How many turns were still running when their first deadline passed with the service away."""
    deadlines = [
        (read_time(deadline), read_time(following["at"]))
        for event, following in pairwise(events)
        if (deadline := (event["data"].get("turn") or {}).get("deadline"))
    ]
    return sum(since < ends < answered and ends < until for ends, answered in deadlines for since, until in outages)


def count_events(events, outages):
    """By actor and by type."""
    counts = Counter(event[field] for event in events for field in ("actor", "type"))
    return counts + Counter(deadlines_in_outages=deadlines_in_outages(events, outages))


def public_keys(client):
    return {key["kid"]: from_base64url(key["x"]) for key in client.get("/.well-known/jwks.json", KEY)["keys"]}


def check_games(crowd, store):
    """For each check that fails, the games that fail it. Also gives the sum of `count_events`."""
    broken, counts = defaultdict(list), Counter()
    keys = public_keys(crowd.client)
    for table in crowd.tables:
        status, evidence = crowd.client.send("GET", f"/v1/games/{table.id}/evidence", KEY)
        for name in broken_checks(table.receipts, evidence, keys) if status == 200 else ["every_game_is_kept"]:
            broken[name].append(table.id)
        events = evidence.get("events", [])
        if not no_miss_is_charged_for_an_outage(events, crowd.outages):
            broken["no_miss_is_charged_for_an_outage"].append(table.id)
        if events and not every_socket_got_each_event_once_and_in_order(table.heard, events):
            broken["every_socket_got_each_event_once_and_in_order"].append(table.id)
        counts += count_events(events, crowd.outages)
    if strays := set(EventLog(store).game_ids()) - {table.id for table in crowd.tables}:
        broken["no_game_is_doubled"] = sorted(strays)
    if crowd.failures:
        broken["every_answer_is_expected"] = crowd.failures
    return dict(broken), counts


def check_tallies(crowd, store, api):
    """Deletes the tallies and has `rummy rebuild` count them afresh. Returns as `check_games` does."""

    def settled_tallies():
        due_sets = [("ZCARD", each.key) for each in DueSet.in_every_shard(LEDGER)]
        wait_until(lambda: not any(store.batch(due_sets)), what="the ledger")
        position_key = current_generation(store, "default").key(POSITION)
        size = Ledger(store, Keyring(SECRET), "default").size
        wait_until(lambda: store.call("GET", position_key).startswith(b"%d " % size), what="the tallies")
        paths = ["/v1/leaderboard", *(f"/v1/players/{id}" for id in PLAYER_IDS)]
        return {path: crowd.client.send("GET", path, KEY) for path in paths}

    kept = settled_tallies()
    assert kept["/v1/leaderboard"][1]["players"], "No game was counted"
    store.batch([("DEL", key) for key in store.scan("rummy:{app:*}:stats:*:tally:*")])
    rebuild = api.command("rebuild", timeout=600)
    assert rebuild.returncode == 0, rebuild.stderr
    differing = [path for path, rebuilt in settled_tallies().items() if rebuilt != kept[path]]
    played = Counter(id for table in crowd.tables for id in table.players)
    counted = {row["id"]: row["games"] + row["aborted"] for _, row in kept.values() if "games" in row}
    miscounted = [id for id in PLAYER_IDS if counted.get(id, 0) != played[id]]
    found = {"tallies_equal_a_rebuild": differing, "every_game_is_counted_once": miscounted}
    return {name: cases for name, cases in found.items() if cases}
