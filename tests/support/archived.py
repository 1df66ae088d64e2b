"""Ended games for the archive's tests, and what someone who can write to the database can do to them."""

import itertools

from sqlalchemy import create_engine, make_url, text

from rummy.referee import CommandRequest
from rummy.rules.table.commands import MakeRuling
from rummy.store.attempts import record_attempt
from rummy.store.idempotency import IdempotencyKey
from tests.support.table import Table

LONG_AGO = 1_577_836_800_000
_numbers = itertools.count(1)


def finished(site, **fields):
    """Stores a short game of Points that seat 1 has won, between players of its own, with one refused move."""
    number = next(_numbers)
    fields = {"players": [{"id": f"a{number}"}, {"id": f"b{number}"}], "now": LONG_AGO + number} | fields
    table = Table("points", seed=f"archived {number}", **fields)
    table.move("drop")
    table.score()
    site.put(table)
    refuse_a_move(site, table.id)
    return table


def refuse_a_move(site, id, second=0):
    attempt = {"at": f"2020-01-01T00:00:{second:02}.000Z", "seat": 1, "code": "not_your_turn", "version": 4}
    record_attempt(site.store, id, attempt | {"type": "drop", "move": {"type": "drop"}, "detail": "Wait."})


def rule(site, id, kind="note", key="once", **fields):
    """Safe to repeat with the same key."""
    once = IdempotencyKey.of(site.keyring, id, key.encode(), kind)
    ruling = MakeRuling(kind, "A reason.", "k1", **fields)
    return site.referee.submit(CommandRequest(id, lambda _: ruling, idempotency_key=once))


def sql(url, statement, **values):
    """Runs one statement as an analyst or an intruder would, and gives its rows."""
    address = make_url(url)
    engine = create_engine(address if url.startswith("sqlite") else address.set(drivername="postgresql+psycopg"))
    try:
        with engine.begin() as connection:
            result = connection.execute(text(statement), values)
            return result.all() if result.returns_rows else None
    finally:
        engine.dispose()
