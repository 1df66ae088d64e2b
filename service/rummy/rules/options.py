"""Options: how one is described and checked, and those that every game has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rummy.rules.events import Json
from rummy.rules.refusal import invalid_fields

WEEK = 604_800


@dataclass(frozen=True)
class Option:
    """A switch if `allowed` is None, else a whole number.

    A default that depends on the table is a function of the options before it and the number of seats.
    """

    name: str
    default: bool | int | Callable[[Json, int], int] | None
    meaning: str
    allowed: range | tuple[int, ...] | None = None

    def fault_in(self, value: object) -> str | None:
        if self.allowed is None:
            return None if isinstance(value, bool) else "Must be true or false."
        if type(value) is int and value in self.allowed:
            return None
        if isinstance(self.allowed, range):
            return f"Must be a whole number from {self.allowed[0]} to {self.allowed[-1]}."
        return f"Must be {' or '.join(map(str, self.allowed))}."


def between(least: int, most: int) -> range:
    return range(least, most + 1)


def table_options(jokers_per_deck: int) -> tuple[Option, ...]:
    return (
        Option("turn_seconds", None, "Time for each turn. No clock if null.", between(1, WEEK)),
        Option("first_dealer", None, "The seat that deals first. Drawn from the seed if null.", between(0, 5)),
        Option("round_break_seconds", 10, "Added to the first timed turn of each later round.", between(0, WEEK)),
        Option("wait_for_ready", False, "Deal only once every human has sent ready."),
        Option("ready_seconds", 600, "Abort a game that has waited this long for ready.", between(1, WEEK)),
        Option("decks", 2, "Decks of 52 cards in the pack.", between(2, 4)),
        Option("jokers_per_deck", jokers_per_deck, "Printed jokers added for each deck.", between(0, 2)),
        Option("bot_delay_ms", 0, "How long a bot waits before each move.", between(0, 60_000)),
    )


def fill_options(known: Sequence[Option], given: Json, seats: int) -> Json:
    """Every option's value, where null stands for the default. Refuses unknown names and bad values."""
    names = [option.name for option in known]
    unknown = f"Unknown option. This variant has {', '.join(names)}."
    faults = [(f"options.{name}", unknown) for name in given if name not in names]
    filled: Json = {}
    for option in known:
        value = given.get(option.name)
        if value is not None and (fault := option.fault_in(value)):
            faults.append((f"options.{option.name}", fault))
            value = None
        if value is None:
            value = option.default(filled, seats) if callable(option.default) else option.default
        filled[option.name] = value
    if (filled["first_dealer"] or 0) >= seats:
        faults.append(("options.first_dealer", f"Must be a seat at this table, 0 to {seats - 1}."))
    if faults:
        raise invalid_fields(faults)
    return filled
