"""Checks a log against its hash chain and signed head, and describes the damage if it fails. Redis is not trusted."""

from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from rummy.pacing import paced
from rummy.proofs.chain import Head, hash_of
from rummy.proofs.keyring import Keyring
from rummy.rules.decider import evolve
from rummy.rules.table.events import ENDINGS, Event
from rummy.rules.table.state import State
from rummy.store.entries import head_is_ours, unpack_events, unpack_head
from rummy.store.game import BOOKMARK_EVERY, Damage, Game
from rummy.store.log import LogPage
from rummy.verify.integrity import is_well_formed


def caught_up(known: Game, page: LogPage, keyring: Keyring) -> Game | None:
    """Returns the game with the page's events, or None unless they lead from `known` to a head that we stored."""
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
    if known.head and not events:  # the head was signed again, by `rummy reseal`
        return replace(known, head=head, stored_head=page.stored_head, archived=page.archived)
    state, snapshots = known.state.copy(), []
    for event in paced(events):
        evolve(state, event)
        if event["seq"] % BOOKMARK_EVERY == 0:
            snapshots.append(state.copy())
    bookmarks = known.bookmarks.extended(events, snapshots)
    return Game(known.id, state, head, page.stored_head, events, None, bookmarks, page.archived)


def leads_to(game: str, prev: str | None, events: list[Event], last_hash: str) -> bool:
    """Whether the events form a chain from the hash `prev` to `last_hash`."""
    try:
        for event in paced(events):
            if (prev := hash_of(game, event, prev)) != event["hash"]:
                return False
    except TypeError:
        return False
    return prev == last_hash


# A replay makes a placeholder for each card that an event counts, and a forged count could fill the memory.
_COUNTS, _POSSIBLE = ("count", "stock_count"), range(1000)


def damaged_game(id: str, stored_head: bytes, entries: list[bytes], keyring: Keyring) -> Game:
    events = list(takewhile(is_well_formed, paced(unpack_events(entries, 1))))
    head = unpack_head(id, stored_head)
    signed = head if head_is_ours(id, stored_head, keyring) else None
    hashes = [None, *(event["hash"] for event in events)]
    broken = [event["seq"] for event in paced(events) if hash_of(id, event, hashes[event["seq"] - 1]) != event["hash"]]

    if broken:
        seq, reason = broken[0], f"Event {broken[0]} does not match its hash."
    elif len(events) < len(entries) or (signed and len(events) < signed["seq"]):
        seq, reason = len(events) + 1, f"Event {len(events) + 1} is missing or cannot be read."
    else:
        seq, reason = _fault_in_head(events, head, signed, keyring)

    ending_is_signed = False
    if signed and signed["seq"] <= len(events) and hashes[signed["seq"]] == signed["hash"]:
        # The signature vouches for every event back to the last break in the chain.
        vouched = events[max((bad for bad in broken if bad <= signed["seq"]), default=0) : signed["seq"]]
        ending_is_signed = any(event["type"] in ENDINGS for event in vouched)
    return Game(id, _fold_until_error(events), head, stored_head, events, Damage(seq, reason, ending_is_signed))


def _fault_in_head(events: list[Event], head: Head | None, signed: Head | None, keyring: Keyring) -> tuple[int, str]:
    last = max(len(events), 1)
    if head is None:
        return last, "The signed head is missing or cannot be read."
    if head["key_id"] not in keyring.public_keys:
        return last, f"The head names key {head['key_id']}, from neither RUMMY_SECRET nor RUMMY_RETIRED_SECRETS."
    if signed is None:
        return last, "The stored head was not written by this service."
    if events[signed["seq"] - 1]["hash"] == signed["hash"]:
        return signed["seq"] + 1, f"Event {signed['seq'] + 1} comes after the signed head."
    return signed["seq"], f"The log up to event {signed['seq']} is not the one that was signed."


def _fold_until_error(events: list[Event]) -> State:
    state = State()
    with suppress(LookupError, TypeError, ValueError, AttributeError):
        for event in paced(events):
            if any(event["data"].get(name, 0) not in _POSSIBLE for name in _COUNTS):
                break
            folded = state.copy()
            evolve(folded, event)
            state = folded
    return state
