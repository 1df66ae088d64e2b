"""Short ways to stage a position and to read what came of it."""

from contextlib import contextmanager

import pytest

from rummy.rules.table.refusal import Refusal
from tests.support.http_game import LOSING_HAND, WINNING_HAND
from tests.support.table import Table


def staged(*hands, discard=None, cut=None, stock=""):
    """One stacked round, from cards written as in "AS 2S 3S"."""
    hands = [hand.split() if isinstance(hand, str) else hand for hand in hands]
    return {"hands": hands, "discard": discard, "cut": cut, "stock": stock.split()}


def won_by_seat(seat, players=2):
    """A 13-card deal with twos wild. That seat can declare, and every other hand is worth 32."""
    hands = [WINNING_HAND if each == seat else LOSING_HAND for each in range(players)]
    return staged(*hands, cut="2D", discard="6C", stock="TC TD TS TC TD TS")


def thirteen_card(variant="deals", players=2, winners=(0,), **options):
    options.setdefault("decks", 2 if players == 2 else 4)
    return Table(variant, players, stacked=[won_by_seat(seat, players) for seat in winners], **options)


def go_out(table):
    """Whoever has the turn draws, and declares the hand they were dealt."""
    table.move("draw_stock")
    return table.move("declare", table.state.drawn)


def win_round(table, seat):
    while table.state.turn.seat != seat:
        table.draw_and_throw()
    go_out(table)
    return table.score()


def pool_after_a_deal(*totals, **options):
    """Pool, once seat 0 has won the first deal and the totals are these. It can declare in the next deal too."""
    table = Table("pool", len(totals), stacked=[staged(WINNING_HAND, cut="2D")] * 2, max_points=12, **options)
    for seat, total in enumerate(totals[1:], 1):
        table.rule("adjust", seat=seat, amount=total - 12)
    win_round(table, 0)
    return table


def types(events):
    return [event["type"] for event in events]


def rows(events):
    """From a scoring's events: each seat's outcome, points and total."""
    return {row["seat"]: (row["outcome"], row["points"], row["total"]) for row in events[0]["data"]["players"]}


@contextmanager
def refusal(code):
    with pytest.raises(Refusal) as raised:
        yield raised
    assert raised.value.code == code, raised.value.detail
