"""What someone who can write to Redis, but lacks the secret, can do to a stored game."""

from rummy.store import keyspace
from rummy.store.entries import pack_event, unpack_events
from tests.support.forging import rehash


class StoredLog:
    def __init__(self, store, id):
        self.store, self.id = store, id
        self.key, self.head_key = keyspace.of_game(id, "log"), keyspace.of_game(id, "head")

    @property
    def entries(self):
        return [fields[1] for _, fields in self.store.call("XRANGE", self.key, "-", "+")]

    @property
    def head(self):
        return self.store.call("GET", self.head_key)

    def write(self, entries):
        self.store.call("DEL", self.key)
        for seq, entry in enumerate(entries, 1):
            self.store.call("XADD", self.key, f"{seq}-0", "e", entry)

    def write_head(self, stored):
        self.store.call("SET", self.head_key, stored)

    def edit(self, seq, part="data", *, rehashed=False, **values):
        events = unpack_events(self.entries, 1)
        events[seq - 1][part].update(values)
        if rehashed:
            rehash({"game": self.id, "events": events})
        self.write(map(pack_event, events))
