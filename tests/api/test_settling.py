"""The wallet in docs/settle.md, run as it stands there on the ledger of real games."""

import json
import random
from collections import Counter
from fractions import Fraction
from types import SimpleNamespace

import httpx
import pytest

from tests.support.http_game import HttpGame, ok
from tests.support.ledgers import entries_once_there_are
from tests.support.staging import won_by_seat
from tests.support.wallet import Wallet, from_settle_page

PLAYERS = [{"id": "asha"}, {"id": "bo"}]


def balances(client, entries, wallet=None):
    """The balances other than 0, once the ledger has that many entries."""
    entries_once_there_are(client, entries)
    wallet = wallet or Wallet()
    assert wallet.follow(client) == entries
    return {account: amount for account, amount in wallet.balances.items() if amount}


def dropped(client, **more):
    game = HttpGame(client, "points", PLAYERS, **more)
    game.move(0, "drop")
    game.wait_for("finished")
    return game


def serving(entries):
    """Stands in for a client whose app has this ledger."""

    def get(path, params, timeout):
        page = entries[params["after"] :][: params.get("limit")]
        return httpx.Response(200, json={"entries": page}, request=httpx.Request("GET", path))

    return SimpleNamespace(get=get)


def test_the_result_on_the_page_is_a_real_one(client):
    assert dropped(client, reference="table-17").view()["result"] == json.loads(from_settle_page("result"))


@pytest.mark.parametrize(("variant", "owed"), [("points", 800), ("deals", 800), ("pool", 500), ("three_thirteen", 500)])
def test_the_losers_pay_the_winner_until_the_game_is_void(client, variant, owed):
    game, wallet = HttpGame(client, variant, [*PLAYERS, {"id": "cy"}]), Wallet()
    for seat in (0, 2):
        ok(game.rule("remove", seat=seat))
    game.wait_for("finished")
    assert balances(client, 2, wallet) == {"asha": -owed, "bo": 2 * owed, "cy": -owed}
    ok(game.rule("void"))
    assert balances(client, 3, wallet) == {}


def test_an_amendment_replaces_what_the_game_paid(client):
    game, wallet = dropped(client), Wallet()
    assert balances(client, 2, wallet) == {"asha": -200, "bo": 200}
    ok(game.rule("adjust", seat=0, from_seat=1, amount=25))
    assert balances(client, 3, wallet) == balances(client, 3, wallet) == balances(client, 3) == {"asha": 50, "bo": -50}


@pytest.mark.parametrize(("id", "account"), [("bo", "bo"), ("robot", "")])
def test_a_human_bears_their_stand_ins_result_and_the_house_that_of_any_other_bot(client, id, account):
    game = HttpGame(client, "pool", PLAYERS)
    ok(game.rule("substitute", seat=1, player={"id": id, "bot": "easy"}))
    game.move(0, "leave")
    assert balances(client, 2) == {"asha": -500, account: 500}


def test_live_aborted_and_staged_games_pay_nothing(client):
    HttpGame(client, "points", PLAYERS)
    for variant, payer in (("points", {"from_seat": 1}), ("pool", {})):
        aborted = HttpGame(client, variant, PLAYERS)
        ok(aborted.rule("adjust", seat=0, amount=50, **payer))
        ok(aborted.rule("abort"))
    dropped(client, stacked=[won_by_seat(0)])
    assert balances(client, 7) == {}


def test_a_lost_result_is_set_aside_and_holds_up_no_other_game(client):
    dropped(client), dropped(client)
    entries, wallet = entries_once_there_are(client, 4), Wallet()
    lost = next(entry for entry in entries if entry["result"])
    lost |= {"result": None, "result_lost": True}
    assert wallet.follow(serving(entries)) == 4
    assert wallet.balances == Counter(asha=-200, bo=200)
    assert wallet.db.execute("select * from lost_results").fetchall() == [(lost["game"],)]


@pytest.mark.parametrize("restored", ["a", "axyz"])
def test_the_wallet_stops_if_the_ledger_was_rolled_back_even_once_it_has_grown_again(restored):
    def ledger(hashes):
        return serving([{"position": at, "hash": hash, "result": None} for at, hash in enumerate(hashes, 1)])

    wallet = Wallet()
    assert wallet.follow(ledger("abc")) == 3
    with pytest.raises(RuntimeError, match="rolled back"):
        wallet.follow(ledger(restored))


def test_any_pot_is_divided_in_whole_cents_that_add_up_to_0():
    amounts, rng = Wallet().code["amounts"], random.Random(1)
    for _ in range(500):
        seats = [{"entries": rng.randint(1, 3), "shares": rng.choice((0, 0, 1, 4))} for _ in range(rng.randint(2, 8))]
        rng.choice(seats)["shares"] += 1
        paid = amounts({"settle_by": "shares", "standings": seats})
        share = Fraction(500 * sum(seat["entries"] for seat in seats), sum(seat["shares"] for seat in seats))
        assert sum(paid) == 0 and {type(amount) for amount in paid} == {int}
        for seat, amount in zip(seats, paid, strict=True):
            assert abs(amount + 500 * seat["entries"] - share * seat["shares"]) < (3 if seat["shares"] else 1)
