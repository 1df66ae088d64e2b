from urllib.parse import quote

from tests.support.http_game import HttpGame, ok, refused
from tests.support.staging import won_by_seat
from tests.support.waiting import wait_until


def dropped_game(client, loser, winner, variant="points", **more):
    game = HttpGame(client, variant, [{"id": loser}, {"id": winner}], **more)
    game.move(0, "drop" if variant == "points" else "leave")
    game.wait_for("finished")
    return game


def tallies(client, player, **wanted):
    def counted():
        found = client.get(f"/v1/players/{quote(player, safe='')}").json()
        return found if wanted.items() <= found.items() else None

    return wait_until(counted, what=wanted)


def test_tallies_add_up_across_games_and_variants(client):
    dropped_game(client, "a", "b")
    dropped_game(client, "b", "a")
    dropped_game(client, "a", "b", "deals")
    ok(HttpGame(client, players=[{"id": "a"}, {"id": "c"}]).rule("abort"))
    found = tallies(client, "a", games=3, aborted=1)
    assert [found[name] for name in ("wins", "rounds", "rounds_won", "points", "drops", "removals")] == [
        1,
        3,
        1,
        100,
        1,
        1,
    ]
    assert {name: counts["net"] for name, counts in found["variants"].items()} == {"deals": -80, "points": 0}


def test_the_leaderboard_ranks_by_wins_and_equals_share_a_rank(client):
    for loser, winner, variant in [("a", "c", "points"), ("a", "b", "points"), ("b", "d", "pool"), ("a", "d", "pool")]:
        dropped_game(client, loser, winner, variant)
    tallies(client, "a", games=3)
    tallies(client, "d", games=2)

    def board(**query):
        return [(row["rank"], row["id"]) for row in ok(client.get("/v1/leaderboard", params=query))["players"]]

    assert board() == [(1, "d"), (2, "b"), (2, "c"), (4, "a")]
    assert board(variant="points", limit=2) == [(1, "b"), (1, "c")]


def test_a_stacked_game_stays_out_of_tallies(client):
    dropped_game(client, "a", "staged", stacked=[won_by_seat(0)])
    dropped_game(client, "a", "b")
    assert tallies(client, "a", games=1)["rounds"] == 1
    assert refused(client.get("/v1/players/staged")) == (404, "not_found")


def test_any_id_can_be_looked_up(client):
    ids = ["/a//b/ ?#%", "{x}:* é\n"]
    dropped_game(client, *ids)
    assert [tallies(client, id, games=1)["id"] for id in ids] == ids
