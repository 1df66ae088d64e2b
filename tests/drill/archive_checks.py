"""What must hold of the archive once the workers have had time to move every game."""

from rummy.archive.archive import returns_key
from rummy.archive.inventory import games_in_redis
from rummy.store import keyspace
from tests.support.archived import sql

_ROWS = "SELECT id, events, (SELECT count(*) FROM seats WHERE game = id) FROM games JOIN logs ON logs.game = id"


def check_archive(crowd, stack):
    """For each check that fails, the games that fail it."""
    rows = {id: (events, seats) for id, events, seats in sql(stack.archive_url, _ROWS)}
    expected = {table.id: (table.version, len(table.players)) for table in crowd.tables}
    found = {
        "every_game_has_left_redis": sorted(set(games_in_redis(stack.referee.log))),
        "the_archive_has_each_game_as_it_last_stood": [
            id for id in expected | rows if rows.get(id) != expected.get(id)
        ],
    }
    return {name: games for name, games in found.items() if games} | crowd.agent.broken


def returns(store):
    """How many times a game came back from the archive."""
    return sum(int(count or 0) for count in store.batch([("GET", returns_key(shard)) for shard in keyspace.SHARDS]))
