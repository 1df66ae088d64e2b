"""Ledgers of made-up games, and checks of a ledger that use none of our own code."""

import json
import re
from base64 import urlsafe_b64decode
from hashlib import sha256
from pathlib import Path

from pymerkle import InmemoryTree
from tlog_scales import signing, tlog

from rummy.ledger.stored import Ledger
from rummy.rules.table.times import write_time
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


def from_manual(page, name):
    """The block of code or data after the comment `<!-- name -->`."""
    text = (Path(__file__).parents[2] / "docs" / f"{page}.md").read_text(encoding="utf-8")
    return re.search(rf"<!-- {name} -->\n```\w*\n(.*?)```", text, re.DOTALL)[1]
