"""Signs again all that is not a game: public keys, ledgers, API keys, and webhooks with their messages.

Idempotency records are left to expire. Their MACs cover requests, which are not stored, so they cannot be checked here.
"""

from collections.abc import Iterator

from rummy.ledger.stored import Ledger
from rummy.referee import Referee
from rummy.store.keyspace import API_KEYS, of_app
from rummy.store.macs import reseal_records
from rummy.store.retired_keys import PUBLIC_KEY_USE, PUBLIC_KEYS, keep_public_key
from rummy.webhooks.endpoints import Endpoints, apps_with_webhooks
from rummy.webhooks.outbox import Outbox

_NOT_OURS = "was changed, or was made under a secret that this process lacks."


def reseal_ledger(referee: Referee, app: str) -> Iterator[str]:
    """Signs a ledger that has been checked, and its given-up entries. Yields a sentence for each of those at fault."""
    # If another writer is first, it has signed the head.
    Ledger(referee.store, referee.keyring, app).append([])
    for hash in referee.log.ledger.reseal_given_up(app):
        yield f"The record that app {app} gave up event {hash} {_NOT_OURS}"


def reseal_keys_and_webhooks(referee: Referee) -> Iterator[str]:
    """Yields a sentence for each record that fails its check."""
    store, keyring = referee.store, referee.keyring
    for key_id in keyring.retired_ids:
        keep_public_key(store, keyring, key_id, keyring.public_keys[key_id])
    for key_id in reseal_records(store, keyring, PUBLIC_KEYS, PUBLIC_KEY_USE, lambda key_id: key_id):
        yield f"Public key {key_id} {_NOT_OURS} To remove it: HDEL {PUBLIC_KEYS} {key_id}"
    for id in reseal_records(store, keyring, API_KEYS, "api-key"):
        yield f"API key {id} {_NOT_OURS} To remove it: HDEL {API_KEYS} {id}"
    for app in apps_with_webhooks(store):
        endpoints = Endpoints(store, keyring, app)
        for endpoint in endpoints.list():
            Outbox(store, keyring, app, endpoint.id).reseal()
        for id in endpoints.reseal():
            yield f"Webhook {id} {_NOT_OURS} To remove it: HDEL {of_app(app, 'webhooks')} {id}"
