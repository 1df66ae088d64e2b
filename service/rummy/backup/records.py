"""Format 1 of a backup: one JSON record a line, between a header and an end.

Each record carries a MAC, in its field `stamp`. A game's signed head would not do: any viewer can have a head signed
for any seq, and so could pass off the start of a game as the whole of it. The end holds a digest of all the MACs.
"""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import chain

from rummy.proofs.chain import canonical
from rummy.proofs.keyring import Keyring
from rummy.rules.table.events import Json
from rummy.rules.table.times import write_time
from rummy.verify.bundles import require_format
from rummy.verify.documents import Unreadable

FORMAT = 1
HEADER, END = "rummy-backup", "end"
API_KEY, WEBHOOK, GAME, DAMAGED_GAME = "api_key", "webhook", "game", "damaged_game"
RETIRED_KEY = "retired_key"

_USE = "backup"
_MAC = "stamp"


def framed(records: Iterable[Json], keyring: Keyring, now: int, games: int) -> Iterator[Json]:
    """Adds the header, the MACs and the end. `games` is the count at the start, for a progress bar."""
    header = {"kind": HEADER, "format": FORMAT, "created_at": write_time(now), "key_id": keyring.key_id, "games": games}
    macs = sha256()
    for record in chain([header], records):
        record = with_mac(record, keyring)
        macs.update(record[_MAC].encode())
        yield record
    yield with_mac({"kind": END, "digest": macs.hexdigest()}, keyring)


def unframed(header: Json, remaining: Iterator[Json], keyring: Keyring) -> Iterator[Json]:
    """Yields the records between a checked header and the end. The caller asks `is_ours` of each."""
    macs = sha256(header[_MAC].encode())
    for record in remaining:
        if record.get("kind") == END:
            if not is_ours(record, keyring) or record["digest"] != macs.hexdigest():
                raise Unreadable("Records were added to this backup, or taken from it, after it was made.")
            if next(remaining, None) is not None:
                raise Unreadable("More follows the end of this backup. Import one backup at a time.")
            return
        macs.update(str(record.get(_MAC)).encode(errors="replace"))
        yield record
    raise Unreadable("This backup is cut off: it stops before its end record.")


def with_mac(record: Json, keyring: Keyring) -> Json:
    return {**record, _MAC: keyring.mac(_USE, canonical(record)).hex()}


def is_ours(record: Json, keyring: Keyring) -> bool:
    try:
        content = canonical({name: value for name, value in record.items() if name != _MAC})
        return keyring.verify_mac(_USE, content, bytes.fromhex(record[_MAC]))
    except (KeyError, TypeError, ValueError):
        return False


def check_header(header: Json, keyring: Keyring) -> None:
    if header.get("kind") != HEADER:
        raise Unreadable("This is not a backup: it does not start as the output of `rummy export` does.")
    require_format(header, FORMAT)
    if str(header.get("key_id")) not in keyring.public_keys:
        raise Unreadable(
            f"This backup was made under another secret: it names key {header.get('key_id')}, and this service has "
            f"{', '.join(keyring.public_keys)}. Give the old service's secret as RUMMY_SECRET, or among "
            "RUMMY_RETIRED_SECRETS. `rummy serve` keeps it in the file `secret` of its data directory."
        )
    if not is_ours(header, keyring):
        raise Unreadable("This backup's header was changed after it was made.")
