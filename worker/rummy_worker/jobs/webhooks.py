"""The two webhook jobs: one turns a game's new events into deliveries, and the other starts those that are due."""

import functools
import logging

from rummy import metrics
from rummy.ledger.purges import remove_again
from rummy.referee import Referee
from rummy.store import due
from rummy.webhooks.endpoints import Endpoints
from rummy.webhooks.messages import messages_for, move_cursor, needs_whole_log, payloads_of, read_cursor
from rummy.webhooks.outbox import Outbox
from rummy_worker.jobs.due_game import DamagedLog, load_sound_game
from rummy_worker.webhooks.delivery import DeliveryTask, endpoint_limit, start_thread
from rummy_worker.webhooks.sender import Sender

logger = logging.getLogger(__name__)

_DISABLED_RETRY_MS = 30_000
_POOL_FULL_RETRY_MS = 500

# Loading the trust store is slow.
_sender = functools.cache(Sender)


def fill_outboxes(referee: Referee, id: str) -> None:
    store, keyring = referee.store, referee.keyring
    game = load_sound_game(referee, id)
    cursor = read_cursor(store, id)
    game, events = referee.games.events_after(game, cursor)
    if needs_whole_log(events):
        game = referee.games.load_whole(id)
        events = game.events[cursor:]
    if game.damage:
        raise DamagedLog
    if events and (replicas := referee.settings.min_replicas):
        # A message cannot be taken back, so it must not announce an event that a failover could still lose.
        referee.log.await_replicas(id, events[-1], replicas)
    payloads = list(payloads_of(game, events))
    for endpoint in Endpoints(store, keyring, game.state.app).list():
        if not endpoint.disabled_at:
            outbox = Outbox(store, keyring, endpoint.app, endpoint.id)
            for _ in range(outbox.add(list(messages_for(endpoint, payloads)), referee.clock())):
                metrics.count("webhook_failures")
                logger.warning("A webhook has too many deliveries pending", extra={"fields": {"webhook": endpoint.id}})
    # Last, so that a crash repeats the events. An outbox skips what it already holds.
    move_cursor(store, id, game.state.version)
    if game.state.ended:  # It may have been purged since it was read, and its other messages deleted.
        remove_again(store, game.state.app, [*referee.log.ledger.purged(game.state.app, [id])])
    due.end_lease(referee.log, due.WEBHOOKS, game, referee.clock())


def start_deliveries(referee: Referee, name: str) -> None:
    """Starts the due deliveries of one endpoint. It waits for no receiver, so a slow one holds up no other."""
    app, _, id = name.partition(" ")
    endpoints, outbox = Endpoints(referee.store, referee.keyring, app), Outbox(referee.store, referee.keyring, app, id)
    endpoint = endpoints.get(id)
    if endpoint is None and not endpoints.is_stored(id):
        outbox.clear()
    elif endpoint is None or endpoint.disabled_at:
        # It may be enabled again, or this worker may have the wrong secret.
        outbox.set_due(referee.clock() + _DISABLED_RETRY_MS)
    elif limit := endpoint_limit():
        sender = _sender(referee.settings.webhook_allowed_networks)
        for delivery in outbox.take(referee.clock(), limit, limit):
            start_thread(DeliveryTask(referee, sender, endpoint, delivery).run)
    else:
        outbox.set_due(referee.clock() + _POOL_FULL_RETRY_MS)
