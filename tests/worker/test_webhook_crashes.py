"""At least once, with real processes."""

import re

import pytest

from tests.support.http_game import HttpGame, ok
from tests.support.receiver import Receiver
from tests.support.service import Api, Worker
from tests.support.waiting import wait_until

ENV = {"RUMMY_WEBHOOK_ALLOWED_NETWORKS": "127.0.0.1/32"}

pytestmark = pytest.mark.slow


def turns_told(receiver):
    return {each.message["data"]["turn"]: each.id for each in receiver.received}


def test_no_message_is_lost_when_a_worker_and_redis_are_killed(redis_server):
    with (
        Receiver(503) as failing,
        Receiver() as slow,
        Worker(redis_server.url, "--queue", "webhooks", env=ENV) as worker,
        Api(redis_server.url, env=ENV) as api,
        api.client() as client,
    ):
        slow.answer = slow.hang
        for receiver in (failing, slow):
            ok(client.post("/v1/webhooks", json={"url": f"{receiver.url}?key=hush"}), 201)
        game = HttpGame(client)
        slow.wait_for(1)
        wait_until(lambda: re.search(r"webhook_failures_total [1-9]", client.get("/metrics").text), interval=0.1)
        assert "A delivery failed" in worker.output
        assert "hush" not in worker.output + api.output
        worker.kill()
        game.draw_and_throw(0)
        redis_server.kill()

        failing.answer = slow.answer = 204
        unanswered = {receiver: receiver.wait_for(1)[0].id for receiver in (failing, slow)}
        for receiver in unanswered:
            receiver.received.clear()
        redis_server.start()
        worker.start()
        for receiver, id in unanswered.items():
            wait_until(lambda receiver=receiver: turns_told(receiver).keys() == {1, 2}, what="both turns")
            assert turns_told(receiver)[1] == id
