"""Keys for apps of a test's own, so that tests can share a service."""

import secrets

from rummy.proofs.keyring import Keyring
from rummy.store.api_keys import ApiKeys
from rummy.store.redis.connection import connect


def api_keys(server):
    return ApiKeys(connect(server.redis_url), Keyring(server.secret))


def new_app(server):
    """A client with the operator key of an app that has no games."""
    return server.client(api_keys(server).create(f"app-{secrets.token_hex(4)}", "operator"))
