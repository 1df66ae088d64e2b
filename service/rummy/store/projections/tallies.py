"""Each player's tallies across an app's ended games. They share the app's slot, so a game is counted in one step."""

from collections import defaultdict
from typing import NotRequired, TypedDict, cast

import orjson

from rummy.rules.state import Player, State
from rummy.rules.variants import VARIANTS
from rummy.store import due, keyspace
from rummy.store.game import Game
from rummy.store.redis.connection import Store, in_pairs
from rummy.store.redis.scripts import Script, Write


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

_TALLY = Script("tally")


def tally_writes(game: Game, now: int) -> list[Write]:
    """Has a worker count the game. The append cannot, since tallies are in another Cluster slot."""
    return [Write("ZADD", [due.due_key(due.TALLIES, game.id[0])], [now, game.id])] if _is_counted(game.state) else []


def count_game(store: Store, game: str, state: State) -> None:
    """Safe to repeat: it replaces whatever the game added before."""
    if not _is_counted(state):
        return
    keys = [keyspace.of_app(state.app, "tally:games"), _board(state.app, None), _board(state.app, state.variant)]
    keys += [_player_key(state.app, player.id) for player in state.players]
    contribution = {"version": state.version, "counts": [_counts(state, player) for player in state.players]}
    ids = [player.id for player in state.players]
    store.call(*_TALLY(keys, [game, state.variant, orjson.dumps(contribution), *ids]))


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


def _is_counted(state: State) -> bool:
    return state.ended and not state.stacked


def _counts(state: State, player: Player) -> dict[str, int]:
    if state.status == "aborted":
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
