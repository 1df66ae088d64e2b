"""Attempts at deliveries, signed by the Standard Webhooks spec, and what follows from their outcomes."""

import hmac
import logging
import random
import threading
from base64 import b64encode
from contextlib import suppress

from rummy import metrics
from rummy.referee import Referee
from rummy.rules.times import write_time
from rummy.store.redis.connection import StoreUnavailable
from rummy.store.webhooks.endpoints import Endpoint, Endpoints
from rummy.store.webhooks.outbox import Delivery, Outbox
from rummy_worker.webhook_sender import Outcome, Sender

logger = logging.getLogger(__name__)

RETRY_SECONDS = (5, 30, 300, 1800, 2 * 3600, 5 * 3600, 8 * 3600, 10 * 3600)
_LONGEST_RETRY_AFTER = 3600
_JITTER = 0.1
# Each holds two file descriptors, and a process often has only 1,024.
_MAX_COURIERS = 400
_MAX_FOR_AN_ENDPOINT = 8
_GONE = 410


def share_of_couriers() -> int:
    """How many one endpoint may have now. Half are kept for endpoints that have none, which slow ones would starve."""
    out = sum(isinstance(thread, Courier) for thread in threading.enumerate())
    return _MAX_FOR_AN_ENDPOINT if out < _MAX_COURIERS // 2 else int(out < _MAX_COURIERS)


class Courier(threading.Thread):
    """Attempts one delivery, then any more of that endpoint's that are due, which saves a job for each.

    An attempt that is cut short, or cannot be recorded, is made again when its lease ends.
    """

    def __init__(self, referee: Referee, sender: Sender, endpoint: Endpoint, first: Delivery) -> None:
        super().__init__(name="webhook-courier", daemon=True)
        self._referee, self._sender, self._endpoint, self._first = referee, sender, endpoint, first
        self._endpoints = Endpoints(referee.store, referee.keyring, endpoint.app)
        self._outbox = Outbox(referee.store, referee.keyring, endpoint.app, endpoint.id)

    def run(self) -> None:
        facts = {"webhook": self._endpoint.id}
        delivery: Delivery | None = self._first
        try:
            while delivery:
                began = self._referee.clock()
                self._record(delivery, began, self._send(delivery, began))
                delivery = self._take_next()
        except StoreUnavailable as error:
            logger.warning("A delivery must wait for the store", extra={"fields": {**facts, "cause": str(error)}})
        except Exception:
            logger.exception("An attempt could not be made", extra={"fields": facts})

    def _take_next(self) -> Delivery | None:
        endpoint, share = self._endpoints.get(self._endpoint.id), share_of_couriers()
        if endpoint is None or endpoint.disabled_at or not share:
            return None
        return next(iter(self._outbox.take(self._referee.clock(), 1, share)), None)

    def _send(self, delivery: Delivery, now: int) -> Outcome:
        id, body, timestamp = delivery.id, delivery.body, now // 1000
        if body is None:
            return Outcome(None, "The stored message was altered, or was made under a secret that this worker lacks.")
        key = self._endpoint.signing_key(self._referee.keyring)
        signature = hmac.digest(key, f"{id}.{timestamp}.".encode() + body, "sha256")
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "rummy-referee",
            "webhook-id": id,
            "webhook-timestamp": str(timestamp),
            "webhook-signature": f"v1,{b64encode(signature).decode()}",
        }
        return self._sender.post(self._endpoint.url, headers, body, lambda: self._renew_lease(id))

    def _renew_lease(self, id: str) -> None:
        with suppress(StoreUnavailable):
            self._outbox.renew(id, self._referee.clock())

    def _record(self, delivery: Delivery, began: int, outcome: Outcome) -> None:
        now, (status, error, retry_after) = self._referee.clock(), outcome
        attempt = {"at": write_time(began), "ms": now - began, "response_status": status, "error": error}
        if error is None:
            self._outbox.record(delivery, attempt, "delivered", now)
            return
        metrics.count("webhook_failures")
        facts = {"webhook": self._endpoint.id, "delivery": delivery.id, "cause": error}
        logger.warning("A delivery failed", extra={"fields": facts})
        if status == _GONE:
            self._endpoints.replace(self._endpoint._replace(disabled_at=write_time(now)))
        if status == _GONE or delivery.attempt_count >= len(RETRY_SECONDS):
            self._outbox.record(delivery, attempt, "failed", now)
            return
        seconds = max(RETRY_SECONDS[delivery.attempt_count], min(retry_after, _LONGEST_RETRY_AFTER))
        retry_at = now + int(1000 * seconds * random.uniform(1, 1 + _JITTER))
        self._outbox.record(delivery, attempt, "pending", now, retry_at)
