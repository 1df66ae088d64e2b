"""Games with something to dispute, and the steps that several tests take on their replays."""

from playwright.sync_api import expect

from rummy.referee import CommandRequest
from rummy.rules.table.commands import CallTime, NoteOutage
from rummy.rules.table.times import read_time
from tests.support.apps import referee_of
from tests.support.http_game import LOSING_HAND, WINNING_HAND, HttpGame, ok
from tests.support.staging import staged
from tests.support.waiting import wait_until
from tests.web.tab import MARKUP

DEAL = {"hands": [WINNING_HAND, LOSING_HAND], "cut": "2D", "discard": "AS", "stock": ["QD", "JD"]}


def named(*ids):
    return [{"id": id} for id in ids]


def disputed_game(client, other=MARKUP):
    """Seat 1 moves out of turn, then declares wrongly (event 8). Seat 0 wins the second deal too (event 16)."""
    game = HttpGame(client, "deals", named("asha", other), stacked=[DEAL, DEAL])
    game.send(1, "draw_stock")
    game.draw_and_throw(0)
    game.move(1, "draw_stock")
    game.move(1, "declare", card="JD", melds=[LOSING_HAND[:3], LOSING_HAND[3:6], LOSING_HAND[6:9], LOSING_HAND[9:]])
    wait_until(lambda: game.view()["round"]["number"] == 2, what="the second deal")
    game.draw_and_throw(1)
    game.move(0, "draw_stock")
    game.move(0, "declare", card="JD")
    game.wait_for("finished")
    ok(game.rule("adjust", other, seat=1, amount=5, from_seat=0))
    return game


def knocked_game(client):
    """Asha's first knock is refused. Her second wins the game, though ben lays off 4S and 5S."""
    hands = ["AS 2S 3S 7H 7D 7C 9C TC JC 4D", "4S 5S 8H 9H TH QD KD 6C 2H KS"]
    game = HttpGame(client, "gin", named("asha", "ben"), stacked=[staged(*hands, discard="8D", stock="KC")], target=30)
    for seat in (0, 1):
        game.move(seat, "pass")
    game.move(0, "draw_stock")
    game.send(0, "knock", card="AS")
    game.move(0, "knock", card="KC")
    game.wait_for("finished")
    return game


def game_awaiting_rejoin(client):
    """A Pool game whose first deal has put asha out, and which waits for her to rejoin."""
    options = {"rejoins": 1, "rejoin_seconds": 300, "split": True, "turn_seconds": 600, "time_bank_seconds": 90}
    game = HttpGame(client, "pool", named("asha", "ben", "cy"), **options)
    ok(game.rule("adjust", seat=0, amount=90))
    for seat in (0, 1):
        game.move(seat, "drop")
    game.wait_for("waiting")
    return game


def note_outage(service, game):
    """As a worker would, had the service been away since the game's last event."""
    referee = referee_of(service)
    since = read_time(game.view()["at"])
    referee.submit(CommandRequest(game.id, lambda _: NoteOutage(since, referee.clock())))


def run_out_the_clock(service, game):
    """As a worker would at the turn's deadline. A test that gives turns minutes and calls this races no clock."""
    referee, deadline = referee_of(service), read_time(game.view()["turn"]["deadline"])
    referee.clock = lambda: deadline
    referee.submit(CommandRequest(game.id, lambda _: CallTime()))


def fill(tab, form, **fields):
    """A picker is given the label of its choice."""
    for name, value in fields.items():
        control = tab(f"{form} [name='{name}']")
        if control.evaluate("control => control.tagName") == "SELECT":
            control.select_option(label=value)
        else:
            control.fill(value)


def preview(tab, kind, **fields):
    tab("#rule").click()
    expect(tab("#ruling")).to_be_visible()
    fill(tab, "#ruling", kind=kind, reason=f"Ticket 7: {MARKUP}", **fields)
    tab.button("Preview").click()


def confirm(tab):
    tab.button("Confirm the ruling").click()
    expect(tab("#ruling")).to_be_hidden()
