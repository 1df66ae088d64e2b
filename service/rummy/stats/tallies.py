"""Each player's tallies across an app's ended games, and the leaderboards. Stacked games are left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NotRequired, TypedDict, cast

from rummy.rules.table.state import Player, State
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
    net: NotRequired[int]


COUNTS = tuple(Counts.__annotations__)


def change_writes(generation: Generation, changes: Iterable[tuple[State, int]]) -> list[Write]:
    """Returns the writes that add each ended game (1) or take it out (-1). A seat counts for its last holder."""
    amounts: Counter[tuple[str, str]] = Counter()  # by player and field
    wins: Counter[tuple[str | None, str]] = Counter()  # by leaderboard and player
    for state, sign in changes:
        for player in () if state.stacked else state.players:
            counts = seat_counts(state, player)
            amounts.update({(player.id, f"{state.variant}:{name}"): sign * count for name, count in counts.items()})
            wins.update({(variant, player.id): sign * counts["wins"] for variant in (None, state.variant)})
    return [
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
    for name, [key], (field, amount) in added:
        if name == "HINCRBY" and key in counts:
            counts[key][str(field)] = counts[key].get(str(field), 0) + int(amount)
    writes = []
    for id, key in zip(ids, keys, strict=True):
        writes += [Write("HDEL", [key], [field]) for field, count in counts[key].items() if not count]
        variants = {field.partition(":")[0] for field in counts[key]}
        left = {field.partition(":")[0] for field, count in counts[key].items() if count}
        boards = [*(variants - left), *([] if left else [None])]
        writes += [Write("ZREM", [_board(generation, variant)], [id]) for variant in boards]
    return writes


def player_tallies(store: Store, app: str, player: str) -> PlayerTallies | None:
    variants = _by_variant(read_current(store, app, lambda each: store.call("HGETALL", _player_key(each, player))))
    return cast(PlayerTallies, {"id": player, **_sums(variants), "variants": variants}) if variants else None


def leaderboard(store: Store, app: str, variant: str | None, limit: int) -> list[LeaderboardRow]:
    """Returns the players with the most wins first. Equals share a rank."""

    def read(generation: Generation) -> dict[str, list[bytes]]:
        ids = [id.decode() for id in store.call("ZRANGE", _board(generation, variant), 0, limit - 1)]
        return dict(zip(ids, store.batch([("HGETALL", _player_key(generation, id)) for id in ids]), strict=True))

    rows: list[LeaderboardRow] = []
    for id, stored in read_current(store, app, read).items():
        variants = _by_variant(stored)
        counts = variants[variant] if variant else _sums(variants)
        rank = rows[-1]["rank"] if rows and rows[-1]["wins"] == counts["wins"] else len(rows) + 1
        rows.append(cast(LeaderboardRow, {"rank": rank, "id": id, **counts}))
    return rows


def seat_counts(state: State, player: Player) -> dict[str, int]:
    if state.status == "aborted" or state.void:
        return {"aborted": 1, "wins": 0}
    rows = [row for scored in state.scored for row in scored.data["players"] if row["seat"] == player.seat]
    outcomes = [row["outcome"] for row in rows]
    return {
        "games": 1,
        "wins": int(player.seat in state.winners),
        "rounds": len(rows),
        "rounds_won": sum(scored.data["winner"] == player.seat for scored in state.scored),
        "points": sum(row["points"] for row in rows),
        "drops": outcomes.count("dropped"),
        "wrong_declarations": outcomes.count("wrong_declaration"),
        "removals": int(player.gone == "removed"),
        "net": player.total - state.rules.starting_total(state.options),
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


def _board(generation: Generation, variant: str | None) -> str:
    return generation.key(f"tally:board:{variant or 'all'}")
