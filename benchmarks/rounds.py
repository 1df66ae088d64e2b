"""Timing rounds, interleaving them, and the rows that a measure reports."""

import math
import operator
import time
from collections.abc import Callable, Mapping, Sequence
from statistics import median
from typing import Any, NamedTuple

from benchmarks.machine import LOAD_CORE, SERVER_CORE, core_ticks, processor_seconds

Figures = dict[str, float]

_COMPARISONS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}


class Row(NamedTuple):
    measure: str
    figure: str
    target: str = ""
    met: bool | None = None


class Result(NamedTuple):
    rows: list[Row]
    details: dict[str, Any]


def judged(measure: str, value: float, comparison: str, limit: float, unit: str = "x", note: str = "") -> Row:
    figure = f"{value:,.2f} {unit}" + (f" ({note})" if note else "")
    return Row(measure, figure, f"{comparison} {limit:g} {unit}", _COMPARISONS[comparison](value, limit))


def at_two_sizes(task: str, run: Callable[[int], Figures], quick: bool) -> Result:
    """Runs a task on a store and on one ten times its size, and compares its time for a game and its memory."""
    small = 500 if quick else 10_000
    few, many = run(small), run(10 * small)
    rows = [
        Row(f"{task} {each['games']:,} games", f"{each['seconds']:.0f} s elapsed, {each['peak_mb']:.0f} MB")
        for each in (few, many)
    ]
    sizes, note = f"{10 * small:,} games to {small:,}", f"{many['ms_a_game']:.2f} against {few['ms_a_game']:.2f} ms"
    rows.append(judged(f"Time for each game, {sizes}", many["ms_a_game"] / few["ms_a_game"], "at most", 1.2, note=note))
    rows.append(judged(f"Peak memory, {sizes}", many["peak_mb"] / few["peak_mb"], "at most", 1.2))
    return Result(rows, {"few": few, "many": many})


def expect(holds: object, otherwise: object) -> None:
    if not holds:
        raise RuntimeError(f"The measure is void: {otherwise}")


def percentile(values: Sequence[float], share: float) -> float:
    """By nearest rank."""
    return sorted(values)[math.ceil(len(values) * share) - 1]


class Meter:
    """Starts when it is made. It follows both cores, and the processor time of the processes named."""

    def __init__(self, **pids: int) -> None:
        self._pids = pids
        self._ticks = {"server": core_ticks(SERVER_CORE), "load": core_ticks(LOAD_CORE)}
        self._spent = {name: processor_seconds(pid) for name, pid in pids.items()}
        self._began = time.perf_counter()

    def figures(self, waits: Sequence[float], each: int = 1) -> Figures:
        """`waits` holds the seconds that each request took, and a request does `each` things."""
        elapsed, count = time.perf_counter() - self._began, len(waits) * each
        spent = {name: processor_seconds(pid) - self._spent[name] for name, pid in self._pids.items()}
        figures = {f"{name}_us": seconds / count * 1e6 for name, seconds in spent.items()}
        figures["cost_us"] = figures["server_us"] + figures.get("redis_us", 0)
        for name, core in (("server", SERVER_CORE), ("load", LOAD_CORE)):
            busy, total = (now - before for now, before in zip(core_ticks(core), self._ticks[name], strict=True))
            figures[f"{name}_core"] = busy / max(total, 1)
        latencies = {"p50_ms": percentile(waits, 0.5) * 1000, "p99_ms": percentile(waits, 0.99) * 1000}
        return {"per_second": count / elapsed, **latencies, **figures}


def interleave(contenders: Mapping[str, Callable[[], Figures]], rounds: int, warm_up: int = 1) -> dict[str, Any]:
    """Each contender's medians, with its `rounds`. The order turns by one each round, and warm-ups are not kept."""
    names = list(contenders)
    kept: dict[str, list[Figures]] = {name: [] for name in names}
    for number in range(warm_up + rounds):
        first = number % len(names)
        for name in names[first:] + names[:first]:
            kept[name].append(contenders[name]())
    return {name: medians(figures[warm_up:]) for name, figures in kept.items()}


def medians(rounds: Sequence[Figures]) -> dict[str, Any]:
    columns = {name: [figures[name] for figures in rounds] for name in rounds[0]}
    middle = {name: round(median(values), 3) for name, values in columns.items()}
    return {**middle, "rounds": {name: [round(value, 2) for value in values] for name, values in columns.items()}}


def throughput_row(measure: str, seen: Mapping[str, Any]) -> Row:
    rates = seen["rounds"]["per_second"]
    spent = ", ".join(
        f"{name} {seen[f'{name}_us']:.0f}" for name in ("server", "redis", "load") if f"{name}_us" in seen
    )
    return Row(
        measure,
        f"{seen['per_second']:,.0f}/s ({min(rates):,.0f} to {max(rates):,.0f}), p99 {seen['p99_ms']:.1f} ms; "
        f"µs each: {spent}; cores {seen['server_core']:.0%} and {seen['load_core']:.0%} busy",
    )


def cost_row(measure: str, later: Figures, earlier: Figures, limit: float) -> Row:
    elapsed = earlier["per_second"] / later["per_second"]
    note = f"{later['cost_us']:.0f} against {earlier['cost_us']:.0f} µs; {elapsed:.2f} x in elapsed time"
    return judged(measure, later["cost_us"] / earlier["cost_us"], "at most", limit, note=note)
