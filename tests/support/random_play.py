"""Seeded games in which anything may happen: odd options, bad play, misses, leavers and rulings."""

import random
from contextlib import suppress

from rummy.bots import choose_move
from rummy.rules.refusal import Refusal
from rummy.rules.variants import VARIANTS
from tests.support.table import Table


def random_table(variant, seed):
    dice = random.Random(f"{variant} {seed}")
    options = {
        "first_dealer": None,
        "turn_seconds": 30,
        "wait_for_ready": dice.random() < 0.3,
        "decks": dice.choice([2, 2, 3]),
        "jokers_per_deck": dice.randint(0, 2),
    }
    known = {option.name for option in VARIANTS[variant].options}
    options |= {
        name: dice.random() < 0.5 for name in ("limit_wilds", "ace_high", "wild_joker", "tie_break") if name in known
    }
    options |= {name: dice.randint(1, 4) for name in ("rounds", "deals") if name in known}
    return Table(variant, dice.choice(VARIANTS[variant].seats), seed=seed, **options), dice


def random_steps(table, dice):
    """Plays to the end, and yields after each command."""
    while not table.state.ended:
        table.now += dice.randint(0, 2000)
        with suppress(Refusal):
            _step(table, dice)
            yield


def _step(table, dice):
    state, roll = table.state, dice.random()
    seat = dice.randrange(len(state.players))
    if roll < 0.004:
        table.move("leave", seat=seat)
    elif roll < 0.006:
        table.rule("remove", seat=seat)
    elif roll < 0.012:
        payer = dice.randrange(len(state.players)) if VARIANTS[state.variant].losers_pay_winner else None
        table.rule("adjust", seat=seat, amount=dice.randint(-30, 30), from_seat=payer)
    elif state.status == "waiting":
        table.move("ready", seat=seat, entropy=str(roll))
    elif state.status == "scoring":
        table.score()
    elif roll < 0.07:
        table.miss()
    elif roll < 0.09:
        table.move("declare", state.drawn) if state.drawn else table.move("drop")
    elif roll < 0.3:
        hand = state.players[state.turn.seat].hand
        table.move("discard", dice.choice(hand)) if state.drawn else table.move("draw_discard")
    else:
        table.do(choose_move("easy", table.view(state.turn.seat)))
