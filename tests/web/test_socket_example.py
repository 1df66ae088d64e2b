"""The manual's example of a socket, in a browser."""

import re
from pathlib import Path

from tests.support.http_game import HttpGame
from tests.web.tab import PLAIN_HOST

MANUAL = Path(__file__).parents[2] / "docs" / "live-updates.md"


def test_the_example_plays_a_move_on_a_page_that_is_not_a_secure_context(client, service, browser):
    [example] = [code for code in re.findall(r"```js\n(.*?)```", MANUAL.read_text(), re.S) if "new WebSocket" in code]
    game = HttpGame(client)
    page = browser.new_page()
    page.goto(f"http://{PLAIN_HOST}:{service.port}/healthz")
    assert page.evaluate("[isSecureContext, typeof crypto.randomUUID]") == [False, "undefined"]
    script = f"""([game, token]) => new Promise((resolve, showProblem) => {{
        const show = (view, events) => (events.length ? resolve(events) : draw());
        {example.replace("wss://rummy.example", f"ws://{PLAIN_HOST}:{service.port}")}
        socket.onclose = () => showProblem("The socket closed.");
    }})"""
    assert page.evaluate(script, [game.id, game.tokens["seats"][0]]) == game.events(0)[-1:]
    assert game.events()[-1]["type"] == "card_drawn"
    page.close()
