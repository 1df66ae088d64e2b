"""What must hold of the ledger and the wallet. The tree and the notes are checked by code that is not ours."""

from collections import Counter, defaultdict

import orjson

from tests.support.ledgers import their_checkpoint, their_tree
from tests.support.service import KEY


def check_ledger(crowd):
    """For each check that fails, the cases that fail it. Run it before a rebuild, which would fill a gap."""
    client, bookkeeper = crowd.client, crowd.bookkeeper
    header, *entries = map(orjson.loads, client.get("/v1/ledger/download", KEY).splitlines())
    logs = {table.id: client.get(f"/v1/games/{table.id}/evidence", KEY)["events"] for table in crowd.tables}
    notes, jwks = [*bookkeeper.checkpoints, header["checkpoint"]], client.get("/.well-known/jwks.json", KEY)
    found = {
        "each_game_has_its_entries_once_and_in_order": games_with_wrong_entries(entries, logs),
        "every_checkpoint_is_consistent_with_the_last": inconsistent_checkpoints(entries, notes, jwks),
        "no_entry_changed_after_it_was_read": changed_positions(entries, bookkeeper.entries),
        "every_balance_is_right": wrong_balances(bookkeeper.balances, crowd.tables),
    }
    return {name: cases for name, cases in found.items() if cases}


def games_with_wrong_entries(entries, logs):
    entered = defaultdict(list)
    for entry in entries:
        entered[entry["game"]].append((entry["type"], entry["seq"], entry["hash"]))
    return [id for id in sorted({*entered, *logs}) if entered[id] != _entries_called_for(logs.get(id, []))]


def _entries_called_for(events):
    """The drill rules only on games that have ended."""
    types = {"game_created": "created", "game_finished": "ended", "game_aborted": "ended"}
    types |= {"adjust": "amended", "void": "amended"}
    kinds = [event["data"]["kind"] if event["type"] == "ruling_made" else event["type"] for event in events]
    return [(types[kind], e["seq"], e["hash"]) for kind, e in zip(kinds, events, strict=True) if kind in types]


def inconsistent_checkpoints(entries, notes, jwks):
    """The sizes of those whose root is not that of the ledger's first entries."""
    tree, checkpoints = their_tree(entries), (their_checkpoint(note, jwks) for note in notes)
    return [each.size for each in checkpoints if each.size > len(entries) or tree.get_root(each.size) != each.root_hash]


def changed_positions(entries, followed):
    """Positions count from 1, and the wallet was given each entry once."""
    followed = [{name: value for name, value in entry.items() if name != "result"} for entry in followed]
    return [
        index + 1
        for index in range(max(len(entries), len(followed)))
        if entries[index : index + 1] != followed[index : index + 1] or entries[index]["position"] != index + 1
    ]


def wrong_balances(balances, tables):
    owed = Counter()
    for table in tables:
        owed.update(table.nets)
    return [f"{id} has {balances[id]}, not {owed[id]}" for id in sorted({*owed, *balances}) if balances[id] != owed[id]]
