"""Games to tamper with, and the means to cover the tracks."""

import json
from functools import cache

from rummy.proofs.chain import hash_of, seal_of
from rummy.proofs.keyring import Keyring
from rummy.rules.table.commands import ReissueToken
from rummy.verify.bundles import read_bundle
from rummy.verify.documents import Spool
from rummy.verify.game import verify
from rummy.verify.manifest import Entry, Period, write_manifest
from tests.support.service import SECRET
from tests.support.table import Table

KEYRING = Keyring(SECRET)


def saved(value):
    """As it is after a trip through a file, and sharing nothing with the original."""
    return json.loads(json.dumps(value))


def verified(bundle, receipts=(), keyring=KEYRING):
    return verify(read_bundle(bundle), keyring.public_keys, receipts)


def results(report):
    return {check.name: check.result for check in report.checks}


def rehash(bundle):
    """What anyone can do: numbers, seals and hashes are made to fit. The head stays."""
    prev = None
    for seq, event in enumerate(bundle["events"], 1):
        event["seq"], event["seal"] = seq, event["seal"] if event["secret"] is None else seal_of(event["secret"])
        prev = event["hash"] = hash_of(bundle["game"], event, prev)
    return bundle


def resign(bundle):
    """What only the operator can do."""
    last = rehash(bundle)["events"][-1]
    return {**bundle, "head": KEYRING.sign_head(bundle["game"], last["seq"], last["hash"])}


def find(bundle, type, actor=None, **data):
    return next(
        event
        for event in bundle["events"]
        if event["type"] == type and actor in (None, event["actor"]) and data.items() <= event["data"].items()
    )


@cache
def eventful_game():
    """Two deals for five, with most types of event. It is shared, so change only a copy."""
    players = [{"id": name} for name in ("asha", "Zoë", "李", "d 🃏", "e")]
    table = Table("deals", players, turn_seconds=30, wait_for_ready=True, first_dealer=None)
    for seat in range(5):
        table.move("ready", seat=seat, entropy=f"dice {seat}")
    table.now += 5000
    table.move("draw_discard")
    table.move("discard", table.state.players[table.state.turn.seat].hand[0])
    table.move("drop")
    table.miss()
    table.move("draw_stock")
    table.miss()
    table.move("draw_stock")
    table.move("declare", table.state.drawn)
    table.do(ReissueToken(1, "default"))
    while not table.state.round.reshuffles:
        table.draw_and_throw()
    table.move("draw_stock")
    table.move("leave")
    table.play_out().rule("adjust", seat=0, amount=5, from_seat=1)
    return table


@cache
def eventful_pool():
    """Pool with time banks, in which three sit out and are eliminated, one rejoins, and the last three split."""
    options = {"turn_seconds": 30, "time_bank_seconds": 60, "on_misses": "sit_out", "miss_penalty": 101}
    table = Table("pool", 5, rejoins=1, split=True, **options)
    table.now += 45_000
    table.draw_and_throw()
    while table.state.status == "playing":
        seat = table.state.turn.seat
        table.move("drop") if seat == 4 else table.miss() if seat else table.draw_and_throw()
    table.score()
    table.move("pass", seat=2)
    table.outage(40)
    table.move("rejoin", seat=1)
    table.miss()
    table.move("draw_stock")
    for seat in (0, 1, 4):
        table.move("offer_split", seat=seat)
    return table


def short_game(seed=0, **options):
    """A game of Points that ends with a drop."""
    table = Table("points", seed=seed, **options)
    table.draw_and_throw()
    table.move("drop")
    table.score()
    return table


def period_lines(tables, since=None, until=None, app="default", keyring=KEYRING, made_at="2031-01-01T00:00:00.000Z"):
    """The lines of `GET /v1/evidence` for these games."""
    entries = Spool()
    for table in tables:
        entries.append(Entry(table.id, len(table.events), table.events[-1]["hash"], table.state.ended_at))
    manifest = b"".join(write_manifest(keyring, app, Period(since, until), made_at, entries))
    return [*(json.dumps(table.bundle(keyring)) for table in tables), manifest.decode().strip()]
