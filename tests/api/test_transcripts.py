import csv
import io

from tests.support.http_game import HttpGame, ok, refused
from tests.support.staging import won_by_seat


def in_second_deal(client):
    """Seat 0 won the first deal, and seat 1 has drawn in the second."""
    game = HttpGame(client, stacked=[won_by_seat(0), won_by_seat(0)])
    game.move(0, "draw_stock")
    game.move(0, "declare", card="TC")
    game.wait_for("playing")
    game.move(1, "draw_stock")
    return game


def draws(game, who, **query):
    lines = ok(game.get("/transcript", who, format="json", **query))["lines"]
    return [line["text"].split(" from")[0] for line in lines if line["type"] == "card_drawn"]


def test_a_transcript_names_the_cards_that_its_reader_may_see(client):
    game = in_second_deal(client)
    assert draws(game, 0) == draws(game, None) == ["p0 draws TC", "p1 draws a card"]
    assert draws(game, 1) == ["p0 draws a card", "p1 draws TC"]
    assert draws(game, "spectator") == ["p0 draws a card", "p1 draws a card"]
    for who in (0, None, "spectator"):
        assert refused(game.get("/transcript", who, seat=1)) == (403, "forbidden")
        assert "opened" not in game.get("/transcript", who).text

    ok(game.rule("abort"))
    assert draws(game, 0) == draws(game, None) == ["p0 draws TC", "p1 draws TC"]
    assert draws(game, None, seat=1) == ["p0 draws a card", "p1 draws TC"]
    assert draws(game, "spectator") == ["p0 draws a card", "p1 draws a card"]
    assert game.events()[0]["secret"]["seed"] in game.get("/transcript").text


def test_text_csv_and_json_tell_the_same_story(client):
    game = HttpGame(client, players=[{"id": "@asha"}, {"id": "<b>"}])
    game.draw_and_throw(0)
    lines = ok(game.get("/transcript", format="json"))["lines"]
    text, sheet = game.get("/transcript"), game.get("/transcript", format="CSV")
    assert text.headers["Content-Type"] == "text/plain; charset=utf-8"
    assert all(line["text"] in told for line, told in zip(lines, text.text.splitlines()[1:], strict=True))
    assert sheet.headers["Content-Type"] == "text/csv; charset=utf-8"
    rows = list(csv.DictReader(io.StringIO(sheet.text)))
    assert [row["text"].removeprefix("'") for row in rows] == [line["text"] for line in lines]
    assert (rows[-1]["player"], lines[-1]["player"]) == ("'@asha", "@asha")


def test_an_unknown_format_or_seat_is_refused(client):
    game = HttpGame(client)
    assert refused(game.get("/transcript", format="pdf")) == (422, "invalid_request")
    assert refused(game.get("/transcript", seat=2)) == (422, "invalid_request")
