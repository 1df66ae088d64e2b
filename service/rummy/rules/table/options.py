"""Options: how one is described and checked, and those that every game has."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypedDict, cast

from rummy.rules.table.refusal import invalid_fields

WEEK = 604_800

OnMisses: TypeAlias = Literal["remove", "sit_out", "skip"]
MAX_SEATS = 8


class Options(TypedDict, total=False):
    """The value of each option. A game has those that its variant lists."""

    turn_seconds: int | None
    first_dealer: int | None
    round_break_seconds: int
    wait_for_ready: bool
    ready_seconds: int
    decks: int
    jokers_per_deck: int
    bot_delay_ms: int
    pause_when_idle: bool
    sealed_entropy: bool
    time_bank_seconds: int
    on_misses: OnMisses

    # Three Thirteen
    limit_wilds: bool
    ace_high: bool
    rounds: int
    wild_rank_always_wild: bool
    card_points: dict[str, int]

    # The 13-card games
    wild_joker: bool
    max_set_size: int
    max_points: int
    first_drop: int
    middle_drop: int
    miss_penalty: int
    take_discarded_wilds: bool

    # Deals
    deals: int
    starting_chips: int
    tie_break: bool

    # Pool
    limit: int
    rejoins: int
    rejoin_seconds: int
    split: bool

    # Gin, which has `rounds` too
    target: int
    knock_limit: int
    oklahoma: bool
    gin_bonus: int
    big_gin_bonus: int
    undercut_bonus: int
    game_bonus: int
    box_bonus: int


# A default that depends on the options listed before it, and on the number of seats.
ComputedDefault: TypeAlias = Callable[[Options, int], int]


@dataclass(frozen=True)
class Option:
    """One option: a boolean if `allowed` is None, or else a whole number or one of some words.

    Games from before rules version `since` play by the default, so the default must be how the rules behaved until
    then.
    """

    name: str
    default: bool | int | str | ComputedDefault | None
    meaning: str
    allowed: range | tuple[int, ...] | tuple[str, ...] | None = None
    since: int = 1

    def default_for(self, earlier: Mapping[str, object], seats: int) -> object:
        return self.default(cast(Options, earlier), seats) if callable(self.default) else self.default

    def stored(self, value: object) -> object:
        """Returns the form in which a game keeps a value that has no error."""
        return value

    def error_in(self, value: object) -> str | None:
        if self.allowed is None:
            return None if isinstance(value, bool) else "Must be true or false."
        if type(value) is type(self.allowed[0]) and value in self.allowed:
            return None
        if isinstance(self.allowed, range):
            return f"Must be a whole number from {self.allowed[0]} to {self.allowed[-1]}."
        return f"Must be {' or '.join(map(str, self.allowed))}."


def between(minimum: int, maximum: int) -> range:
    return range(minimum, maximum + 1)


def table_options(most_seats: int = 6) -> tuple[Option, ...]:
    return (
        Option("turn_seconds", None, "Time for each turn. No clock if null.", between(1, WEEK)),
        Option("first_dealer", None, "The seat that deals first. Drawn from the seed if null.", range(most_seats)),
        Option("round_break_seconds", 10, "Added to the first timed turn of each later round.", between(0, WEEK)),
        Option("wait_for_ready", False, "Deal only once every human has sent ready."),
        Option("ready_seconds", 600, "Abort a game that has waited this long for ready.", between(1, WEEK)),
        Option("bot_delay_ms", 0, "How long a bot waits before each move.", between(0, 60_000)),
        Option(
            "pause_when_idle", False, "Pause once every human is on a run of misses, until one sends ready.", since=2
        ),
        Option("sealed_entropy", False, "Players commit to entropy, then reveal it. Implies wait_for_ready.", since=2),
        Option("time_bank_seconds", 0, "Each seat's reserve for turns that run over.", between(0, WEEK), since=3),
    )


def fill_options(known: Sequence[Option], given: Mapping[str, object], seats: int) -> Options:
    """Returns every option's value, where null stands for the default. Refuses unknown names and bad values."""
    names = [option.name for option in known]
    unknown = f"Unknown option. This variant does not have it, and has {', '.join(names)}."
    errors = [(f"options.{name}", unknown) for name in given if name not in names]
    filled: dict[str, object] = {}
    for option in known:
        value = given.get(option.name)
        if isinstance(value, str):
            value = value.strip().lower()
        if value is not None and (error := option.error_in(value)):
            errors.append((f"options.{option.name}", error))
            value = None
        filled[option.name] = option.default_for(filled, seats) if value is None else option.stored(value)
    options = cast(Options, filled)
    if options.get("sealed_entropy"):
        options["wait_for_ready"] = True
    if (options["first_dealer"] or 0) >= seats:
        errors.append(("options.first_dealer", f"Must be a seat at this table, 0 to {seats - 1}."))
    if options.get("time_bank_seconds") and given.get("turn_seconds") is None:
        errors.append(("options.time_bank_seconds", "Needs turn_seconds, since a game with no clock uses no time."))
    if errors:
        raise invalid_fields(errors)
    return options


def with_defaults(known: Sequence[Option], stored: Options, seats: int) -> Options:
    """Returns a game's stored options, with the default of each option that is newer than the game."""
    filled = dict(stored)
    for option in known:
        if option.name not in filled:
            filled[option.name] = option.default_for(filled, seats)
    return cast(Options, filled)
