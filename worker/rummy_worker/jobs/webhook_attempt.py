"""One attempt at a delivery, signed by the Standard Webhooks spec, and what follows from its outcome."""

import functools
import hmac
import logging
import random
import threading
from base64 import b64encode
from contextlib import suppress

from rummy import metrics
from rummy.referee import Referee
from rummy.rules.times import write_time
from rummy.store.connection import StoreUnavailable
from rummy.store.webhooks.endpoints import Endpoint, Endpoints
from rummy.store.webhooks.outbox import Delivery, Outbox
from rummy_worker.webhook_sender import Outcome, Sender

logger = logging.getLogger(__name__)

RETRY_SECONDS = (5, 30, 300, 1800, 2 * 3600, 5 * 3600, 8 * 3600, 10 * 3600)
_LONGEST_RETRY_AFTER = 3600
_JITTER = 0.1
# Each holds two file descriptors, and a process often has only 1,024.
_MOST_ATTEMPTS = 400
_GONE = 410

_sender = functools.cache(Sender)


def room_for_attempts() -> int:
    return max(0, _MOST_ATTEMPTS - sum(isinstance(thread, Attempt) for thread in threading.enumerate()))


class Attempt(threading.Thread):
    """One that is cut short, or cannot be recorded, is made again when its lease ends."""

    def __init__(self, referee: Referee, endpoint: Endpoint, outbox: Outbox, delivery: Delivery) -> None:
        super().__init__(name="webhook-attempt", daemon=True)
        self._referee, self._endpoint, self._outbox, self._delivery = referee, endpoint, outbox, delivery
        self._facts = {"webhook": endpoint.id, "delivery": delivery.id}

    def run(self) -> None:
        began = self._referee.clock()
        try:
            self._record(began, self._send(began))
        except StoreUnavailable as error:
            logger.warning("An attempt could not be recorded", extra={"facts": {**self._facts, "cause": str(error)}})
        except Exception:
            logger.exception("An attempt could not be made", extra={"facts": self._facts})

    def _send(self, now: int) -> Outcome:
        id, body, timestamp = self._delivery.id, self._delivery.body, now // 1000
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
        sender = _sender(self._referee.settings.webhook_allowed_networks)
        return sender.post(self._endpoint.url, headers, body, self._renew_lease)

    def _renew_lease(self) -> None:
        with suppress(StoreUnavailable):
            self._outbox.renew(self._delivery.id, self._referee.clock())

    def _record(self, began: int, outcome: Outcome) -> None:
        now, made_before = self._referee.clock(), self._delivery.attempt_count
        attempt = {
            "at": write_time(began),
            "ms": now - began,
            "response_status": outcome.status,
            "error": outcome.error,
        }
        if outcome.error is None:
            self._outbox.record(self._delivery, attempt, "delivered", now)
            return
        metrics.count("webhook_failures")
        logger.warning("A delivery failed", extra={"facts": {**self._facts, "cause": outcome.error}})
        if outcome.status == _GONE:
            endpoints = Endpoints(self._referee.store, self._referee.keyring, self._endpoint.app)
            endpoints.replace(self._endpoint._replace(disabled_at=write_time(now)))
        if outcome.status == _GONE or made_before >= len(RETRY_SECONDS):
            self._outbox.record(self._delivery, attempt, "failed", now)
            return
        seconds = max(RETRY_SECONDS[made_before], min(outcome.retry_after, _LONGEST_RETRY_AFTER))
        retry_at = now + int(1000 * seconds * random.uniform(1, 1 + _JITTER))
        self._outbox.record(self._delivery, attempt, "pending", now, retry_at)
