"""Ledgers of made-up games, checks of a ledger that use none of our own code, and a wallet that follows one."""

import json
from base64 import urlsafe_b64decode
from collections import Counter
from hashlib import sha256

from pymerkle import InmemoryTree
from tlog_scales import signing, tlog

from rummy.rules.times import write_time
from rummy.store.projections.ledger.stored import Ledger
from tests.support.http_game import ok
from tests.support.waiting import wait_until


def made_up_leaf(number):
    """Each game has two in a row."""
    return {
        "type": "ended" if number % 2 else "created",
        "game": sha256(b"game %d" % (number // 2)).hexdigest()[:24],
        "seq": 1 + 87 * (number % 2),
        "hash": sha256(b"event %d" % number).hexdigest(),
        "at": write_time(1_900_000_000_000 + 37 * number),
    }


def add_leaves(store, keyring, app, numbers):
    leaves = [made_up_leaf(number) for number in numbers]
    assert Ledger(store, keyring, app, {leaf["game"] for leaf in leaves}).append(leaves)


def their_tree(entries):
    leaves = [{name: entry[name] for name in ("at", "game", "hash", "seq", "type")} for entry in entries]
    return InmemoryTree.init_from_entries([json.dumps(leaf, separators=(",", ":")).encode() for leaf in leaves])


def their_checkpoint(note, jwks):
    """Checked under the current key."""
    checkpoint = tlog.Checkpoint.from_text(note)
    checkpoint.verify(signing.Vkey(checkpoint.origin, None, 1, urlsafe_b64decode(jwks["keys"][0]["x"] + "=")))
    return checkpoint


def entries_once_there_are(client, size):
    wait_until(lambda: ok(client.get("/v1/ledger", params={"after": size - 1, "wait": 5}))["entries"], what="entries")
    entries = ok(client.get("/v1/ledger"))["entries"]
    assert [entry["position"] for entry in entries] == list(range(1, size + 1))
    return entries


class Wallet:
    """As the manual describes it: a game's new result takes the place of what it paid before."""

    def __init__(self):
        self.position, self.balances, self._paid = 0, Counter(), {}

    def follow(self, client, wait=0):
        for entry in ok(client.get("/v1/ledger", params={"after": self.position, "wait": wait, "limit": 7}))["entries"]:
            assert entry["position"] == self.position + 1
            if entry["type"] != "created":
                assert (entry["game"] in self._paid) == (entry["type"] == "amended")
                nets = {player["id"]: player["net"] for player in entry["result"]["standings"]}
                self.balances.subtract(self._paid.get(entry["game"], {}))
                self.balances.update(nets)
                self._paid[entry["game"]] = nets
            self.position = entry["position"]
        return self.position
