"""Purges ended games, by entering that in their app's ledger. The workers then remove them: see `removal.py`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from rummy.game_lists import every_match
from rummy.ledger.enter_game import enter_game
from rummy.ledger.purges import enter_purges
from rummy.ledger.results import results_key
from rummy.ledger.stored import Ledger
from rummy.listing.search import LIVE, Search
from rummy.pacing import give_way
from rummy.referee import Referee
from rummy.rules.table.refusal import Refusal
from rummy.store import keyspace
from rummy.store.entries import unpack_head
from rummy.store.games import read_game

_BATCH = 100  # games to one append, which other writers of the ledger must not keep beating


def purge_games(referee: Referee, app: str, ids: Iterable[str]) -> Iterator[str]:
    """Yields each game that it purges. It passes over any that is live, is another app's, or was purged before."""
    store, replicas = referee.store, referee.settings.min_replicas
    for batch in _in_batches(ids):
        ended = _entered_as_ended(referee, app, batch)
        purged = enter_purges(store, referee.keyring, app, ended, referee.clock(), replicas)
        store.batch([("DEL", results_key(id)) for id in ended])
        # The notice makes open streams and sockets read the game again.
        store.batch([("PUBLISH", keyspace.APPENDED_CHANNEL, id) for id in purged])
        yield from purged
        give_way()


def count_unpurged(referee: Referee, app: str, ids: Iterable[str]) -> int:
    ledgers = ((batch, Ledger(referee.store, referee.keyring, app, batch)) for batch in _in_batches(ids))
    return sum(len(batch) - len(ledger.purges_of(batch)) for batch, ledger in ledgers)


def purge_player(referee: Referee, app: str, player: str) -> int:
    """Purges every game in which the player ever held a seat, and returns how many. Refuses if one is live."""
    log, keyring = referee.log, referee.keyring
    referee.catch_up.run_where_due()
    if live := next(every_match(log, keyring, app, Search(player, LIVE)), None):
        raise Refusal("game_live", f"This player is in game {live['id']}, which has not ended. Wait, or abort it.")
    # Any status, since a damaged log may not read as far as its ending.
    theirs = Search(player, with_contradicted=True)
    purged = sum(1 for _ in purge_games(referee, app, (game["id"] for game in every_match(log, keyring, app, theirs))))
    for left in every_match(log, keyring, app, theirs):
        if (game := read_game(log, keyring, left["id"], app=app)) and game.damage:
            detail = f"Game {game.id} is damaged, and the ledger does not show its end. Restore it, and repeat this."
            raise Refusal("log_damaged", detail, first_bad_seq=game.damage.first_bad_seq)
    return purged


def _in_batches(ids: Iterable[str]) -> Iterator[list[str]]:
    remaining = filter(keyspace.is_game_id, ids)
    while batch := list(islice(remaining, _BATCH)):
        yield batch


def _entered_as_ended(referee: Referee, app: str, ids: Sequence[str]) -> list[str]:
    """Gives the ledger the entries that it lacks for these games, and leaves out those that are not the app's to purge.

    A damaged game is kept, so that it can be purged if the ledger has its ending.
    """
    log, keyring, kept = referee.log, referee.keyring, []
    last_entries = Ledger(log.store, keyring, app, ids).last_entries(ids)
    for id, stored_head in zip(ids, log.stored_heads(ids), strict=True):
        last, head = last_entries.get(id), unpack_head(id, stored_head)
        # A game has all its entries before it leaves Redis, so most logs need not be read.
        is_entered = last and last["type"] != "created" and (head is None or head["hash"] == last["hash"])
        if not is_entered and (game := read_game(log, keyring, id, app=app)) and not game.damage:
            if game.state.app != app or not game.state.ended:
                continue
            if replicas := referee.settings.min_replicas:
                log.await_replicas(id, game.events[-1], replicas)
            enter_game(log, keyring, game, replicas)
        kept.append(id)
    return kept
