from rummy.api.app import create_app, end_streams
from rummy.settings import Settings
from rummy.store.api_keys import ApiKeys
from rummy.store.redis.connection import StoreUnavailable
from rummy.webhooks.endpoints import Endpoint, Endpoints
from rummy.webhooks.outbox import Outbox
from tests.support.backups import Site
from tests.support.http_game import bearer
from tests.support.purging import traces
from tests.support.service import SECRET


def test_a_deletion_that_is_cut_short_leaves_no_message_where_a_purge_would_not_look(redis_server, monkeypatch):
    site, id, delete = Site(redis_server.url), "wh_" + "0" * 24, Endpoints.delete
    endpoints, key = (
        Endpoints(site.store, site.keyring, "shop"),
        ApiKeys(site.store, site.keyring).create("shop", "operator"),
    )
    endpoints.add(
        Endpoint(id, "shop", "https://app.example/hooks", [], "2030-01-01T00:00:00.000Z", site.keyring.key_id)
    )
    Outbox(site.store, site.keyring, "shop", id).add([("msg_1", b'{"player":"erased"}')], now=0)
    assert traces(site, "erased")

    def delete_and_fail(self, id):
        delete(self, id)
        raise StoreUnavailable("Redis has gone")

    monkeypatch.setattr(Endpoints, "delete", delete_and_fail)
    app = create_app(Settings(redis_url=site.url, secret=SECRET))
    try:
        assert app.test_client().delete(f"/v1/webhooks/{id}", headers=bearer(key)).status_code == 503
    finally:
        end_streams(app)
    assert endpoints.list() == [] and traces(site, "erased") == []
