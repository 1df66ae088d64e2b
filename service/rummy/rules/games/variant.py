"""What a variant must say about itself. The engine asks these questions and never asks which variant it has."""

from abc import ABC, abstractmethod
from typing import Literal, TypeAlias

from rummy.rules.cards import HandRules
from rummy.rules.cards.notation import Card
from rummy.rules.table.options import Option, Options
from rummy.rules.table.payloads import Outcome
from rummy.rules.table.state import Player, State

TotalsAre: TypeAlias = Literal["penalty_points", "chips", "net_points"]


class Variant(ABC):
    """One game of rummy. By default penalty points add up, the lowest total wins, and nobody drops."""

    name: str
    title: str
    seats: range
    options: tuple[Option, ...]

    totals_are: TotalsAre = "penalty_points"
    losers_pay_winner = False  # so the totals keep their sum, and the highest wins
    final_turns = False  # after one player is out, each other has one more turn
    winners_hand_counts = False
    false_declaration_stands = False  # accepted and penalised, rather than refused
    misses_remove = False
    fewest_for_a_drop = 2  # players dealt in, where the variant has a drop

    @abstractmethod
    def hand_rules(self, options: Options, wild_rank: str | None) -> HandRules: ...

    @abstractmethod
    def hand_size(self, round_number: int) -> int: ...

    @abstractmethod
    def wild_rank(self, round_number: int, cut_card: Card | None) -> str | None: ...

    @abstractmethod
    def last_round(self, options: Options) -> int: ...

    def options_in(self, rules_version: int) -> list[Option]:
        """Lists the options that a game of that version accepts and stores."""
        return [option for option in self.options if option.since <= rules_version]

    def rounds(self, options: Options) -> int | None:
        """Returns how many rounds the players expect, or None if they play until one is left."""
        return self.last_round(options)

    def starting_total(self, options: Options) -> int:
        return 0

    def cuts_a_card(self, options: Options) -> bool:
        return False

    def may_take_discard(self, state: State) -> bool:
        return True

    def why_no_drop(self, state: State) -> str | None:
        return f"{self.title} has no drop."

    def penalty(self, state: State, player: Player, outcome: Outcome) -> int | None:
        """Returns the fixed points for a round that ends this way, or None if the hand is scored as it stands."""
        return None

    def totals_after(self, state: State, winner: int, points: dict[int, int]) -> list[int]:
        if not self.losers_pay_winner:
            return [player.total + points.get(player.seat, 0) for player in state.players]
        totals = [player.total - points.get(player.seat, 0) for player in state.players]
        totals[winner] += sum(points.values())
        return totals

    def eliminated(self, state: State, totals: list[int]) -> list[int]:
        return []

    def is_sure_of_another_round(self, state: State, player: Player) -> bool:
        """Says whether a player who is done with this round will be dealt another, going by public facts alone."""
        return state.round.number < (self.rounds(state.options) or self.last_round(state.options))

    def next_to_be_dealt(self, state: State) -> list[Player]:
        """Lists who plays the next round. With fewer than two, the game is over."""
        return state.remaining if len(state.scored) < self.last_round(state.options) else []

    def leaders(self, state: State) -> list[Player]:
        best = (max if self.losers_pay_winner else min)(player.total for player in state.remaining)
        return [player for player in state.remaining if player.total == best]

    def winners(self, state: State) -> list[int]:
        return [player.seat for player in self.leaders(state)]
