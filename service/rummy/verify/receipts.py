"""The heads that someone kept, and what can be said of those that do not fit the file."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple, cast

from rummy.proofs.signatures import Head
from rummy.rules.table.events import Json
from rummy.verify.bundles import HEAD_FIELDS, what_is
from rummy.verify.documents import Unreadable, read_documents
from rummy.verify.fields import require_fields
from rummy.verify.integrity import head_fault


class Receipt(NamedTuple):
    head: Head
    status: object = None  # the game's, if the head was saved in a view. It is not signed.

    def fault(self, public_keys: Mapping[str, bytes]) -> str | None:
        game, seq = self.head["game"], self.head["seq"]
        if fault := head_fault(self.head, game, public_keys):
            return f"The receipt for event {seq} of game {game} {fault}, so it proves nothing against the game."
        return None

    def why_absent(self) -> str:
        """The likely reason that a period's file lacks the game."""
        if self.status in ("finished", "aborted"):
            return "The game had ended, so either it ended outside the period or it was removed."
        if self.status in ("waiting", "playing", "scoring"):
            return "The game had not ended when the receipt was issued, and a period holds only ended games."
        return "Either the game had not ended, or it ended outside the period, or it was removed."


def read_receipts(path: str | os.PathLike[str]) -> list[Receipt]:
    """Every head in the file, whether bare or inside a saved reply."""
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
        # With one field gone it is still plainly a head, and the message can name that field.
        elif isinstance(value, dict) and len(HEAD_FIELDS.keys() - value.keys()) <= 1:
            yield Receipt(cast(Head, require_fields(value, "The receipt", HEAD_FIELDS)), status)
        elif isinstance(value, dict):
            pending += ((item, value.get("status")) for item in value.values())
