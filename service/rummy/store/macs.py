"""Records that are stored behind a MAC, so that someone who can write to Redis cannot forge one."""

from collections.abc import Callable

from rummy.proofs.keyring import MAC_BYTES, Keyring
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import Script

_SWAP = Script("swap_field")


def add_mac(keyring: Keyring, use: str, body: bytes, context: bytes = b"") -> bytes:
    """Returns the body with a MAC before it. The MAC also covers `context`, which is not stored."""
    return keyring.mac(use, context + body) + body


def checked_body(keyring: Keyring, use: str, stored: bytes | None, context: bytes = b"") -> bytes | None:
    """Returns the body, or None unless `add_mac` made the record for this use and context."""
    if stored and keyring.verify_mac(use, context + stored[MAC_BYTES:], stored[:MAC_BYTES]):
        return stored[MAC_BYTES:]
    return None


def reseal_records(
    store: Store, keyring: Keyring, key: str, use: str, context_of: Callable[[bytes], bytes] = lambda _: b""
) -> list[str]:
    """Gives each record in a hash a MAC under the current secret. Returns the fields of those that fail their check."""

    def resealed(field: bytes, stored: bytes) -> bytes | None:
        body = checked_body(keyring, use, stored, context := context_of(field))
        return None if body is None else add_mac(keyring, use, body, context)

    return rewrite_records(store, key, resealed)


def rewrite_records(store: Store, key: str, rewritten: Callable[[bytes, bytes], bytes | None]) -> list[str]:
    """Rewrites each record in a hash, and returns the fields of those for which `rewritten` gives None.

    A record that another process changes meanwhile is left as that process wrote it, so no revocation is undone.
    """
    failed, swaps = set(), []
    for page in store.pages("HSCAN", key):
        for field, stored in page.items():
            if (new := rewritten(field, stored)) is None:
                failed.add(field.decode(errors="replace"))
            elif new != stored:
                swaps.append(_SWAP([key], [field, stored, new]))
        store.batch(swaps)
        swaps.clear()
    return sorted(failed)
