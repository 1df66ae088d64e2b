"""The checks that need no rules: is this the log that was signed?"""

import re
from collections.abc import Mapping, Sequence
from typing import TypeGuard

from rummy.pacing import paced
from rummy.proofs.chain import canonical, hash_of, seal_of
from rummy.proofs.signatures import Head, head_message, is_signed
from rummy.rules.table.events import Event
from rummy.text import counted
from rummy.verify.bundles import Bundle, is_head
from rummy.verify.fields import is_seq
from rummy.verify.report import Check

_FIELDS = {"at": str, "type": str, "actor": str, "data": dict, "secret": dict | None, "seal": str | None, "hash": str}


def is_well_formed(event: object) -> TypeGuard[Event]:
    """Where a file's JSON becomes an `Event`. Only the rules can check what is inside its `data` and `secret`."""
    if not isinstance(event, dict):
        return False
    try:
        # The lists leave room for the replies that an event is nested in.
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
    """How the log differs from one that had this hash at this seq, and the first event known to differ."""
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
