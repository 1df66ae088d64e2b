"""The part of a ledger's entry that its tree covers."""

from typing import Literal, TypeAlias, TypedDict, get_args

from rummy.proofs.chain import canonical
from rummy.proofs.merkle import leaf_hash

# What the first line of a downloaded ledger says that it is.
LEDGER_KIND, LEDGER_FORMAT = "rummy-ledger", 1

EntryType: TypeAlias = Literal["created", "ended", "amended"]
ENTRY_TYPES: tuple[EntryType, ...] = get_args(EntryType)


class Leaf(TypedDict):
    """The part of a ledger's entry that its tree covers. `seq`, `hash` and `at` are those of an event."""

    type: EntryType
    game: str
    seq: int
    hash: str
    at: str


def hash_entry(entry: Leaf) -> bytes:
    """Returns the hash of the entry's leaf, leaving out any other field."""
    covered = {"type": entry["type"], "game": entry["game"], "seq": entry["seq"], "hash": entry["hash"]}
    return leaf_hash(canonical({**covered, "at": entry["at"]}))
