"""Runs the faults against the crowd."""

from random import Random

from tests.drill.archive_checks import check_archive
from tests.drill.bookkeeper import Bookkeeper
from tests.drill.checks import check_games, check_tallies
from tests.drill.crowd import Crowd
from tests.drill.faults import Faults, kinds_for
from tests.drill.ledger_checks import check_ledger
from tests.drill.sockets import SocketApp
from tests.drill.support_agent import SupportAgent


class FullCrowd(Crowd):
    """Also has an app that plays over sockets, a support agent and a bookkeeper."""

    def __init__(self, ports, seed, **options):
        super().__init__(ports, seed, **options)
        self.socket_app = SocketApp(self, f"{seed}-sockets", 4)
        self.agent, self.bookkeeper = SupportAgent(self, f"{seed}-agent"), Bookkeeper(self, f"{seed}-bookkeeper")
        self.apps.append(self.socket_app)
        self.others += [self.agent, self.bookkeeper]


def schedule(random, kinds, count):
    """Every kind comes once, in any order, before any comes again."""
    return [kind for _ in range(0, count, len(kinds)) for kind in random.sample(kinds, len(kinds))][:count]


def run_faults(stack, crowd, seed, count, moves, announce=lambda crowd, step: None):
    """Spreads the faults evenly over at least that many moves. Returns what was timed."""
    random = Random(seed)
    faults = Faults(stack, crowd, random)
    for number, kind in enumerate(schedule(random, kinds_for(stack), count), 1):
        crowd.await_moves(max(20, moves * number // count - crowd.moves))
        announce(crowd, f"fault {number}: {kind}")
        getattr(faults, kind)()
        assert not stack.deaths(), f"A process ended by itself during {kind}:\n{stack.deaths()[0]}"
        stack.revive()
    return faults.seconds


def let_games_end(stack, crowd):
    crowd.finish()
    crowd.agent.join()
    stack.give_time_to_archive()  # a game leaves Redis only after it is in the ledger
    crowd.bookkeeper.complete = True
    crowd.bookkeeper.join()
    assert not crowd.failures, crowd.failures[0]


def check_everything(stack, crowd):
    """Returns as `check_games` does."""
    broken, events = check_games(crowd, stack.referee.store)
    broken |= check_archive(crowd, stack)
    if "every_game_is_kept" not in broken:
        broken |= check_ledger(crowd)
    return broken | check_tallies(crowd, stack.referee.store, stack.apis[0]), events
