"""Keys for apps of a test's own, so that tests can share a service."""

import secrets

from rummy.proofs.keyring import Keyring
from rummy.referee import Referee
from rummy.settings import Settings
from rummy.store.api_keys import ApiKeys
from rummy.store.redis.connection import connect


def api_keys(server):
    return ApiKeys(connect(server.redis_url), Keyring(server.secret))


def referee_of(server):
    """Writes to the server's store, for what no request can do."""
    archive_url = getattr(server, "archive_url", server.env["RUMMY_ARCHIVE_URL"])
    return Referee.from_settings(Settings(redis_url=server.redis_url, archive_url=archive_url, secret=server.secret))


def new_app(server):
    """A client with the operator key of an app that has no games."""
    return server.client(api_keys(server).create(f"app-{secrets.token_hex(4)}", "operator"))
