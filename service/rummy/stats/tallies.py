"""Each player's tallies across an app's ended games. They share the app's slot, so a game is counted in one step."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NotRequired, TypedDict, cast

from rummy.rules.games import VARIANTS
from rummy.rules.table.state import Player, State
from rummy.store import due, keyspace
from rummy.store.due import DueSet
from rummy.store.game import Game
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


def tally_writes(game: Game, now: int) -> list[Write]:
    """Has a worker count the game. The append cannot, since tallies are in another Cluster slot."""
    return [DueSet.of_game(due.TALLIES, game.id).add(game.id, now)] if is_counted(game.state) else []


def is_counted(state: State) -> bool:
    return state.ended and not state.stacked


def counts_by_seat(state: State) -> list[dict[str, int]]:
    return [_counts(state, player) for player in state.players]


def change_writes(state: State, old: Sequence[dict[str, int]], new: Sequence[dict[str, int]]) -> list[Write]:
    """Replaces what the game added to the tallies of its seats' last holders."""
    writes = []
    for player, was, now in zip(state.players, old or [{}] * len(new), new, strict=True):
        changes = {name: now.get(name, 0) - was.get(name, 0) for name in {**was, **now}}
        key = _player_key(state.app, player.id)
        writes += [Write("HINCRBY", [key], [f"{state.variant}:{name}", change]) for name, change in changes.items()]
        # Wins are negated so that ascending order has the most wins first, and equals in order of id.
        writes += [
            Write("ZINCRBY", [_board(state.app, each)], [-changes["wins"], player.id]) for each in (None, state.variant)
        ]
    return writes


def player_tallies(store: Store, app: str, player: str) -> PlayerTallies | None:
    variants = _by_variant(store.call("HGETALL", _player_key(app, player)))
    return cast(PlayerTallies, {"id": player, **_sums(variants), "variants": variants}) if variants else None


def leaderboard(store: Store, app: str, variant: str | None, limit: int) -> list[LeaderboardRow]:
    """Most wins first. Equals share a rank."""
    ids = [id.decode() for id in store.call("ZRANGE", _board(app, variant), 0, limit - 1)]
    rows: list[LeaderboardRow] = []
    for id, stored in zip(ids, store.batch([("HGETALL", _player_key(app, id)) for id in ids]), strict=True):
        variants = _by_variant(stored)
        counts = variants[variant] if variant else _sums(variants)
        rank = rows[-1]["rank"] if rows and rows[-1]["wins"] == counts["wins"] else len(rows) + 1
        rows.append(cast(LeaderboardRow, {"rank": rank, "id": id, **counts}))
    return rows


def _counts(state: State, player: Player) -> dict[str, int]:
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
        "net": player.total - VARIANTS[state.variant].starting_total(state.options),
    }


def _by_variant(stored: list[bytes]) -> dict[str, dict[str, int]]:
    variants: dict[str, dict[str, int]] = defaultdict(lambda: dict.fromkeys((*COUNTS, "net"), 0))
    for field, count in in_pairs(stored):
        variant, _, name = field.decode().partition(":")
        variants[variant][name] = int(count)
    return dict(sorted(variants.items()))


def _sums(variants: dict[str, dict[str, int]]) -> dict[str, int]:
    return {name: sum(counts[name] for counts in variants.values()) for name in COUNTS}


def _player_key(app: str, player: str) -> str:
    return keyspace.of_app(app, f"tally:player:{keyspace.digest(player)}")


def _board(app: str, variant: str | None) -> str:
    return keyspace.of_app(app, f"tally:board:{variant or 'all'}")
