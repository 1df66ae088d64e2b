"""Creating a game."""

from rummy.rules.commands import CreateGame
from rummy.rules.decide.decision import Decision
from rummy.rules.decide.readying import deal_if_ready
from rummy.rules.decide.stacking import check_stacked_rounds
from rummy.rules.events import FORMAT_VERSION
from rummy.rules.events.data import GameCreated, SeatedPlayer
from rummy.rules.events.secrets import Seed
from rummy.rules.options import fill_options
from rummy.rules.refusal import invalid
from rummy.rules.variants import VARIANTS


def create_game(decision: Decision, command: CreateGame) -> None:
    variant = VARIANTS[command.variant]
    players: list[SeatedPlayer] = [{"id": player["id"], "bot": player.get("bot")} for player in command.players]
    if len(players) not in variant.seats:
        raise invalid("players", f"{variant.title} takes {variant.seats[0]} to {variant.seats[-1]} players.")
    for seat, player in enumerate(players):
        if any(other["id"] == player["id"] for other in players[:seat]):
            raise invalid(f"players.{seat}.id", "Each player at a table needs a different id.")
    options = fill_options(variant.options_in(command.rules_version), command.options, len(players))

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
    decision.emit("game_created", "operator", data, secret)
    deal_if_ready(decision)
