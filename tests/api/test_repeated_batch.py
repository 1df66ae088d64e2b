"""A batch that is repeated under one key, on an app in this process so that the rate limit's clock can be set."""

from types import SimpleNamespace

import httpx
import pytest

from rummy.api.app import create_app
from rummy.settings import Settings
from tests.support.http_game import HttpGame, bearer, ok


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(seconds=0, monotonic=lambda: clock.seconds, sleep=lambda _: None)
    monkeypatch.setattr("rummy.api.fairness.shares.time", clock)
    return clock


@pytest.fixture
def game(service, clock, monkeypatch):
    monkeypatch.setattr("rummy.api.app.start_background_work", lambda *_: None)
    settings = Settings(redis_url=service.redis_url, secret=service.secret, api_key="key", rate_limit=4, sandbox=True)
    transport = httpx.WSGITransport(create_app(settings))
    with httpx.Client(transport=transport, base_url="http://test", headers=bearer("key")) as client:
        yield HttpGame(client, players=3)


def use_up_rate_limit(game, seat):
    assert any(game.get("", seat).status_code == 429 for _ in range(20))


def test_a_refusal_that_first_came_on_a_repeat_is_remembered_too(game, clock):
    moves = [{"game": game.id, "token": game.tokens["seats"][seat], "move": {"type": "draw_stock"}} for seat in (1, 2)]

    def codes():
        reply = game.client.post("/v1/moves", json={"moves": moves}, headers={"Idempotency-Key": game.id})
        clock.seconds += 10
        return [result["body"].get("code") for result in ok(reply)["results"]]

    use_up_rate_limit(game, 1)
    use_up_rate_limit(game, 2)
    assert codes() == ["rate_limited", "rate_limited"]
    use_up_rate_limit(game, 2)
    assert codes() == ["not_your_turn", "rate_limited"]
    assert codes() == ["not_your_turn", "not_your_turn"]
    for seat in (0, 1):
        version = game.draw_and_throw(seat)["version"]
        assert codes() == ["not_your_turn", "not_your_turn"]
        assert game.view()["version"] == version
