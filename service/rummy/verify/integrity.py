"""The checks that need no rules: whether this is the log that was signed, and the one that receipts vouch for."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeGuard, cast

from rummy.pacing import paced
from rummy.proofs.chain import Head, canonical, hash_of, head_message, is_signed, seal_of
from rummy.rules.table.events import Event, Json
from rummy.text import counted
from rummy.verify.bundles import HEAD_FIELDS, Bundle, is_head, what_is
from rummy.verify.documents import Unreadable, is_seq, read_documents, require_fields
from rummy.verify.report import Check

_FIELDS = {"at": str, "type": str, "actor": str, "data": dict, "secret": dict | None, "seal": str | None, "hash": str}


def is_well_formed(event: object) -> TypeGuard[Event]:
    """Says whether a file's JSON has an event's fields. Only the rules can check its `data` and `secret`."""
    if not isinstance(event, dict):
        return False
    try:
        # Nested here as a reply nests it, so that an event too deep to be written is refused now.
        canonical([[[event]]])
        return is_seq(event["seq"]) and all(isinstance(event[name], kind) for name, kind in _FIELDS.items())
    except (TypeError, KeyError):
        return False


def check_chain(game: str, events: Sequence[object]) -> Check:
    prev = None
    for seq, event in enumerate(paced(events), 1):
        if not is_well_formed(event):
            return Check("chain", "failed", f"Event {seq} does not have the fields of an event.", seq)
        if event["seq"] != seq:
            return Check("chain", "failed", f"Event {seq} is missing: event {event['seq']} stands in its place.", seq)
        if len(event) > len(_FIELDS) + 1:
            return Check("chain", "failed", f"Event {seq} has an added field, which its hash does not cover.", seq)
        if (prev := hash_of(game, event, prev)) != event["hash"]:
            return Check("chain", "failed", f"Event {seq} does not match its hash.{_hint(event)}", seq)
    if not events:
        return Check("chain", "failed", "Event 1 is missing: the log is empty.", 1)
    return Check("chain", "passed", f"The hashes of {counted(len(events), 'event')} form one chain.")


def _hint(event: Event) -> str:
    if re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", event["at"]):
        return ""
    return " Its time is not written as the service writes it: a tool that rewrites dates may have saved the file."


def check_seals(events: Sequence[Event]) -> Check:
    opened = [event for event in events if event["secret"] is not None]
    for event in paced(opened):
        if seal_of(event["secret"]) != event["seal"]:
            return Check(
                "seals", "failed", f"Event {event['seq']} has a secret that is not the sealed one.", event["seq"]
            )
    sealed = sum(event["seal"] is not None for event in events)
    if len(opened) < sealed:
        return Check(
            "seals", "skipped", f"Of {counted(sealed, 'secret')}, {len(opened):,} could be opened and checked."
        )
    return Check("seals", "passed", "Every secret matches its seal.")


def check_head(bundle: Bundle, public_keys: Mapping[str, bytes]) -> Check:
    head, events = bundle["head"], bundle["events"]
    if not is_head(head):
        return Check("signature", "failed", "The signed head is missing or cannot be read.", max(len(events), 1))
    if fault := head_fault(head, bundle["game"], public_keys):
        return Check("signature", "failed", f"The head {fault}.", max(len(events), 1))
    if found := find_mismatch(events, head["seq"], head["hash"], "the signed head"):
        return Check("signature", "failed", *found)
    if (extra := head["seq"] + 1) <= len(events):
        return Check("signature", "failed", f"Event {extra} comes after the signed head.", extra)
    return Check("signature", "passed", f"Key {head['key_id']} signed the log up to event {head['seq']}.")


def check_receipts(bundle: Bundle, receipts: Sequence[Head], public_keys: Mapping[str, bytes]) -> Check:
    for receipt in sorted(receipts, key=lambda receipt: receipt["seq"]):
        if fault := head_fault(receipt, bundle["game"], public_keys):
            return Check("receipts", "failed", f"The receipt for event {receipt['seq']} {fault}.")
        if found := find_mismatch(bundle["events"], receipt["seq"], receipt["hash"], "a receipt"):
            return Check("receipts", "failed", *found)
    return Check("receipts", "passed", f"The log agrees with {counted(len(receipts), 'receipt')}.")


def find_mismatch(events: Sequence[object], seq: int, hash: str, source: str) -> tuple[str, int] | None:
    """Says how the log differs from one that had this hash at this seq, and at which event."""
    if seq > len(events):
        return f"Event {len(events) + 1} is missing: {source} shows that the log reached event {seq}.", len(events) + 1
    if not isinstance(event := events[seq - 1], dict) or event.get("hash") != hash:
        return f"Event {seq} is not the one that {source} vouches for: it or an earlier event was rewritten.", seq
    return None


def signature_fault(message: bytes, key_id: str, signature: str, public_keys: Mapping[str, bytes]) -> str | None:
    if key_id not in public_keys:
        return f"names key {key_id}, which is not among the keys given"
    return None if is_signed(message, signature, public_keys[key_id]) else "has a false signature"


def head_fault(head: Head, game: str, public_keys: Mapping[str, bytes]) -> str | None:
    if head["game"] != game:
        return f"belongs to another game, {head['game']}"
    message = head_message(game, head["seq"], head["hash"])
    return signature_fault(message, head["key_id"], head["signature"], public_keys)


class Receipt(NamedTuple):
    head: Head
    status: object = None  # the game's, if the head was saved in a view. It is not signed.

    def fault(self, public_keys: Mapping[str, bytes]) -> str | None:
        game, seq = self.head["game"], self.head["seq"]
        if fault := head_fault(self.head, game, public_keys):
            return f"The receipt for event {seq} of game {game} {fault}, so it proves nothing against the game."
        return None

    def why_absent(self) -> str:
        """Gives the likely reason that a period's file lacks the game."""
        if self.status in ("finished", "aborted"):
            return "The game had ended, so either it ended outside the period or it was removed."
        if self.status in ("waiting", "playing", "scoring"):
            return "The game had not ended when the receipt was issued, and a period holds only ended games."
        return "Either the game had not ended, or it ended outside the period, or it was removed."


def read_receipts(path: str | os.PathLike[str]) -> list[Receipt]:
    """Returns every head in the file, whether bare or inside a saved reply."""
    receipts = []
    for document in read_documents(path):
        if not (found := list(_receipts_in(document))):
            raise Unreadable(f"This is {what_is(document)}, with no receipt in it. Save a reply that has a `head`.")
        receipts += found
    if not receipts:
        raise Unreadable("The file holds no receipt. Save a reply that has a `head`.")
    return receipts


def _receipts_in(document: Json) -> Iterator[Receipt]:
    pending: list[tuple[object, object]] = [(document, None)]
    while pending:
        value, status = pending.pop()
        if isinstance(value, list):
            pending += ((item, None) for item in value)
        # An object that lacks only one field of a head is taken for one, so that the error can name the field.
        elif isinstance(value, dict) and len(HEAD_FIELDS.keys() - value.keys()) <= 1:
            yield Receipt(cast(Head, require_fields(value, "The receipt", HEAD_FIELDS)), status)
        elif isinstance(value, dict):
            pending += ((item, value.get("status")) for item in value.values())
