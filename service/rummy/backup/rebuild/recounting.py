"""Tallies and leads are sums, so they cannot be mended, only emptied and counted again."""

import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import suppress

import orjson

from rummy.stats import counting
from rummy.store import keyspace
from rummy.store.game import Game
from rummy.store.redis.connection import Store
from rummy.store.redis.scripts import Script, Write

_CLEAR_COUNTS = Script("clear_counts")
_COUNTS = ("tally:", "leads:")


class Recount:
    """Begin, count the games in Redis as usual, give it each archived game in order of id, and finish."""

    def __init__(self, store: Store, archived_apps: Iterable[str]) -> None:
        self._store, self._id = store, secrets.token_hex(8)
        self._apps = {*archived_apps, *_apps_with_counts(store), *_apps_with_notes(store)}

    def begin(self) -> None:
        for app in self._apps:
            prefixes = [keyspace.of_app(app, name) for name in _COUNTS]
            args = [self._id, keyspace.of_app(app, "*"), *prefixes]
            self._store.call(*_CLEAR_COUNTS([counting.counting_key(app)], args))

    def count_archived(self, game: Game) -> None:
        app = game.state.app
        if app not in self._apps:  # it is newer than the rebuild, and nothing of it was emptied
            return
        if not game.damage:
            counting.count_game(self._store, game, self._id)
        elif game.archived:
            # The mark says that it adds nothing, so that it is counted once it has been restored.
            self._write(app, game.id, counting.mark_writes(app, game.id, counting.Contribution()))

    def finish(self) -> None:
        for app in self._apps:
            self._write(app, "0" * 24, [Write("HDEL", [counting.counting_key(app)], ["recounted_to"])])

    def _write(self, app: str, game: str, writes: list[Write]) -> None:
        for record in counting.records(self._store, app, game, self._id):
            if record.write(self._store, writes):
                return


def _apps_with_counts(store: Store) -> Iterator[str]:
    for name in (*_COUNTS, "counting"):
        found = (re.search(r"\{app:([\w.-]+)\}", key) for key in store.scan(keyspace.of_app("*", f"{name}*")))
        yield from (match[1] for match in found if match)


def _apps_with_notes(store: Store) -> Iterator[str]:
    for key in store.scan(counting.ANY_NOTE):
        [note] = store.call("MGET", key)
        with suppress(ValueError, LookupError, TypeError):
            yield str(orjson.loads(note or b"")["app"])
