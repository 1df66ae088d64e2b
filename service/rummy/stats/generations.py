"""The keys of an app's tallies and leads. A rebuild fills a new generation of them, and then makes it the current one.

All of an app's generations share its Cluster slot, so one script can change any of their keys together.
"""

import re
import secrets
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple, TypeVar

from rummy.store import keyspace
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import Script, Write, with_writes

_T = TypeVar("_T")

KEPT = "kept"  # the name of the generation that an earlier release's counts become

_IF_UNCHANGED = Script("if_unmoved")
_KEY = re.compile(r"rummy:\{app:([\w.-]+)\}:stats:(\w+):")


class Generation(NamedTuple):
    app: str
    name: str

    @classmethod
    def new(cls, app: str) -> "Generation":
        return cls(app, secrets.token_hex(4))

    def key(self, name: str) -> str:
        return keyspace.of_app(self.app, f"stats:{self.name}:{name}")


def current_key(app: str) -> str:
    """Returns the key that names the generation which is read, and which workers add to."""
    return keyspace.of_app(app, "stats")


def next_key(app: str) -> str:
    """Returns the key that names the generation which a rebuild is filling."""
    return keyspace.of_app(app, "stats-next")


def current_generation(store: Store, app: str) -> Generation:
    """Returns the generation in use. Its name is empty if the app has counted nothing yet."""
    [name] = store.call("MGET", current_key(app))
    return Generation(app, (name or b"").decode(errors="replace"))


def read_current(store: Store, app: str, read: Callable[[Generation], _T]) -> _T:
    """Calls `read` on the current generation, and again if a rebuild replaced it meanwhile and may have emptied it."""
    generation = current_generation(store, app)
    while True:
        found, was_read, generation = read(generation), generation, current_generation(store, app)
        if generation == was_read:
            return found


def write_if(store: Store, key: str, seen: bytes, writes: Iterable[Write]) -> bool:
    """Makes the writes in one step if `key` still holds `seen`, which is empty for a missing key."""
    return bool(store.call(*_IF_UNCHANGED(*with_writes([key], [seen], writes))))


def generation_of(key: str) -> Generation | None:
    match = _KEY.match(key)
    return Generation(match[1], match[2]) if match else None


def remove_old_generations(store: Store) -> None:
    """Deletes, a few keys at a time, every generation that is neither in use nor being filled."""
    keys = store.scan(keyspace.of_app("*", "stats:*"))
    while batch := list(islice(keys, 500)):
        owners = {key: generation for key in batch if (generation := generation_of(key))}
        # A generation is named before it has a key, so the names must be read after the keys were found.
        apps = {generation.app for generation in owners.values()}
        names = {app: store.call("MGET", current_key(app), next_key(app)) for app in apps}
        store.batch([("UNLINK", key) for key, (app, name) in owners.items() if name.encode() not in names[app]])
