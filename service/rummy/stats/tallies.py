"""Each player's tallies across an app's ended games, and the leaderboards. Stacked games are left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal, NotRequired, TypedDict, cast

from rummy.rules.table.result import Result, result_of
from rummy.rules.table.state import Holder, Player, ScoredRound, State
from rummy.stats.generations import Generation, read_current
from rummy.store import keyspace
from rummy.store.redis.connection import Store, in_pairs
from rummy.store.redis.scripts import Write


class Counts(TypedDict):
    games: int
    wins: int
    aborted: int
    rounds: int
    rounds_won: int
    points: int
    drops: int
    wrong_declarations: int
    removals: int


class VariantCounts(Counts):
    net: int  # chips in one variant and penalty points in another, so it has no sum across variants


class PlayerTallies(Counts):
    id: str
    variants: dict[str, VariantCounts]


class LeaderboardRow(Counts):
    rank: int
    id: str
    bot: bool
    net: NotRequired[int]


COUNTS = tuple(Counts.__annotations__)
_BOARD_PAGE = 200


def change_writes(generation: Generation, changes: Iterable[tuple[State, int]]) -> list[Write]:
    """Returns the writes that add each ended game (1) or take it out (-1)."""
    amounts: Counter[tuple[str, str]] = Counter()  # by player and field
    wins: Counter[tuple[str | None, str]] = Counter()  # by leaderboard and player
    bots: list[Write] = []
    for state, sign in changes:
        for player in () if state.stacked else state.players:
            for id, counts in [(player.id, seat_counts(state, player)), *_former_counts(state, player)]:
                amounts.update({(id, f"{state.variant}:{name}"): sign * count for name, count in counts.items()})
                wins.update({(variant, id): sign * counts.get("wins", 0) for variant in (None, state.variant)})
        bots += bot_writes(generation, result_of(state), sign)
    return [
        *bots,
        *(Write("HINCRBY", [_player_key(generation, id)], [field, n]) for (id, field), n in amounts.items() if n),
        # Wins are negated so that ascending order has the most wins first, and equals in order of id.
        *(Write("ZINCRBY", [_board(generation, variant)], [-n, id]) for (variant, id), n in wins.items()),
    ]


def dropping_writes(
    store: Store, generation: Generation, changes: Iterable[tuple[State, int]], added: Sequence[Write]
) -> list[Write]:
    """Returns the writes that follow `added`, and drop each player from whatever they have no counts left in."""
    ids = list({id for state, sign in changes if sign < 0 for id in state.player_ids})
    keys = [_player_key(generation, id) for id in ids]
    stored = store.batch([("HGETALL", key) for key in keys])
    counts = {
        key: {field.decode(): int(n) for field, n in in_pairs(each)} for key, each in zip(keys, stored, strict=True)
    }
    for name, [key], arguments in added:
        if name == "HINCRBY" and key in counts:
            field, amount = arguments
            counts[key][str(field)] = counts[key].get(str(field), 0) + int(amount)
    writes = []
    for id, key in zip(ids, keys, strict=True):
        writes += [Write("HDEL", [key], [field]) for field, count in counts[key].items() if not count]
        variants = {field.partition(":")[0] for field in counts[key]}
        left = {field.partition(":")[0] for field, count in counts[key].items() if count}
        boards = [*(variants - left), *([] if left else [None])]
        writes += [Write("ZREM", [_board(generation, variant)], [id]) for variant in boards]
    return writes


def bots_in(result: Result | None) -> list[str]:
    """Returns the ids that a game counts for as bots. A stand-in has a human's id, and so is left out."""
    standings = result["standings"] if result and not result["stacked"] else []
    return [standing["id"] for standing in standings if standing["bot"] and not standing["stand_in"]]


def bot_writes(generation: Generation, result: Result | None, times: int | Literal["inf"]) -> list[Write]:
    """Returns the writes that add to each bot's number of games, and drop an id that has none left as a bot."""
    key = _bots_key(generation)
    writes = [Write("ZINCRBY", [key], [times, keyspace.digest(id)]) for id in bots_in(result)]
    return [*writes, Write("ZREMRANGEBYSCORE", [key], ["-inf", 0])] if writes else []


def player_tallies(store: Store, app: str, player: str) -> PlayerTallies | None:
    variants = _by_variant(read_current(store, app, lambda each: store.call("HGETALL", _player_key(each, player))))
    return cast(PlayerTallies, {"id": player, **_sums(variants), "variants": variants}) if variants else None


