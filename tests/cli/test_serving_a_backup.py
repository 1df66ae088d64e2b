"""A backup, restored to a new data directory and served."""

from contextlib import closing

import pytest
from standardwebhooks import Webhook

from rummy.api.auth.tokens import issue_token
from rummy.referee import CommandRequest
from rummy.rules.table.commands import ReissueToken, ScoreRound
from rummy.rules.table.times import write_time
from rummy.store.api_keys import ApiKeys
from rummy.webhooks.endpoints import Endpoint, Endpoints
from tests.support.http_game import bearer, ok, refused
from tests.support.local_game import LocalGame, open_referee
from tests.support.receiver import Receiver
from tests.support.service import SECRET, Service, run_rummy
from tests.support.waiting import now_ms, wait_until

DAY_MS = 86_400_000

pytestmark = pytest.mark.slow


def test_keys_tokens_clocks_and_scoring_carry_on_and_no_old_webhook_is_sent(redis_server):
    service = Service(env={"RUMMY_WEBHOOK_ALLOWED_NETWORKS": "127.0.0.0/8"})
    with Receiver() as receiver, closing(service):
        yesterday = open_referee(redis_server.url, clock=lambda: now_ms() - DAY_MS)
        store, keyring = yesterday.store, yesterday.keyring
        key = ApiKeys(store, keyring).create("default", "auditor")
        hook = Endpoint("w1", "default", receiver.url, ["game_finished"], write_time(0), keyring.key_id)
        Endpoints(store, keyring, "default").add(hook)
        ended, scoring, live, timed = (LocalGame(yesterday, turn_seconds=limit) for limit in (None, None, None, 3600))
        ended.move(0, "drop")
        yesterday.submit(CommandRequest(ended.id, lambda _: ScoreRound()))
        scoring.move(0, "drop")
        replaced = issue_token(keyring, live.id, live.state, 0)
        yesterday.submit(CommandRequest(live.id, lambda _: ReissueToken(0, "default")))
        token = issue_token(keyring, live.id, live.state, 0)

        backup = run_rummy("export", env={"RUMMY_REDIS_URL": redis_server.url, "RUMMY_SECRET": SECRET}).stdout
        imported = service.command("import", input=backup)
        assert "Games: 4 restored." in imported.stdout, imported.stderr

        with service.start().client(key) as client:
            moves, drop = f"/v1/games/{live.id}/moves", {"type": "drop"}
            assert refused(client.post(moves, json=drop, headers=bearer(replaced))) == (401, "unauthorized")
            ok(client.post(moves, json=drop, headers=bearer(token)))
            wait_until(lambda: client.get("/v1/players/p1").json().get("wins") == 3)
            assert ok(client.get(f"/v1/games/{live.id}/verification"))["complete"]
            later = ok(client.get(f"/v1/games/{timed.id}/events", params={"after": 4, "wait": 30}))["events"]
            assert [(event["type"], "outage" in event["data"]) for event in later[:1]] == [("ruling_made", True)]
        sent = [Webhook(hook.secret(keyring)).verify(each.body, each.headers) for each in receiver.wait_for(2)]
        assert sorted(message["data"]["game"] for message in sent) == sorted([scoring.id, live.id])
