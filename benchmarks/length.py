"""The cost of move 900 of a game against move 20.

Cost is the processor time of the server and Redis for each single move; elapsed time is shown beside it. One set of 32
games is played up to move 880, and another is new. Then moves 881 to 920 and 1 to 40 are timed in interleaved rounds of
four moves a game. The whole is done several times, and figures are medians.
"""

from itertools import repeat

from benchmarks.rig import Rig, service
from benchmarks.rounds import Figures, Result, cost_row, medians
from benchmarks.tables import GAMES, Table, in_batches, new_tables, single_round, singly


def measure(quick: bool) -> Result:
    timed: dict[str, list[Figures]] = {"move_20": [], "move_900": []}
    with service() as rig:
        single_round(rig, 0.5)
        for _ in range(1 if quick else 3):
            old = new_tables(rig)
            rig.load.run([in_batches(rig, old, repeat(None, 880), [])])
            sets = [("move_20", new_tables(rig)), ("move_900", old)]
            for _ in range(10):
                sets.reverse()
                for name, tables in sets:
                    timed[name].append(_four_moves(rig, tables))
    seen = {name: medians(rounds) for name, rounds in timed.items()}
    return Result([cost_row("Move 900, to move 20", seen["move_900"], seen["move_20"], 1.15)], seen)


def _four_moves(rig: Rig, tables: list[Table]) -> Figures:
    waits: list[float] = []
    meter = rig.meter()
    rig.load.run([singly(tables, place, repeat(None, 4), waits) for place in range(GAMES)])
    return meter.figures(waits)
