from tests.support.http_game import LOSING_HAND, WINNING_HAND, HttpGame, ok, refused

ROUTES = ("/scores", "/declarations")


def test_scores_and_declarations_are_given_as_a_seat_saw_them_only_to_those_who_may_see_that(service):
    with service.client() as client:
        game = HttpGame(
            client, "points", stacked=[{"hands": [LOSING_HAND, WINNING_HAND], "cut": "2D", "stock": ["JD"]}]
        )
        for route in ROUTES:
            assert ok(game.get(route, 0, seat=0)) == ok(game.get(route, 0))
            assert {refused(game.get(route, who, seat=0)) for who in (None, 1, "spectator")} == {(403, "forbidden")}
            assert refused(game.get(route, seat=2)) == (422, "invalid_request")

        game.move(0, "draw_stock")
        assert game.send(0, "declare", card="KS").is_client_error
        game.move(0, "declare", card="JD")
        game.wait_for("finished")

        def seen(seat):
            declarations = ok(game.get("/declarations", seat=seat))["declarations"]
            return [(each["verdict"], each["melds"] is not None) for each in declarations]

        assert seen(0) == [("refused", True), ("wrong", True)]
        assert seen(1) == [("wrong", False)]
