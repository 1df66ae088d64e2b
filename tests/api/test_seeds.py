from rummy.api.app import create_app
from rummy.api.service import service_of
from rummy.settings import Settings
from tests.support.http_game import bearer


def test_with_the_clock_frozen_100_games_have_100_different_deals(service, monkeypatch):
    monkeypatch.setattr("time.time_ns", lambda: 1_900_000_000 * 10**9)
    monkeypatch.setattr("time.time", lambda: 1_900_000_000.0)
    monkeypatch.setattr("rummy.api.app.start_background_work", lambda *_: None)
    app = create_app(Settings(redis_url=service.redis_url, secret=service.secret, api_key="key"))
    service_of(app).referee.clock = lambda: 1_900_000_000_000
    body = {"variant": "deals", "players": [{"id": "a"}, {"id": "b"}]}
    games = [app.test_client().post("/v1/games", json=body, headers=bearer("key")).json for _ in range(100)]
    assert len({game["created_at"] for game in games}) == 1
    assert len({service_of(app).referee.games.load(game["id"]).state.players[0].hand for game in games}) == 100
