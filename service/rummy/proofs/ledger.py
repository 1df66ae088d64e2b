"""What a ledger's tree covers, which entries a game calls for, and the checkpoint, a C2SP signed note of its root."""

import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import sha256
from typing import Literal, NamedTuple, TypeAlias, TypedDict, get_args

from rummy.proofs.chain import canonical, from_base64url, is_signed, to_base64url
from rummy.proofs.keyring import Keyring
from rummy.proofs.merkle import leaf_hash
from rummy.rules.decider import evolve, replay
from rummy.rules.table.events import ENDINGS, Event
from rummy.rules.table.result import Result, result_of
from rummy.rules.table.state import State

# What the first line of a downloaded ledger says that it is.
LEDGER_KIND, LEDGER_FORMAT = "rummy-ledger", 1

EntryType: TypeAlias = Literal["created", "ended", "amended", "purged"]
ENTRY_TYPES: tuple[EntryType, ...] = get_args(EntryType)
RESULT_TYPES: tuple[EntryType, ...] = ("ended", "amended")  # the entries that have a result


class Leaf(TypedDict):
    """The part of a ledger's entry that its tree covers. `seq`, `hash` and `at` are those of an event.

    A `purged` entry repeats the `seq` and `hash` of the game's entry before it, and its `at` is the time of the purge.
    """

    type: EntryType
    game: str
    seq: int
    hash: str
    at: str


def hash_entry(entry: Leaf) -> bytes:
    """Returns the hash of the entry's leaf, leaving out any other field."""
    covered = {"type": entry["type"], "game": entry["game"], "seq": entry["seq"], "hash": entry["hash"]}
    return leaf_hash(canonical({**covered, "at": entry["at"]}))


def outcomes(
    game: str, events: Sequence[Event], final: State, each: Callable[[Sequence[Event]], Iterable[Event]] = iter
) -> Iterator[tuple[Leaf, Result | None]]:
    """Yields each leaf, in the game's order, with the result as it stood then. Any replay iterates with `each`."""
    yield _leaf("created", game, events[0]), None
    if not final.ended:
        return
    ending = next(event for event in reversed(events) if event["type"] in ENDINGS)
    later = events[ending["seq"] :]
    state = replay(each(events[: ending["seq"]])) if later else final
    yield _leaf("ended", game, ending), result_of(state)
    for event in later:
        evolve(state, event)
        if state.revision == event["seq"]:
            yield _leaf("amended", game, event), result_of(state)


def _leaf(type: EntryType, game: str, event: Event) -> Leaf:
    return {"type": type, "game": game, "seq": event["seq"], "hash": event["hash"], "at": event["at"]}


_KEY_ID_BYTES = 4
_SIGNED_BYTES = _KEY_ID_BYTES + 64
_ORIGIN = re.compile(r"rummy/([!-*,-~]+)")  # printable ASCII, but no space or plus sign
_SIZE = re.compile(r"0|[1-9][0-9]{0,18}")
# The last character before the padding has two spare bits, which must be 0.
_ROOT = re.compile(r"[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=")
# The em dash is not signed, and a Windows shell may turn it into as many as three other characters.
_SIGNATURE = re.compile(r"\S{1,3} ([^\s+]+) ((?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)")


class NotACheckpoint(ValueError):
    """Says what is wrong with the text."""


class Checkpoint(NamedTuple):
    app: str
    size: int
    root: bytes

    @property
    def origin(self) -> str:
        """Returns the note's first line, and the name of the key that signs it."""
        return f"rummy/{self.app}"

    @property
    def body(self) -> str:
        return f"{self.origin}\n{self.size}\n{b64encode(self.root).decode()}\n"


class Note(NamedTuple):
    """A checkpoint that has been read, and not yet checked."""

    checkpoint: Checkpoint
    signatures: list[bytes]  # those made in the checkpoint's own name, each a key id and then a signature

    def is_signed_by(self, public_keys: Iterable[bytes]) -> bool:
        origin, body = self.checkpoint.origin, self.checkpoint.body.encode()
        return any(
            signed[:_KEY_ID_BYTES] == _key_id(origin, key)
            and is_signed(body, to_base64url(signed[_KEY_ID_BYTES:]), key)
            for key in public_keys
            for signed in self.signatures
        )


def write_note(checkpoint: Checkpoint, keyring: Keyring) -> str:
    key_id = _key_id(checkpoint.origin, keyring.public_keys[keyring.key_id])
    signature = from_base64url(keyring.sign(checkpoint.body.encode()))
    return f"{checkpoint.body}\n— {checkpoint.origin} {b64encode(key_id + signature).decode()}\n"


def read_note(text: str) -> Note:
    """Parses a note, whatever saving it did to line ends and the dash. Signatures in other names are ignored."""
    lines = [line.rstrip() for line in text.strip().splitlines()]
    if not (origin := lines and _ORIGIN.fullmatch(lines[0])):
        raise NotACheckpoint("This is not a checkpoint: its first line is not rummy/APP.")
    if len(lines) < 5:
        raise NotACheckpoint("This checkpoint is cut off: it stops before its signature.")
    _, size, root, blank, *rest = lines
    if not _SIZE.fullmatch(size):
        raise NotACheckpoint("The checkpoint's second line is not a number of entries.")
    if not _ROOT.fullmatch(root):
        raise NotACheckpoint("The checkpoint's third line is not a SHA-256 hash in base64.")
    signatures = [match for line in rest if (match := _SIGNATURE.fullmatch(line))]
    if blank or len(signatures) < len(rest):
        raise NotACheckpoint("The checkpoint is cut off, or does not end in a blank line and — NAME SIGNATURE.")
    ours = [b64decode(match[2]) for match in signatures if match[1] == origin[0]]
    if any(len(signed) < _SIGNED_BYTES for signed in ours):
        raise NotACheckpoint("This checkpoint is cut off: its signature is too short.")
    return Note(Checkpoint(origin[1], int(size), b64decode(root)), ours)


def _key_id(name: str, public_key: bytes) -> bytes:
    return sha256(name.encode() + b"\n\x01" + public_key).digest()[:_KEY_ID_BYTES]
