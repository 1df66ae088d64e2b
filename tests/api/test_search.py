import pytest

from tests.support.http_game import ok


def create(client, reference, **options):
    body = {"variant": "points", "players": [{"id": "asha"}, {"id": "ben"}], "reference": reference}
    return ok(client.post("/v1/games", json={**body, "options": {"first_dealer": 1, **options}}), 201)


def references(client, query):
    return {row["reference"] for row in ok(client.get(f"/v1/games?{query}"))["games"]}


def rule(client, game, kind):
    ok(client.post(f"/v1/games/{game['id']}/rulings", json={"kind": kind, "reason": "A test."}))


def test_a_lobby_is_one_call(client):
    playing, _ = create(client, "cup-1"), create(client, "cup-2", wait_for_ready=True)
    rule(client, create(client, "friendly"), "abort")

    for statuses in (
        "waiting&status=playing",
        "waiting&statuses=playing",
        "waiting,playing",
        "Waiting,+playing,&status=scoring,playing",
    ):
        assert references(client, f"status={statuses}") == {"cup-1", "cup-2"}
    assert references(client, "reference_prefix=cup-") == references(client, "waiting_on=asha") == {"cup-1", "cup-2"}
    assert references(client, "waiting_on=ben") == {"cup-2"}

    [row] = ok(client.get("/v1/games?status=playing"))["games"]
    assert (row["round"], row["turn"], row["paused"], row["result"]) == (1, playing["turn"], False, None)
    [row] = ok(client.get("/v1/games?status=aborted"))["games"]
    assert row["result"] == ok(client.get(f"/v1/games/{row['id']}"))["result"]
    assert row["incidents"] == {"misses": 0, "wrong_declarations": 0, "rulings": 1, "outages": 0}


@pytest.mark.parametrize(
    "query", ["status=playing,over", "player=a&player=b", "waiting_on=a&waiting_on=b", "reference_prefix=" + "x" * 129]
)
def test_a_bad_filter_is_named(client, query):
    reply = client.get(f"/v1/games?{query}")
    assert reply.status_code == 422
    assert query.partition("=")[0] in reply.json()["detail"]
