"""Large stores of archived games, made without playing each one.

The rules play 200 short games of Points, each between two of 200 players. Every stored game is one of those under an id
of its own, so it has its own hashes, signature, rows and ledger entries, and passes `rummy audit`. It goes straight to
the archive and the ledger, which is where a worker would have left it.
"""

from benchmarks.rounds import expect
from rummy.archive.copies import copy_of
from rummy.ledger.stored import Ledger
from rummy.proofs.chain import link
from rummy.proofs.ledger import outcomes
from rummy.referee import Referee
from rummy.rules.decider import decision_on
from rummy.rules.table.commands import CreateGame, Move, ScoreRound
from rummy.rules.table.events import Event
from rummy.rules.table.state import State
from rummy.store import keyspace
from rummy.store.entries import pack_event, pack_head
from rummy.store.game import Game

PLAYERS = 200
_LOT = 500


def fill_archive(referee: Referee, games: int, app: str = "default") -> None:
    """Adds games that ended a moment ago. They are not tallied: `direct.count_all` does that."""
    keyring, played = referee.keyring, [_played(app, number, referee.clock()) for number in range(PLAYERS)]
    for place, shard in enumerate(keyspace.SHARDS):
        database, numbers = referee.log.archive.start_using(shard), range(place, games, len(keyspace.SHARDS))
        for start in range(0, len(numbers), _LOT):
            copies, leaves = [], []
            for number in numbers[start : start + _LOT]:
                id, (state, events) = keyspace.new_game_id(shard), played[number % PLAYERS]
                link(id, events, None, state.seed)
                head = keyring.sign_head(id, state.version, events[-1]["hash"])
                game = Game(id, state, head, pack_head(head, keyring), events)
                copies.append(copy_of(game, list(map(pack_event, events)), []).with_macs(keyring))
                leaves += [leaf for leaf, _ in outcomes(id, events, state)]
            database.write(copies, {})
            ledger = Ledger(referee.store, keyring, app, [copy.id for copy in copies])
            expect(ledger.append(leaves), "another process wrote to the ledger")
        referee.catch_up.run(shard)


def _played(app: str, number: int, now: int) -> tuple[State, list[Event]]:
    players = [{"id": f"player-{(number + seat) % PLAYERS}"} for seat in (0, 1)]
    created = decision_on(State(), CreateGame(app, "points", players, f"{number:064x}"), now)
    dropped = decision_on(created.state, Move(created.state.turn.seat, "drop"), now)
    scored = decision_on(dropped.state, ScoreRound(), now)
    return scored.state, [*created.events, *dropped.events, *scored.events]
