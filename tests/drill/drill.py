"""Runs the faults against the crowd."""

from random import Random

from tests.drill.faults import KINDS, Faults


def schedule(random, count):
    """Every kind comes once, in any order, before any comes again."""
    return [kind for _ in range(0, count, len(KINDS)) for kind in random.sample(KINDS, len(KINDS))][:count]


def run_faults(stack, crowd, seed, count, moves, announce=lambda number, kind: None):
    """Spreads the faults evenly over at least that many moves, and lets the games end. Returns what was timed."""
    random = Random(seed)
    faults = Faults(stack, crowd, random)
    for number, kind in enumerate(schedule(random, count), 1):
        crowd.await_moves(max(20, moves * number // count - crowd.moves))
        announce(number, kind)
        getattr(faults, kind)()
        assert not stack.deaths(), f"A process ended by itself during {kind}:\n{stack.deaths()[0]}"
    crowd.finish()
    return faults.seconds
