"""From deal to winner over HTTP, scored by a real worker."""

import pytest

from rummy.proofs.keyring import Keyring
from rummy.verify.game import verify
from tests.support.http_game import ok
from tests.support.seeded_game import SeededGame


def played_out(service, variant, players, **options):
    with service.client() as client:
        game = SeededGame(service, client, variant, players, **options)
        end, sheet = game.play_out(), ok(game.get("/scores"))
        report = verify(ok(game.get("/evidence")), Keyring(service.secret).public_keys)
    assert (end["status"], report.valid, report.complete) == ("finished", True, True)
    assert (sheet["totals"], sheet["winners"]) == ([player["total"] for player in end["players"]], end["winners"])
    return sheet


def seats_with(totals, best):
    return [seat for seat, total in enumerate(totals) if total == best(totals)]


@pytest.mark.parametrize("players", [3, 6])
def test_three_thirteen_runs_for_eleven_rounds_and_the_lowest_total_wins(service, players):
    sheet = played_out(service, "three_thirteen", players)
    assert [round["number"] for round in sheet["rounds"]] == list(range(1, 12))
    points = [sum(round["players"][seat]["points"] for round in sheet["rounds"]) for seat in range(players)]
    assert (sheet["totals"], sheet["winners"]) == (points, seats_with(points, min))
    for round in sheet["rounds"]:
        for hand in round["players"]:
            assert sum(len(meld["cards"]) for meld in hand["melds"]) + len(hand["loose"]) == round["number"] + 2
            assert hand["points"] == sum(card["points"] for card in hand["counted"])


@pytest.mark.parametrize(("deals", "players"), [(2, 2), (6, 3)])
def test_deals_plays_every_deal_and_most_chips_wins(service, deals, players):
    sheet = played_out(service, "deals", players, deals=deals)
    assert len(sheet["rounds"]) == deals
    assert {sum(hand["total"] for hand in round["players"]) for round in sheet["rounds"]} == {80 * players**2}
    assert sheet["winners"] == seats_with(sheet["totals"], max)


def test_points_is_one_deal_against_a_bot(service):
    sheet = played_out(service, "points", [{"id": "a"}, {"id": "b", "bot": "hard"}], turn_seconds=600)
    assert (len(sheet["rounds"]), sum(sheet["totals"])) == (1, 0)


def test_pool_goes_on_until_one_player_is_under_the_limit(service):
    sheet = played_out(service, "pool", [{"id": "a"}, {"id": "b", "bot": "easy"}, {"id": "c", "bot": "hard"}])
    assert sheet["winners"] == [seat for seat, total in enumerate(sheet["totals"]) if total < 101]
    assert len(sheet["winners"]) == 1
