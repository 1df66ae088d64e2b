"""Measures the bots: who wins, whether dropping pays, whether rounds end, and what a move costs.

Run `python -m benchmarks.bots` from the checkout. Every figure but the times follows from the seeds. The bots were
tuned on other seeds than these.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from math import sqrt
from statistics import fmean, quantiles, stdev
from time import thread_time_ns
from typing import Any

from rummy.bots import choose_move
from rummy.rules.table.commands import Move
from rummy.rules.table.events import Json
from tests.support.table import Table

NO_WILDS = {"wild_joker": False, "jokers_per_deck": 0, "max_set_size": 3}
HARDEST_TO_END = [
    ("points", 2, NO_WILDS),
    ("points", 6, NO_WILDS),
    ("points", 6, {**NO_WILDS, "decks": 4}),
    ("three_thirteen", 6, {"limit_wilds": True, "jokers_per_deck": 0}),
]

_times: dict[str, list[int]] = defaultdict(list)


def _timed(level: str) -> Callable[[Json], Move]:
    def choose(view: Json) -> Move:
        start = thread_time_ns()
        move = choose_move(level, view)
        _times[level].append(thread_time_ns() - start)
        return move

    return choose


def _never_drops(view: Json) -> Move:
    return choose_move("hard", {**view, "legal_moves": [kind for kind in view["legal_moves"] if kind != "drop"]})


PLAYERS = {"easy": _timed("easy"), "hard": _timed("hard"), "never_drops": _never_drops}


def play(variant: str, players: Sequence[str], seed: str, **options: Any) -> Table:
    table = Table(variant, len(players), seed=seed, **options)
    while not table.state.ended:
        seat = table.state.turn.seat
        table.do(PLAYERS[players[seat]](table.view(seat))) if table.state.status == "playing" else table.score()
    return table


def against_easy(variant: str, seats: int, seeds: int, **options: Any) -> Json:
    """Each seed is played once for each seat, with the hard bot in that seat and easy ones in the rest."""
    wins, hard, easy = [], [], []
    for seed in range(seeds):
        won = 0.0
        for seat in range(seats):
            players = ["hard" if each == seat else "easy" for each in range(seats)]
            state = play(variant, players, f"bots {seed}", **options).state
            won += (seat in state.winners) / len(state.winners)
            hard.append(state.totals[seat])
            easy.append((sum(state.totals) - state.totals[seat]) / (seats - 1))
        wins.append(100 * won / seats)
    totals = {"hard_total": round(fmean(hard), 1), "easy_total": round(fmean(easy), 1)}
    return {"games": seeds * seats, "hard_wins_percent": estimate(wins), **totals}


def dropping(seats: int, deals: int) -> Json:
    """Each deal in which the hard bot drops is played again without the drop. Its rivals never drop."""
    saved = []
    for seed in range(deals):
        seat = seed % seats
        players = ["hard" if each == seat else "never_drops" for each in range(seats)]
        state = play("points", players, f"drops {seed}").state
        if state.players[seat].outcome == "dropped":
            played_on = play("points", ["never_drops"] * seats, f"drops {seed}").state
            saved.append(state.totals[seat] - played_on.totals[seat])
    return {"deals": deals, "drops": len(saved), "points_saved_by_a_drop": estimate(saved)}


def endings(rounds: int) -> Json:
    """How rounds end under the options that make going out hardest, at tables of one level."""
    ways: Counter[str] = Counter()
    for variant, seats, options in HARDEST_TO_END:
        for level in ("easy", "never_drops"):
            played = 0
            while played < rounds:
                table = play(variant, [level] * seats, f"endings {played}", **options)
                ways.update(event["data"]["round_over"] for event in table.events if "round_over" in event["data"])
                played += len(table.state.scored)
    return dict(ways)


def estimate(samples: Sequence[float]) -> Json:
    """The mean, and half the width of its 95% interval."""
    return {"mean": round(fmean(samples), 1), "margin": round(1.96 * stdev(samples) / sqrt(len(samples)), 1)}


def milliseconds(times: list[int]) -> Json:
    figures = {"mean": fmean(times), "p99": quantiles(times, n=100)[-1], "most": max(times)}
    return {"moves": len(times), **{name: round(figure / 1e6, 2) for name, figure in figures.items()}}


def measure() -> Json:
    return {
        "two_player_deals": against_easy("deals", 2, 500, deals=1),
        "three_thirteen": against_easy("three_thirteen", 3, 60),
        "dropping": {f"{seats}_players": dropping(seats, deals) for seats, deals in ((2, 600), (6, 240))},
        "endings": endings(22),
        "ms_a_move": {level: milliseconds(times) for level, times in _times.items()},
    }


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
