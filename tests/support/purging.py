"""Purges with no worker, and the search that a privacy reviewer would make afterwards."""

import json
import zlib
from contextlib import suppress

from sqlalchemy import MetaData

from rummy.ledger.stored import apps_with_ledger
from rummy.purging.purge_games import purge_games
from rummy.purging.removal import take_step
from rummy.store import keyspace


def purge(site, *ids, app="default"):
    return list(purge_games(site.referee, app, ids))


def remove_purged(site):
    for app in apps_with_ledger(site.store):
        while take_step(site.referee, app):
            pass


def run_workers(site):
    site.count()
    remove_purged(site)


def forms_of(text):
    """The text, and each digest of it that a key's name can hold."""
    return [text, keyspace.digest(text), keyspace.digest(json.dumps([text], separators=(",", ":")))]


def traces(site, *texts):
    """Names each Redis key and archive table that holds any of the texts, plain, digested or compressed."""
    places = {key: [key, value] for key, value in site.contents().items()}
    if database := site.log.archive.in_use():
        tables = MetaData()
        database.engine.run(tables.reflect, writes=False)
        places |= {name: [*map(tuple, database.rows(table.select()))] for name, table in tables.tables.items()}
    wanted = [form.encode() for text in texts for form in forms_of(text)]
    return sorted(name for name, held in places.items() if any(w in each for each in _bytes_in(held) for w in wanted))


def _bytes_in(value):
    if isinstance(value, dict | list | tuple | set):
        for each in value.items() if isinstance(value, dict) else value:
            yield from _bytes_in(each)
    elif isinstance(value, bytes):
        yield value
        with suppress(zlib.error):  # the archive's logs, and rq's jobs
            yield zlib.decompress(value)
    else:
        yield str(value).encode()
