"""Creates a game, and waits before the first deal until each human is ready and has revealed any sealed entropy."""

import hashlib
import re

from rummy.rules.table.clock import full_time_from
from rummy.rules.table.commands import CreateGame, Move
from rummy.rules.table.dealing import check_pack_is_enough, check_stacked_rounds, deal
from rummy.rules.table.decision import Decision
from rummy.rules.table.events import FORMAT_VERSION
from rummy.rules.table.options import fill_options
from rummy.rules.table.payloads import GameCreated, PlayerReady, SeatedPlayer, Seed
from rummy.rules.table.refusal import invalid
from rummy.rules.table.state import Player
from rummy.rules.table.variant import Variant


def create_game(decision: Decision, command: CreateGame, variant: Variant) -> None:
    decision.state.rules = variant
    players: list[SeatedPlayer] = [{"id": player["id"], "bot": player.get("bot")} for player in command.players]
    if command.rules_version < variant.since:
        raise invalid("variant", f"{variant.title} came with rules version {variant.since}.")
    if len(players) not in (seats := variant.seats_in(command.rules_version)):
        fewest, most = seats[0], seats[-1]
        raise invalid("players", f"{variant.title} takes {fewest}{f' to {most}' if most > fewest else ''} players.")
    for seat, player in enumerate(players):
        if any(other["id"] == player["id"] for other in players[:seat]):
            raise invalid(f"players.{seat}.id", "Each player at a table needs a different id.")
    options = fill_options(variant.options_in(command.rules_version), command.options, len(players))
    check_pack_is_enough(variant, options, len(players))

    secret: Seed = {"seed": command.seed}
    if command.stacked_rounds:
        check_stacked_rounds(command.stacked_rounds, variant, options, len(players))
        secret["stacked_rounds"] = list(command.stacked_rounds)
    data: GameCreated = {
        "format": FORMAT_VERSION,
        "rules": command.rules_version,
        "app": command.app,
        "variant": variant.name,
        "options": options,
        "players": players,
        "starting_total": variant.starting_total(options),
        "reference": command.reference,
        "stacked": bool(command.stacked_rounds),
    }
    if command.rules_version >= 3:
        data["key_id"] = command.key_id
    decision.emit("game_created", "operator", data, secret)
    deal_if_ready(decision)


def mark_ready(decision: Decision, move: Move) -> None:
    data: PlayerReady = {"seat": move.seat, "entropy": move.entropy}
    if decision.state.options["sealed_entropy"]:
        data["commitment"] = _commitment_in(move)
    elif move.commitment is not None:
        raise invalid("commitment", "This game does not have sealed_entropy. Send the entropy itself.")
    decision.emit("player_ready", "player", data)
    deal_if_ready(decision)


def _commitment_in(move: Move) -> str:
    if move.entropy is not None:
        raise invalid("entropy", "This game has sealed_entropy. Send a commitment now, and reveal new entropy later.")
    commitment = (move.commitment or "").strip().lower()
    if not re.fullmatch("[0-9a-f]{64}", commitment):
        raise invalid("commitment", "This game has sealed_entropy. Send your entropy's SHA-256, as 64 hex digits.")
    return commitment


def reveal(decision: Decision, player: Player, entropy: str | None) -> None:
    if entropy is None or hashlib.sha256(entropy.encode()).hexdigest() != player.commitment:
        raise invalid("entropy", "Must be the exact text whose SHA-256 this seat sent as its commitment.")
    decision.emit("entropy_revealed", "player", {"seat": player.seat, "entropy": entropy})
    if not any(each.has_to_reveal for each in decision.state.players):
        deal(decision, decision.state.remaining)


def deal_if_ready(decision: Decision) -> None:
    state = decision.state
    if not all(player.ready for player in state.players):
        return
    if any(player.has_to_reveal for player in state.players):
        # Without a new deadline, the last to be ready could leave the others no time to reveal.
        decision.set_deadline(full_time_from(state, decision.at))
    else:
        deal(decision, state.remaining)
