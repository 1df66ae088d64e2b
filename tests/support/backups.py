"""Stores with games in them, and the commands that back them up, run in the test's own process."""

from itertools import count, groupby

import orjson

from rummy.archive.archive_game import archive_games
from rummy.ledger.enter_game import LEDGER, enter_game
from rummy.ledger.stored import apps_with_ledger
from rummy.migrations import LAYOUT, LAYOUT_KEY
from rummy.on_append import projection_writes
from rummy.rules.decider import replay
from rummy.stats.counter import RETRY_MS, LedgerCounter
from rummy.store import keyspace
from rummy.store.due import ARCHIVE, DueSet, games_in
from rummy.store.entries import pack_head
from rummy.store.game import Game, empty_game
from rummy.store.games import read_game
from rummy.store.log import Append, AppendResult
from rummy.stored_secrets import SECRETS_KEY
from tests.support.commands import invoke
from tests.support.local_game import open_referee
from tests.support.service import SECRET

_retry_times = count(2**45, RETRY_MS)  # at each of these, every skipped game is due another try


def read_records(path):
    return [orjson.loads(line) for line in path.read_bytes().splitlines()]


def write_records(path, records):
    path.write_bytes(b"".join(orjson.dumps(record) + b"\n" for record in records))
    return path


class Site:
    """One Redis, and perhaps an archive, with no API and no worker."""

    def __init__(self, url, archive_url="", secret=SECRET):
        self.url, self.referee = url, open_referee(url, archive_url=archive_url, secret=secret)
        self.store, self.keyring, self.log = self.referee.store, self.referee.keyring, self.referee.log
        self.env = {"RUMMY_REDIS_URL": url, "RUMMY_ARCHIVE_URL": archive_url, "RUMMY_ARCHIVE_AFTER": "0"}

    def run(self, *args, secret=None, retired=""):
        secret = secret or self.referee.settings.secret
        return invoke(*args, env=self.env | {"RUMMY_SECRET": secret, "RUMMY_RETIRED_SECRETS": retired})

    def archive(self, *ids, keep_ms=0):
        """Copies these games, or else every ended one, and drops those that are old enough. Gives each outcome."""
        ids = ids or [id for each in DueSet.in_every_shard(ARCHIVE) for id in games_in(self.store, each, "+inf", -1)]
        outcomes, now = {}, self.referee.clock() if keep_ms else 2**53
        for _, in_shard in groupby(sorted(ids), key=lambda id: id[0]):
            outcomes |= archive_games(self.log, self.keyring, list(in_shard), now, keep_ms, replicas=0)
        return outcomes

    def export(self, path):
        result = self.run("export", path, "--overwrite")
        assert result.exit_code == 0, result.output
        return path

    def put(self, table, through=None):
        """Stores a game from memory, or more of it."""
        events, before = table.events[:through], self.game(table.id) or empty_game(table.id)
        head = self.keyring.sign_head(table.id, len(events), events[-1]["hash"])
        after = Game(table.id, replay(events), head, pack_head(head, self.keyring), events[before.state.version :])
        append = Append(before, after, projection_writes(before, after, table.now))
        assert self.referee.log.append(append) is AppendResult.APPENDED
        self.store.call("SET", LAYOUT_KEY, LAYOUT)

    def count(self):
        """Enters every sound game that is due in its ledger, and counts every ledger to its end, as workers would."""
        for due_set in DueSet.in_every_shard(LEDGER):
            for id in self.store.call("ZRANGE", due_set.key, 0, -1):
                if (game := self.game(id.decode())) and not game.damage:
                    enter_game(self.log, self.keyring, game, replicas=0)
                    self.store.call("ZREM", due_set.key, id)
        for app in apps_with_ledger(self.store):
            counter = LedgerCounter.of_app(self.log, self.keyring, app)
            while counter.count_page(now=0):
                pass
            counter.retry_skipped(now=next(_retry_times))

    def game(self, id):
        return read_game(self.referee.log, self.keyring, id)

    def lose_event(self, id, seq):
        assert self.store.call("XDEL", keyspace.of_game(id, "log"), f"{seq}-0") == 1

    def contents(self, pattern="*"):
        """Every key that matches, in a form that can be compared, but for the one that any command may write."""
        return {key: self._read(key) for key in self.store.scan(pattern) if key != SECRETS_KEY}

    def _read(self, key):
        match self.store.call("TYPE", key):
            case b"stream":
                return self.store.call("XRANGE", key, "-", "+")
            case b"zset":
                return self.store.call("ZRANGE", key, 0, -1, "WITHSCORES")
            case b"hash":
                fields = self.store.call("HGETALL", key)
                return dict(zip(fields[::2], fields[1::2], strict=True))
            case b"set":
                return set(self.store.call("SMEMBERS", key))
            case b"list":
                return self.store.call("LRANGE", key, 0, -1)
        return self.store.call("GET", key)
