"""What the table asks of a game of rummy. The table never asks which game it has.

A family, in `rules/games/`, subclasses `Variant` once to say how a round is played and scored. Each of its games then
overrides the few answers in which it differs.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict

from rummy.rules.cards import Arrangement, HandRules, best_arrangement, best_discard
from rummy.rules.cards.notation import Card, Pack
from rummy.rules.table.commands import Move, MoveType
from rummy.rules.table.events import Actor, FamilyEvent
from rummy.rules.table.options import OnMisses, Option, Options
from rummy.rules.table.payloads import GameFinished, Outcome, Phase, RejoinOffered, RoundScored, ScoreRow
from rummy.rules.table.refusal import invalid
from rummy.rules.table.state import Player, ScoredRound, State

if TYPE_CHECKING:
    from rummy.rules.table.decision import Decision
    from rummy.rules.table.score_sheet import SheetRow
    from rummy.rules.table.visibility import Visibility

TotalsAre: TypeAlias = Literal["penalty_points", "chips", "net_points", "points_won"]
SettleBy: TypeAlias = Literal["net", "shares"]


class RoundDetails(TypedDict, total=False):
    """What only some families show of the round in a view. All of it is public."""

    knock_limit: int
    just_taken: Card | None  # from the discards in this turn, so it cannot be thrown


class Variant(ABC):
    family: str  # picks the game's words in `reports/` and its bots in `bots/`
    name: str
    title: str
    seats: range
    options: tuple[Option, ...]
    moves: Mapping[Phase, tuple[MoveType, ...]]  # what a turn may offer in each phase, in the order of `MOVE_TYPES`

    since = 1  # the rules version that added the game
    first_phase: Phase = "draw"  # of a round's first turn
    totals_are: TotalsAre = "penalty_points"
    highest_wins = False
    losers_pay_winner = False  # so the totals keep their sum
    winners_hand_counts = False

    # The game as a whole

    @property
    def settle_by(self) -> SettleBy:
        """Whether the nets add up to 0, and so can be paid, or the players share a pot."""
        return "net" if self.losers_pay_winner else "shares"

    def seats_in(self, rules_version: int) -> range:
        return self.seats

    def options_in(self, rules_version: int) -> list[Option]:
        """Lists the options that a game of that version accepts and stores."""
        return [option for option in self.options if option.since <= rules_version]

    @abstractmethod
    def last_round(self, options: Options) -> int: ...

    def rounds(self, options: Options) -> int | None:
        """Returns how many rounds the players expect, or None if their totals decide that."""
        return self.last_round(options)

    def starting_total(self, options: Options) -> int:
        return 0

    def elimination_total(self, options: Options) -> int | None:
        """Returns the total that puts a player out of the game, or None if none does."""
        return None

    @abstractmethod
    def is_sure_of_another_round(self, state: State, player: Player) -> bool:
        """Says whether a player who is done with this round will be dealt another, going by public facts alone."""

    def next_to_be_dealt(self, state: State) -> list[Player]:
        """Lists who plays the next round. With fewer than two, the game is over."""
        return state.remaining if len(state.scored) < self.last_round(state.options) else []

    def leaders(self, state: State) -> list[Player]:
        best = (max if self.highest_wins else min)(player.total for player in state.remaining)
        return self.after_one_deal(state, [player for player in state.remaining if player.total == best])

    def after_one_deal(self, state: State, leaders: list[Player]) -> list[Player]:
        """Returns the leaders, or only the deal's winner if the game is of one deal and they are among them.

        Where the winner's hand counts like any other, going out first earns nothing, so a tie stands.
        """
        deals = self.rounds(state.options) or self.last_round(state.options)
        if state.rules_version < 3 or deals > 1 or self.winners_hand_counts:
            return leaders
        return [player for player in leaders if player.seat == state.scored[0].data["winner"]] or leaders

    def tie_breakers(self, state: State) -> list[int]:
        """Lists the seats that played a tie-break."""
        return []

    def winners(self, state: State) -> list[int]:
        return [player.seat for player in self.leaders(state)]

    def finish(self, state: State) -> GameFinished:
        return {"winners": self.winners(state), "totals": state.totals}

    # Buying back in, and sharing the pot

    def rejoins_left(self, state: State, player: Player) -> int:
        return 0

    def rejoin_offer(self, state: State) -> RejoinOffered | None:
        """Returns who may buy back in after the round that was just scored, and on what total, if anyone may."""
        return None

    def why_no_split(self, state: State) -> str | None:
        """Returns why the players who are left may not agree to share the pot now, or None if they may."""
        return "This game has no split."

    def split_shares(self, state: State) -> list[int]:
        """Returns each seat's shares of the pot if it were split now."""
        return [int(not player.gone) for player in state.players]

    # The deal

    @abstractmethod
    def pack(self, options: Options) -> Pack: ...

    @abstractmethod
    def hand_size(self, round_number: int) -> int: ...

    def dealer_stays(self, state: State) -> bool:
        """Says whether the dealer of the round that was just scored deals again."""
        return False

    def cuts_a_card(self, options: Options) -> bool:
        return False

    def wild_rank(self, round_number: int, cut_card: Card | None) -> str | None:
        return None

    def wilds(self, options: Options, wild_rank: str | None) -> list[str]:
        """Names what is wild in a round: its wild rank, and `joker` if the pack has any."""
        return [name for name in (wild_rank, "joker" if options.get("jokers_per_deck") else None) if name]

    # Turns

    def round_details(self, state: State) -> RoundDetails:
        return {}

    def has_turn_move(self, kind: MoveType) -> bool:
        return any(kind in kinds for kinds in self.moves.values())

    def why_not_offered(self, options: Options, kind: MoveType) -> str | None:
        """Returns why a game with these options never has this kind of move, or None if it does."""
        return None if self.has_turn_move(kind) else f"{self.title} has no {kind}. That move belongs to another game."

    def on_misses(self, options: Options) -> OnMisses:
        """Returns what a third miss in a row does to a player."""
        return options.get("on_misses", "remove")

    @abstractmethod
    def why_not(self, state: State, kind: MoveType) -> tuple[str, str] | None:
        """Returns the code and detail that refuse this kind of move in the player's own turn, or None."""

    @abstractmethod
    def play(self, decision: "Decision", move: Move, actor: Actor) -> None:
        """Emits the events of a move whose kind is legal, and passes the turn if the move ends it."""

    @abstractmethod
    def discard_for_player(self, decision: "Decision", actor: Actor) -> None:
        """Discards for a player whose turn is cut short after their draw, by the clock or by a removal."""

    @abstractmethod
    def next_to_play(self, state: State) -> Iterator[Player]:
        """Yields the players who follow this turn, once round the table, if nobody goes out meanwhile."""

    @abstractmethod
    def pass_turn(self, decision: "Decision") -> None:
        """Begins the next turn, or ends the round."""

    @abstractmethod
    def evolve(self, state: State, event: FamilyEvent) -> None:
        """Applies one of the family's own events to the state."""

    @abstractmethod
    def move_behind(self, state: State, event: FamilyEvent) -> Move | None:
        """Returns the move that begins with this event, for the verifier, or None if no move does."""

    # Hands and scores

    @abstractmethod
    def hand_rules(self, options: Options, wild_rank: str | None) -> HandRules: ...

    def arrange(self, cards: Sequence[Card], rules: HandRules) -> Arrangement:
        return best_arrangement(cards, rules)

    def best_play(self, cards: Sequence[Card], rules: HandRules, taken: Card | None) -> tuple[Card | None, Arrangement]:
        """Returns the best discard but `taken`, or None to go out with every card, and the hand that is left."""
        if taken:
            raise invalid("just_taken", f"In {self.title} any card may be thrown. This field belongs to another game.")
        return best_discard(cards, rules)

    def verdict_on(self, hand: Arrangement, options: Options) -> Arrangement:
        """Returns an arranged hand with this game's own answer to whether it can go out."""
        return hand

    def penalty(self, state: State, player: Player, outcome: Outcome) -> int | None:
        """Returns the fixed points for a round that ends this way, or None if the hand is scored as it stands."""
        return None

    @abstractmethod
    def score(self, decision: "Decision") -> RoundScored: ...

    def is_solvers_choice(self, row: ScoreRow) -> bool:
        """Says whether the solver arranged this hand, so that the verifier must accept any equally good one."""
        return False

    @abstractmethod
    def working(self, state: State, scored: ScoredRound, row: "SheetRow", visibility: "Visibility") -> "SheetRow":
        """Completes a row of the score sheet with the reasons for its points."""
