"""The solver against the gin rummy melding of RLCard and OpenSpiel, and the time to find the best discard.

Every round deals fresh hands. Times are this thread's processor time, so other work is not charged to a hand.
"""

import gc
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean, median
from time import thread_time_ns
from typing import Any

from benchmarks.rounds import Result, Row, expect, judged
from rummy.rules.cards import best_arrangement, best_discard, least_points
from rummy.rules.cards.notation import DECK, RANKS, SUITS, Card
from tests.support.hands import GAMES, SHAPES, any_house_points, deal_hand, three_thirteen, with_any_wild_rank

# How to turn a hand into a contender's own form, which is not timed, and how it finds the least points from that.
Contender = tuple[Callable[[list[Card]], Any], Callable[[Any], int]]

# With one deck and no wilds, Three Thirteen melds and counts as gin rummy does.
GIN = three_thirteen()


def measure(quick: bool) -> Result:
    rounds, gin_hands, discards = (3, 200, 2000) if quick else (7, 1000, 100_000)
    rng = random.Random(1)
    contenders = {
        "best_arrangement": (list, lambda hand: best_arrangement(hand, GIN).points),
        "least_points": (list, lambda hand: least_points(hand, GIN)),
        "rlcard": _rlcard(),
        "open_spiel": _open_spiel(),
    }
    deals = {"random": lambda: rng.sample(DECK, 10), "overlapping": lambda: _overlapping(rng)}
    races = {shape: _race(contenders, deal, rounds, gin_hands) for shape, deal in deals.items()}
    rows = []
    for shape, race in races.items():
        expect(not any(race["hands_scored_differently"].values()), "the solvers disagree about a hand")
        ours, rlcard, open_spiel = (race["median_us"][name] for name in ("best_arrangement", "rlcard", "open_spiel"))
        note = f"{ours} µs; RLCard {rlcard} µs; OpenSpiel {open_spiel} µs"
        rows.append(judged(f"Time to arrange 10 {shape} cards, to RLCard's", ours / rlcard, "at most", 1, note=note))
    best = _discards(rng, discards)
    figure = f"mean {best['mean_ms']} ms; slowest of {discards:,} {best['worst_ms']} ms"
    rows.append(Row("The best discard from 14 cards", figure))
    slowdowns = _card_points(rng, 2 if quick else 20, 140)
    note = f"the worst of {len(slowdowns)} sets of points; median {median(slowdowns):.2f}"
    rows.append(judged("Time with `card_points`, to the time without", max(slowdowns), "at most", 2, note=note))
    return Result(rows, {"ten_cards": races, "best_discard": best, "card_points": slowdowns})


def _card_points(rng: random.Random, random_sets: int, hands_per_game: int) -> list[float]:
    """For each set of points, the time for best discards from 14 cards, to that for the same hands without it."""
    houses = [
        (("J", 11), ("Q", 12), ("K", 13), ("JK", 50)),
        (("wild", 0), ("JK", 250)),
        tuple((name, 0) for name in (*RANKS, "wild")),
        # The search starts from the highest rank, so it prunes least when the lowest are the dearest.
        tuple((rank, 250 >> place) for place, rank in enumerate(RANKS[1:] + "A")),
        *(any_house_points(rng) for _ in range(random_sets)),
    ]
    games = [rules for name, rules in GAMES.items() if name.startswith("three_thirteen")]
    slowdowns = []
    for house in houses:
        spent = {(): 0, house: 0}
        for game, number in product(games, range(hands_per_game)):
            usual = with_any_wild_rank(rng, game)
            hand = deal_hand(rng, SHAPES[number % len(SHAPES)], 14, usual)
            for points in rng.sample([(), house], 2):
                rules = replace(usual, house_points=points)
                least_points(hand[:1], rules)  # Tables are made once for a round's rules, and are not timed.
                started = thread_time_ns()
                best_discard(hand, rules)
                spent[points] += thread_time_ns() - started
        slowdowns.append(round(spent[house] / spent[()], 2))
    return slowdowns


def _overlapping(rng: random.Random) -> list[Card]:
    """Ten cards from three to five neighbouring ranks, so that sets and runs compete for them."""
    width = rng.randint(3, 5)
    start = rng.randint(0, len(RANKS) - width)
    return rng.sample([rank + suit for rank in RANKS[start : start + width] for suit in SUITS], 10)


def _race(contenders: dict[str, Contender], deal: Callable[[], list[Card]], rounds: int, count: int) -> dict[str, Any]:
    """Each contender's median, over the rounds, of microseconds a hand; and on how many hands its points differ."""
    names = list(contenders)
    times: dict[str, list[float]] = {name: [] for name in names}
    differing = dict.fromkeys(names[1:], 0)
    for number in range(rounds):
        hands = [deal() for _ in range(count)]
        points = {}
        for name in names[number % len(names) :] + names[: number % len(names)]:
            convert, solve = contenders[name]
            converted = [convert(hand) for hand in hands]
            started = thread_time_ns()
            points[name] = [solve(hand) for hand in converted]
            times[name].append((thread_time_ns() - started) / count / 1000)
        for name in differing:
            differing[name] += sum(ours != theirs for ours, theirs in zip(points[names[0]], points[name], strict=True))
    return {"median_us": {name: round(median(times[name]), 1) for name in names}, "hands_scored_differently": differing}


def _discards(rng: random.Random, count: int) -> dict[str, Any]:
    """Times each 14-card hand once, taking the games and shapes of hand in turn."""
    kinds = list(product(GAMES, SHAPES))
    timed = []
    # As the service does. A full collection would otherwise charge one hand for a walk over the peers' modules.
    gc.collect()
    gc.freeze()
    for number in range(count):
        game, shape = kinds[number % len(kinds)]
        rules = with_any_wild_rank(rng, GAMES[game])
        hand = deal_hand(rng, shape, 14, rules)
        started = thread_time_ns()
        best_discard(hand, rules)
        timed.append(((thread_time_ns() - started) / 1e6, game, shape, rules.wild_rank, " ".join(hand)))
    worst = max(timed, key=lambda row: row[0])
    return {
        **_summary([row[0] for row in timed]),
        "worst_hand": dict(zip(("game", "shape", "wild_rank", "cards"), worst[1:], strict=True)),
        "by_game": {game: _summary([row[0] for row in timed if row[1] == game]) for game in GAMES},
        "by_shape": {shape: _summary([row[0] for row in timed if row[2] == shape]) for shape in SHAPES},
    }


def _summary(times: Sequence[float]) -> dict[str, float]:
    ordered = sorted(times)
    return {
        "hands": len(times),
        "mean_ms": round(fmean(times), 3),
        "median_ms": round(median(times), 3),
        "p99_ms": round(ordered[len(times) * 99 // 100], 3),
        "worst_ms": round(ordered[-1], 3),
    }


def _rlcard() -> Contender:
    from rlcard.games.gin_rummy.utils import melding, utils

    def solve(hand: list[Any]) -> int:
        clusters = melding.get_best_meld_clusters(hand)
        return utils.get_deadwood_count(hand, clusters[0] if clusters else [])

    return lambda hand: [utils.card_from_text(card) for card in hand], solve


def _open_spiel() -> Contender:
    import pyspiel

    utils = pyspiel.gin_rummy.GinRummyUtils(len(RANKS), len(SUITS), 10)
    return lambda hand: [utils.card_int(card[0] + card[1].lower()) for card in hand], utils.min_deadwood
