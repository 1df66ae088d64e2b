"""The solver against RLCard and OpenSpiel, and against the cost of one move. See `solver` for its hands and timing.

The cost of one move is the server's own processor time for a single move at full load, without Redis's: the median of
rounds played before and after the solver runs, on the same core.
"""

from benchmarks import solver
from benchmarks.machine import SERVER_CORE, on_cores
from benchmarks.rig import service
from benchmarks.rounds import Result, expect, judged, medians
from benchmarks.tables import single_round


def measure(quick: bool) -> Result:
    sizes, seconds = ({"rounds": 3, "gin_hands": 200, "discards": 2000}, 0.2) if quick else ({}, 1)
    with service(workers=False) as rig:
        single_round(rig, seconds)
        moves = [single_round(rig, seconds) for _ in range(2)]
        with on_cores(SERVER_CORE):
            seen = solver.measure(**sizes)
        moves += [single_round(rig, seconds) for _ in range(2)]
    move = medians(moves)

    rows = []
    for shape, race in seen["ten_cards"].items():
        expect(not any(race["hands_scored_differently"].values()), "the solvers disagree about a hand")
        ours, rlcard, open_spiel = (race["median_us"][name] for name in ("best_arrangement", "rlcard", "open_spiel"))
        note = f"{ours} µs; RLCard {rlcard} µs; OpenSpiel {open_spiel} µs"
        rows.append(judged(f"Time to arrange 10 {shape} cards, to RLCard's", ours / rlcard, "at most", 1, note=note))
    discards, move_ms = seen["best_discard"], move["server_us"] / 1000
    for name, field, limit in (("mean", "mean_ms", 2), (f"worst of {discards['hands']:,}", "worst_ms", 50)):
        note = f"{discards[field]} ms against {move_ms:.3f} ms"
        rows.append(judged(f"Best discard, {name}, to a move", discards[field] / move_ms, "under", limit, note=note))
    return Result(rows, {**seen, "move": move})
