"""Refills a lead's cited events after a game has been taken out. Only the latest are stored, so older ones move up."""

from heapq import nlargest
from typing import TypeAlias

from rummy.game_lists import every_match
from rummy.ledger.stored import Ledger
from rummy.listing.rows import player_ids_in
from rummy.listing.search import Search
from rummy.proofs.ledger import RESULT_TYPES
from rummy.referee import Referee
from rummy.reports.leads import Favour, Pair
from rummy.reports.signs import can_show_signs, find_chances
from rummy.rules.table.times import read_time
from rummy.stats import leads
from rummy.stats.counter import LedgerCounter
from rummy.stats.leads import CitedEvent, PairRecord
from rummy.store.games import read_game
from rummy.store.redis.scripts import Write

_Events: TypeAlias = dict[Favour, set[CitedEvent]]


def refill_cited_events(referee: Referee, counter: LedgerCounter) -> bool:
    """Refills the events of one pair. Returns False if none needs it, or if the counter must first catch up."""
    store, generation = referee.store, counter.generation
    if not (pairs := leads.pairs_in(store.call("SRANDMEMBER", leads.to_refill_key(generation), 1))):
        return False
    pair, began_at = pairs[0], counter.position()
    found = _latest_events(referee, generation.app, pair, leads.read_record(store, generation, pair))

    def writes() -> list[Write]:
        games = list({event.game for events in found.values() for event in events})
        last_entries = Ledger(store, referee.keyring, generation.app, games).last_entries(games)
        if any(entry["position"] > began_at for entry in last_entries.values()):
            return []
        counted = {game for game, entry in last_entries.items() if entry["type"] in RESULT_TYPES}
        record = leads.read_record(store, generation, pair)
        for favour, events in found.items():
            record.events[favour] |= {event for event in events if event.game in counted}
        return [*leads.record_writes(generation, pair, record), leads.refilled_write(generation, pair)]

    return counter.write_between_pages(writes)


def _latest_events(referee: Referee, app: str, pair: Pair, record: PairRecord) -> _Events:
    """Finds the latest events of each favour that has too few. It reads only the logs that could hold one."""
    log, keyring, wanted = referee.log, referee.keyring, leads.short_of_events(pair, record)
    found: _Events = {favour: set() for favour in wanted}
    for row in every_match(log, keyring, app, Search(pair[0], ["finished"])) if wanted else ():
        ended_at = read_time(row["ended_at"] or row["created_at"])
        could_add = (len(found[each]) < count or min(found[each]).at <= ended_at for each, count in wanted.items())
        if pair[1] not in player_ids_in(row) or not any(could_add):
            continue
        game = read_game(log, keyring, row["id"], app=app)
        if game and not game.damage and can_show_signs(game.state):
            for favour, event in leads.cited_in(game.id, find_chances(game.events)):
                if favour in wanted:
                    found[favour] = set(nlargest(wanted[favour], {*found[favour], event}))
    return found
