"""What the checks against manifests and the ledger share. Their lists are on disk, so memory does not grow."""

import sqlite3
from collections.abc import Sequence

from rummy.rules.table.times import read_time
from rummy.verify.bundles import Bundle
from rummy.verify.integrity import find_mismatch
from rummy.verify.report import Check

# An event this shortly before a manifest was begun may have been on its way to Redis.
_IN_FLIGHT_MS = 5000


def open_listings() -> sqlite3.Connection:
    # With no name, SQLite uses a temporary file and a fixed cache.
    db = sqlite3.connect("")
    db.execute("CREATE TABLE in_file (game TEXT PRIMARY KEY, seq INTEGER, hash TEXT, copies INTEGER, listed INTEGER)")
    return db


def add_to_file(db: sqlite3.Connection, bundle: Bundle, is_valid: bool) -> None:
    """The head of a game that is not valid is left null."""
    head = (len(bundle["events"]), bundle["events"][-1]["hash"]) if is_valid else (None, None)
    upsert = "INSERT INTO in_file VALUES (?, ?, ?, 1, 0) ON CONFLICT (game) DO UPDATE SET copies = copies + 1"
    db.execute(upsert, (bundle["game"], *head))


def check_heads(name: str, bundle: Bundle, heads: Sequence[tuple[int, str]], source: str) -> list[Check]:
    """A later ruling may have made the log longer, but it must still pass through each head that `source` lists."""
    for seq, hash in heads:
        if found := find_mismatch(bundle["events"], seq, hash, source):
            return [Check(name, "failed", *found)]
    return [Check(name, "passed", f"The log agrees with {source}.")] if heads else []


def may_have_missed(made_at: str, at: str) -> bool:
    """Whether an honest manifest could lack an event of that time."""
    return read_time(made_at) - read_time(at) < _IN_FLIGHT_MS
