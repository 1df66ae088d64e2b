"""What must hold once play has ended. Each check of a game takes its receipts and its events."""

from collections import Counter, defaultdict

from rummy.proofs.signatures import from_base64url
from rummy.store import due
from rummy.store.keyspace import SHARDS
from rummy.store.log import EventLog
from rummy.verify.verifier import verify
from tests.drill.table import PLAYER_IDS
from tests.support.service import KEY
from tests.support.waiting import wait_until


def every_receipt_is_in_the_log(receipts, events):
    hashes = {event["seq"]: event["hash"] for event in events}
    return all(hashes.get(receipt.seq) == receipt.hash for receipt in receipts)


def no_move_is_doubled(receipts, events):
    """Each move was sent until it had an answer, so one receipt, and no more, accounts for what a player did."""
    receipted = Counter(seq for receipt in receipts for seq in range(receipt.first_seq, receipt.seq + 1))
    return all(receipted[event["seq"]] == 1 for event in events if event["actor"] == "player")


def every_round_is_scored_once(_, events):
    dealt, scored = ([e["data"]["round"] for e in events if e["type"] == t] for t in ("round_dealt", "round_scored"))
    return scored == (dealt[:-1] if events[-1]["type"] == "game_aborted" else dealt)


def every_game_ends(_, events):
    """Players who sleep through three turns each do abandon a game."""
    return events[-1]["type"] == "game_finished" or events[-1]["data"].get("reason") == "abandoned"


_GAME_CHECKS = (every_receipt_is_in_the_log, no_move_is_doubled, every_round_is_scored_once, every_game_ends)


def broken_checks(receipts, evidence, keys):
    broken = [check.__name__ for check in _GAME_CHECKS if not check(receipts, evidence["events"])]
    return broken if verify(evidence, keys).complete else [*broken, "every_game_verifies"]


def public_keys(client):
    return {key["kid"]: from_base64url(key["x"]) for key in client.get("/.well-known/jwks.json", KEY)["keys"]}


def check_games(crowd, store):
    """For each check that fails, the games that fail it. Also counts the events, by actor and by type."""
    broken, counts = defaultdict(list), Counter()
    keys = public_keys(crowd.client)
    for table in crowd.tables:
        status, evidence = crowd.client.send("GET", f"/v1/games/{table.id}/evidence", KEY)
        for name in broken_checks(table.receipts, evidence, keys) if status == 200 else ["every_game_is_kept"]:
            broken[name].append(table.id)
        counts.update(event[field] for event in evidence.get("events", ()) for field in ("actor", "type"))
    if strays := set(EventLog(store).game_ids()) - {table.id for table in crowd.tables}:
        broken["no_game_is_doubled"] = sorted(strays)
    if crowd.failures:
        broken["every_answer_is_expected"] = crowd.failures
    return dict(broken), counts


def check_tallies(crowd, store, api):
    """Deletes the tallies and has `rummy rebuild` count them afresh. Returns as `check_games` does."""

    def settled_tallies():
        due_sets = [("ZCARD", due.due_key(due.TALLIES, shard)) for shard in SHARDS]
        wait_until(lambda: not any(store.batch(due_sets)), what="the tallies")
        paths = ["/v1/leaderboard", *(f"/v1/players/{id}" for id in PLAYER_IDS)]
        return {path: crowd.client.send("GET", path, KEY) for path in paths}

    kept = settled_tallies()
    assert kept["/v1/leaderboard"][1]["players"], "No game was counted"
    store.batch([("DEL", key) for key in store.scan("rummy:{app:*}:tally:*")])
    rebuild = api.command("rebuild", timeout=600)
    assert rebuild.returncode == 0, rebuild.stderr
    differing = [path for path, rebuilt in settled_tallies().items() if rebuilt != kept[path]]
    return {"tallies_equal_a_rebuild": differing} if differing else {}
