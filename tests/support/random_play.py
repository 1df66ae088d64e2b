"""Seeded games in which anything may happen: odd options, bad play, misses, outages, leavers and rulings."""

import random
from contextlib import suppress

from rummy.bots import choose_move
from rummy.rules.games import VARIANTS
from rummy.rules.table.refusal import Refusal
from tests.support.hands import any_house_points
from tests.support.table import Table, commitment_to

_HOUSE_RULES = ("limit_wilds", "ace_high", "wild_rank_always_wild", "wild_joker", "take_discarded_wilds", "tie_break")
_HOUSE_RULES += ("oklahoma",)
_EXTRAS = {"time_bank_seconds": (0, 5, 60), "rejoins": (0, 1, 2), "split": (False, True)}


def random_table(variant, seed, seats=None, **chosen):
    dice = random.Random(f"{variant} {seed}")
    options = {
        "first_dealer": None,
        "turn_seconds": 30,
        "wait_for_ready": dice.random() < 0.3,
        "decks": dice.choice([2, 2, 3]),
        "jokers_per_deck": dice.randint(0, 2),
    }
    known = {option.name for option in VARIANTS[variant].options}
    options = {name: value for name, value in options.items() if name in known}
    options |= {name: dice.random() < 0.5 for name in _HOUSE_RULES if name in known}
    options |= {name: dice.random() < 0.25 for name in ("sealed_entropy", "pause_when_idle")}
    options |= {name: dice.randint(1, 4) for name in ("rounds", "deals") if name in known}
    if "card_points" in known and dice.random() < 0.5:
        options["card_points"] = dict(any_house_points(dice))
    seats = seats or dice.choice(VARIANTS[variant].seats)
    options |= {each.name: dice.choice(each.allowed) for each in VARIANTS[variant].options if each.name == "on_misses"}
    options |= {name: dice.choice(values) for name, values in _EXTRAS.items() if name in known}
    return Table(variant, seats, seed=seed, **options | chosen), dice


def random_steps(table, dice, upsets=0.025):
    """Plays to the end, and yields after each command. `upsets` is the share that are leaves, outages and rulings."""
    while not table.state.ended:
        table.now += dice.randint(0, 2000 if dice.random() < 0.95 else 40_000)
        with suppress(Refusal):
            _upset(table, dice) if dice.random() < upsets else _step(table, dice)
            yield


def _upset(table, dice):
    seat, other = dice.choices(range(len(table.state.players)), k=2)
    match dice.choice(["leave", "remove", "adjust", "adjust", "pause", "extend", "substitute", "outage"]):
        case "leave":
            table.move("leave", seat=seat)
        case "remove":
            table.rule("remove", seat=seat)
        case "adjust":
            payer = other if VARIANTS[table.state.variant].losers_pay_winner else None
            table.rule("adjust", seat=seat, amount=dice.randint(-30, 30), from_seat=payer)
        case "pause":
            table.rule("pause")
        case "extend":
            table.rule("extend", seconds=dice.randint(1, 60))
        case "substitute":
            player = {"id": dice.choice("pq") + str(seat), "bot": dice.choice([None, "easy"])}
            table.rule("substitute", seat=seat, player=player)
        case "outage":
            table.outage(dice.randint(1, 100))


def _step(table, dice):
    state, roll = table.state, dice.random()
    player = dice.choice(state.players)
    entropy = f"dice {player.seat}"
    if state.status == "scoring":
        table.score()
    elif state.paused:
        table.rule("resume") if roll < 0.3 else table.move("ready", seat=player.seat)
    elif state.options.get("split") and dice.random() < 0.03:
        table.move("offer_split", seat=player.seat)
    elif state.in_break:
        table.miss() if roll < 0.1 else table.move("pass" if roll < 0.3 else "rejoin", seat=player.seat)
    elif player.has_to_reveal:
        table.move("reveal", seat=player.seat, entropy=entropy)
    elif state.status == "waiting":
        sent = {"commitment": commitment_to(entropy)} if state.options["sealed_entropy"] else {"entropy": entropy}
        table.move("ready", seat=player.seat, **sent)
    elif roll < 0.06 and not state.players[state.turn.seat].bot:
        table.miss()
    elif roll < 0.08:
        table.move(state.rules.moves[state.phase][-1], state.drawn)  # a declaration, a knock, a drop or a pass
    elif roll < 0.3:
        hand = state.players[state.turn.seat].hand
        table.move("discard", dice.choice(hand)) if state.drawn else table.move("draw_discard")
    else:
        table.do(choose_move("easy", table.view(state.turn.seat)))
