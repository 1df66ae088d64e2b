"""Attempts at deliveries, signed by the Standard Webhooks spec. Each waits for its receiver in a thread of its own."""

import hmac
import logging
import random
import resource
import threading
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus

import orjson

from rummy import metrics
from rummy.referee import Referee
from rummy.rules.table.times import read_time, write_time
from rummy.store.redis.connection import StoreUnavailable
from rummy.webhooks.endpoints import Endpoint, Endpoints
from rummy.webhooks.outbox import STARTABLE, AttemptResult, Delivery, Outbox
from rummy_worker.webhooks.sender import Sender, SendResult

MAX_THREADS = 400
_FILES_PER_THREAD = 2
_OTHER_FILES = 128  # mostly connections to Redis
# Enough for about 250 messages a second, at 250 ms each.
_PER_HEALTHY_ENDPOINT = 64
_THREAD_NAME = "webhook-delivery"


def start_thread(task: Callable[[], None]) -> None:
    """Runs the task in a new thread. A `ThreadPoolExecutor` would keep a stopping process waiting for receivers."""
    threading.Thread(target=task, name=_THREAD_NAME, daemon=True).start()


def delivery_threads() -> list[threading.Thread]:
    return [thread for thread in threading.enumerate() if thread.name == _THREAD_NAME]


def endpoint_limit(*, just_succeeded: bool = False) -> int:
    """Returns how many threads one endpoint may have now: fewer as more are in use, so that slow ones starve none."""
    share_in_use = len(delivery_threads()) / _max_threads()
    if just_succeeded and share_in_use < 3 / 4:
        return _PER_HEALTHY_ENDPOINT
    if share_in_use < 1 / 2:
        return STARTABLE
    return 1 if share_in_use < 1 else 0


def _max_threads() -> int:
    open_files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if open_files == resource.RLIM_INFINITY:
        return MAX_THREADS
    return min(MAX_THREADS, max((open_files - _OTHER_FILES) // _FILES_PER_THREAD, STARTABLE))


logger = logging.getLogger(__name__)

RETRY_SECONDS = (5, 30, 300, 1800, 2 * 3600, 5 * 3600, 8 * 3600, 10 * 3600)
_MAX_RETRY_AFTER_SECONDS = 3600
_JITTER = 0.1
_NOT_OURS = "The stored message was altered, or was made under a secret that this worker lacks."


class DeliveryTask:
    """Attempts one delivery, then any more of that endpoint's that are due, which saves a job for each.

    Each success may start more tasks, so an endpoint gets more threads only while it answers and has a backlog.
    An attempt that is cut short, or cannot be recorded, is made again when its lease ends.
    """

    def __init__(self, referee: Referee, sender: Sender, endpoint: Endpoint, first: Delivery) -> None:
        self._referee, self._sender, self._endpoint, self._first = referee, sender, endpoint, first
        self._endpoints = Endpoints(referee.store, referee.keyring, endpoint.app)
        self._outbox = Outbox(referee.store, referee.keyring, endpoint.app, endpoint.id)

    def run(self) -> None:
        fields = {"webhook": self._endpoint.id}
        delivery: Delivery | None = self._first
        try:
            while delivery:
                began = self._referee.clock()
                _observe_lag(delivery, began)
                result = self._send(delivery, began)
                self._record(delivery, began, result)
                delivery = self._take_next(just_succeeded=result.error is None)
        except StoreUnavailable as error:
            logger.warning("A delivery must wait for the store", extra={"fields": {**fields, "cause": str(error)}})
        except Exception:
            logger.exception("An attempt could not be made", extra={"fields": fields})

    def _take_next(self, *, just_succeeded: bool) -> Delivery | None:
        endpoint, limit = self._endpoints.get(self._endpoint.id), endpoint_limit(just_succeeded=just_succeeded)
        if endpoint is None or endpoint.disabled_at or not limit:
            return None
        taken = self._outbox.take(self._referee.clock(), STARTABLE if just_succeeded else 1, limit)
        for delivery in taken[1:]:
            start_thread(DeliveryTask(self._referee, self._sender, endpoint, delivery).run)
        return taken[0] if taken else None

    def _send(self, delivery: Delivery, now: int) -> SendResult:
        id, body, timestamp = delivery.id, delivery.body, now // 1000
        if body is None:
            return SendResult(None, _NOT_OURS)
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

    def _record(self, delivery: Delivery, began: int, result: SendResult) -> None:
        now, (status, error, retry_after) = self._referee.clock(), result
        attempt = AttemptResult(at=write_time(began), ms=now - began, response_status=status, error=error)
        if error is None:
            self._outbox.record(delivery, attempt, "delivered", now)
            return
        metrics.count("webhook_failures")
        fields = {"webhook": self._endpoint.id, "delivery": delivery.id, "cause": error}
        logger.warning("A delivery failed", extra={"fields": fields})
        if status == HTTPStatus.GONE:
            self._endpoints.replace(self._endpoint._replace(disabled_at=write_time(now)))
        if status == HTTPStatus.GONE or delivery.attempt_count >= len(RETRY_SECONDS):
            self._outbox.record(delivery, attempt, "failed", now)
            return
        seconds = max(RETRY_SECONDS[delivery.attempt_count], min(retry_after, _MAX_RETRY_AFTER_SECONDS))
        retry_at = now + int(1000 * seconds * random.uniform(1, 1 + _JITTER))
        self._outbox.record(delivery, attempt, "pending", now, retry_at)


def _observe_lag(delivery: Delivery, now: int) -> None:
    """Measures how long a first attempt waited. The wait before a retry is intended, and is not measured."""
    if not delivery.attempts and delivery.body and (at := orjson.loads(delivery.body).get("timestamp")):
        metrics.observe("webhook_lag_seconds", max(now - read_time(at), 0) / 1000)
