"""Checks what was read from a log against the hash chain and the signed head. Redis itself is not trusted."""

from dataclasses import replace

from rummy.pacing import paced
from rummy.proofs.chain import hash_of
from rummy.proofs.keyring import Keyring
from rummy.rules.table.events import Event
from rummy.rules.table.evolve import evolve
from rummy.store.entries import head_is_ours, unpack_events, unpack_head
from rummy.store.game import CHECKPOINT_EVERY, Game
from rummy.store.log import LogPage


def caught_up(known: Game, page: LogPage, keyring: Keyring) -> Game | None:
    """The game with the page's events, or None unless they lead from `known` to a head that we stored."""
    if page.fault:
        return None
    if page.stored_head == known.stored_head and page.length == known.state.version and not page.entries:
        return known if known.archived == page.archived else replace(known, archived=page.archived)
    head = unpack_head(known.id, page.stored_head)
    if head is None or head["seq"] != page.length or not head_is_ours(known.id, page.stored_head, keyring):
        return None
    events = unpack_events(page.entries, known.state.version + 1)
    last_hash = known.head["hash"] if known.head else None
    if len(events) < len(page.entries) or not leads_to(known.id, last_hash, events, head["hash"]):
        return None
    state, snapshots = known.state.copy(), []
    for event in paced(events):
        evolve(state, event)
        if event["seq"] % CHECKPOINT_EVERY == 0:
            snapshots.append(state.copy())
    checkpoints = known.checkpoints.extended(events, snapshots)
    return Game(known.id, state, head, page.stored_head, events, None, checkpoints, page.archived)


def leads_to(game: str, prev: str | None, events: list[Event], last_hash: str) -> bool:
    """Whether the events form a chain from the hash `prev` to `last_hash`."""
    try:
        for event in paced(events):
            if (prev := hash_of(game, event, prev)) != event["hash"]:
                return False
    except TypeError:
        return False
    return prev == last_hash