def is_bot(store: Store, app: str, player: str) -> bool:
    """Says whether a bot has played under this id, other than as a stand-in."""
    return bool(read_current(store, app, lambda each: store.call("ZSCORE", _bots_key(each), keyspace.digest(player))))


def leaderboard(store: Store, app: str, variant: str | None, limit: int) -> list[LeaderboardRow]:
    """Returns those who have finished a game, with the most wins first. Equals share a rank."""

    def read(generation: Generation) -> list[LeaderboardRow]:
        players = dict(islice(_finishers(store, generation, variant, limit), limit))
        are_bots = store.batch([("ZSCORE", _bots_key(generation), keyspace.digest(id)) for id in players])
        rows: list[LeaderboardRow] = []
        for (id, counts), bot in zip(players.items(), are_bots, strict=True):
            rank = rows[-1]["rank"] if rows and rows[-1]["wins"] == counts["wins"] else len(rows) + 1
            rows.append(cast(LeaderboardRow, {"rank": rank, "id": id, "bot": bool(bot), **counts}))
        return rows

    return read_current(store, app, read)


def _finishers(
    store: Store, generation: Generation, variant: str | None, first_page: int
) -> Iterator[tuple[str, dict[str, int]]]:
    """Yields a board's players and their counts, less those whose games were all aborted or void."""
    start, size = 0, first_page
    while ids := [id.decode() for id in store.call("ZRANGE", _board(generation, variant), start, start + size - 1)]:
        for id, stored in zip(ids, store.batch([("HGETALL", _player_key(generation, id)) for id in ids]), strict=True):
            variants = _by_variant(stored)
            if (counts := variants.get(variant) if variant else _sums(variants)) and counts["games"]:
                yield id, counts
        start, size = start + size, _BOARD_PAGE


def seat_counts(state: State, player: Player) -> dict[str, int]:
    """Returns what a game adds for a seat's last holder: its result, and the rounds that no former holder keeps."""
    if state.status == "aborted" or state.void:
        return {"aborted": 1, "wins": 0}
    kept = max((holder.rounds for holder in _former_holders(state, player)), default=0)
    return {
        "games": 1,
        "wins": int(player.seat in state.winners),
        **_round_counts(state.scored[kept:], player.seat),
        "removals": int(player.gone == "removed"),
        "net": player.total - state.rules.starting_total(state.options),
    }


def _former_counts(state: State, player: Player) -> Iterator[tuple[str, dict[str, int]]]:
    """Yields each former holder of the seat, with the rounds that ended for it while they held it."""
    first = 0
    for holder in () if state.status == "aborted" or state.void else _former_holders(state, player):
        if (counts := _round_counts(state.scored[first : holder.rounds], player.seat))["rounds"]:
            yield holder.id, counts
        first = holder.rounds


def _former_holders(state: State, player: Player) -> list[Holder]:
    # An older game was counted wholly for its last holder, and an amendment must take out what was put in.
    return [holder for holder in state.former if holder.seat == player.seat] if state.rules_version >= 3 else []


def _round_counts(rounds: Sequence[ScoredRound], seat: int) -> dict[str, int]:
    rows = [row for scored in rounds for row in scored.data["players"] if row["seat"] == seat]
    outcomes = [row["outcome"] for row in rows]
    return {
        "rounds": len(rows),
        "rounds_won": sum(scored.data["winner"] == seat for scored in rounds),
        "points": sum(row["points"] for row in rows),
        "drops": outcomes.count("dropped"),
        "wrong_declarations": outcomes.count("wrong_declaration"),
    }


def _by_variant(stored: list[bytes]) -> dict[str, dict[str, int]]:
    variants: dict[str, dict[str, int]] = defaultdict(lambda: dict.fromkeys((*COUNTS, "net"), 0))
    for field, count in in_pairs(stored):
        variant, _, name = field.decode().partition(":")
        variants[variant][name] = int(count)
    return dict(sorted(variants.items()))


def _sums(variants: dict[str, dict[str, int]]) -> dict[str, int]:
    return {name: sum(counts[name] for counts in variants.values()) for name in COUNTS}


def _player_key(generation: Generation, player: str) -> str:
    return generation.key(f"tally:player:{keyspace.digest(player)}")


def _bots_key(generation: Generation) -> str:
    return generation.key("tally:bot-games")


def _board(generation: Generation, variant: str | None) -> str:
    return generation.key(f"tally:board:{variant or 'all'}")
