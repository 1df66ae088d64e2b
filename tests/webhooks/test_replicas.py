"""With RUMMY_MIN_REPLICAS, nothing about a webhook is acknowledged or announced that a failover could lose."""

import pytest

from rummy.api.app import create_app
from rummy.settings import Settings
from rummy.store.redis.connection import StoreUnavailable
from rummy.webhooks.outbox import STATUSES, Outbox
from rummy_worker.jobs.webhooks import fill_outboxes
from tests.support.http_game import bearer
from tests.support.local_game import LocalGame, open_referee
from tests.support.receiver import Receiver
from tests.support.redis_sets import ReplicatedPair
from tests.support.service import KEY, SECRET

pytestmark = pytest.mark.slow


def test_changes_and_messages_wait_for_a_replica():
    with ReplicatedPair() as pair, Receiver() as receiver:
        env = {"RUMMY_REDIS_URL": pair.url, "RUMMY_SECRET": SECRET, "RUMMY_API_KEY": KEY, "RUMMY_MIN_REPLICAS": "1"}
        settings = Settings.from_env(env | {"RUMMY_WEBHOOK_ALLOWED_NETWORKS": "127.0.0.1/32"})
        client = create_app(settings).test_client()

        def call(method, path="", **options):
            return client.open(f"/v1/webhooks{path}", method=method, headers=bearer(KEY), **options)

        id = call("POST", json={"url": receiver.url}).json["id"]
        careless, careful = open_referee(pair.url), open_referee(pair.url, min_replicas=1)
        outbox = Outbox(careless.store, careless.keyring, "default", id)
        fill_outboxes(careful, LocalGame(careless).id)
        assert len(outbox.page(STATUSES, None, 10)) == 1

        pair.link.point_at(None)
        with pytest.raises(StoreUnavailable):
            fill_outboxes(careful, LocalGame(careless).id)
        assert len(outbox.page(STATUSES, None, 10)) == 1
        changes = call("POST", json={"url": receiver.url}), call("POST", f"/{id}/enable"), call("DELETE", f"/{id}")
        assert [reply.status_code for reply in changes] == [503] * 3
