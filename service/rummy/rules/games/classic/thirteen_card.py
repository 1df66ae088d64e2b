"""Points, Deals and Pool. Each plays the same deal of 13-card Indian rummy, and they differ in how deals add up."""

from rummy.rules.cards import HandRules
from rummy.rules.cards.notation import JOKER, Card
from rummy.rules.games.classic.family import Classic, classic_options
from rummy.rules.table.commands import MoveType
from rummy.rules.table.options import WEEK, ComputedDefault, Option, Options, between
from rummy.rules.table.payloads import Outcome, RejoinOffered
from rummy.rules.table.state import Player, State

HAND_SIZE = 13


def deal_options(first_drop: int | ComputedDefault = 20, middle_drop: int | ComputedDefault = 40) -> tuple[Option, ...]:
    points = between(0, 10_000)
    return (
        *classic_options(jokers_per_deck=1),
        Option("wild_joker", True, "Cut a card whose rank is wild. If false, only printed jokers are wild."),
        Option("max_set_size", 4, "The most cards in a set; those past four are wilds.", between(3, HAND_SIZE)),
        Option("max_points", 80, "The cap on a hand's points, and the cost of a wrong declaration.", points[1:]),
        Option("first_drop", first_drop, "The cost of dropping on one's first turn of a deal.", points),
        Option("middle_drop", middle_drop, "The cost of dropping on a later turn.", points),
        Option("miss_penalty", 80, "The cost of leaving, or of three misses running.", points),
        Option("take_discarded_wilds", False, "A discarded wild may be taken like any card.", since=2),
        Option("on_misses", "remove", "What a third miss in a row does to a player.", ("remove", "sit_out"), since=3),
    )


class ThirteenCard(Classic):
    seats = between(2, 6)
    false_declaration_stands = True

    def hand_rules(self, options: Options, wild_rank: str | None) -> HandRules:
        return HandRules(
            wild_rank=wild_rank,
            ace_high=True,
            limit_wilds=False,
            sets_repeat_suits=False,
            max_set_size=options["max_set_size"],
            needs_sequences=True,
            ace_points=10,
            wild_points=0,
            max_points=options["max_points"],
            declare_size=HAND_SIZE,
        )

    def hand_size(self, round_number: int) -> int:
        return HAND_SIZE

    def cuts_a_card(self, options: Options) -> bool:
        return options["wild_joker"]

    def wild_rank(self, round_number: int, cut_card: Card | None) -> str | None:
        if cut_card is None:
            return None
        return "A" if cut_card == JOKER else cut_card[0]

    def may_take_discard(self, state: State) -> bool:
        top = state.round.discards[-1]
        is_wild = top == JOKER or top[0] == state.round.wild_rank
        return not is_wild or state.round.top_was_dealt or state.options["take_discarded_wilds"]

    def why_no_drop(self, state: State) -> str | None:
        return None

    def penalty(self, state: State, player: Player, outcome: Outcome) -> int | None:
        match outcome:
            case "dropped":
                return state.options["first_drop"] if player.turns == 1 else state.options["middle_drop"]
            case "wrong_declaration":
                return state.options["max_points"]
            case "removed" | "sat_out":
                return state.options["miss_penalty"]
        return None


class Points(ThirteenCard):
    name = "points"
    title = "Points Rummy"
    options = deal_options()

    totals_are = "net_points"
    losers_pay_winner = highest_wins = True

    def last_round(self, options: Options) -> int:
        return 1


class Deals(ThirteenCard):
    name = "deals"
    title = "Deals Rummy"
    options = (
        *deal_options(),
        Option("deals", 2, "How many deals are played.", between(1, 20)),
        Option("starting_chips", lambda _, seats: 80 * seats, "By default 80 for each player.", between(0, 10**9)),
        Option("tie_break", False, "Tied leaders play one more deal, for no chips, to find a single winner."),
    )

    totals_are = "chips"
    losers_pay_winner = highest_wins = True
    fewest_for_a_drop = 3

    def last_round(self, options: Options) -> int:
        return options["deals"] + options["tie_break"]

    def rounds(self, options: Options) -> int:
        return options["deals"]

    def starting_total(self, options: Options) -> int:
        return options["starting_chips"]

    def why_no_drop(self, state: State) -> str | None:
        if _in_tie_break(state):
            return "Nobody may drop in a tie-break."
        if len([player for player in state.players if player.hand]) < self.fewest_for_a_drop:
            return "Nobody may drop in a deal that was dealt to only two players."
        return None

    def totals_after(self, state: State, winner: int, points: dict[int, int]) -> list[int]:
        return state.totals if _in_tie_break(state) else super().totals_after(state, winner, points)

    def next_to_be_dealt(self, state: State) -> list[Player]:
        players = super().next_to_be_dealt(state)
        return self.leaders(state) if players and len(state.scored) == state.options["deals"] else players

    def winners(self, state: State) -> list[int]:
        leaders = super().winners(state)
        tie_breaker = [seat for seat in leaders if _in_tie_break(state) and seat == state.scored[-1].data["winner"]]
        return tie_breaker or leaders

    def tie_breakers(self, state: State) -> list[int]:
        return [player.seat for player in state.players if player.hand and _in_tie_break(state)]


def _in_tie_break(state: State) -> bool:
    return state.round.number > state.options["deals"]


_FIRST_DROP = {101: 20, 201: 25}
MOST_IN_A_SPLIT = 3


class Pool(ThirteenCard):
    name = "pool"
    title = "Pool Rummy"
    options = (
        Option("limit", 101, "The total that eliminates a player. Drops cost 20 and 40, or 25 and 50.", (101, 201)),
        *deal_options(
            first_drop=lambda options, _: _FIRST_DROP[options["limit"]],
            middle_drop=lambda options, _: 2 * _FIRST_DROP[options["limit"]],
        ),
        Option("rejoins", 0, "How often each player may buy back in after being eliminated.", between(0, 100), since=3),
        Option("rejoin_seconds", 30, "How long the next deal waits for them.", between(1, WEEK), since=3),
        Option("split", False, "The last two or three players may agree to share the pot.", since=3),
    )

    def last_round(self, options: Options) -> int:
        return 200

    def rounds(self, options: Options) -> None:
        return None

    def is_sure_of_another_round(self, state: State, player: Player) -> bool:
        limit = state.options["limit"]
        safe = [each for each in state.remaining if each.total + self._most_points(state, each) < limit]
        # Whoever wins the deal scores nothing, and so stays in unless a ruling has put them over the limit.
        may_win = [each for each in state.remaining if each.in_round and state.round.first_out is None]
        winner_stays = bool(may_win) and all(each is not player and each.total < limit for each in may_win)
        return player in safe and (len(safe) > 1 or winner_stays) and super().is_sure_of_another_round(state, player)

    def _most_points(self, state: State, player: Player) -> int:
        if player.outcome:
            return self.penalty(state, player, player.outcome) or 0
        return 0 if state.is_last_in_round(player) else state.options["max_points"]

    def elimination_total(self, options: Options) -> int:
        return options["limit"]

    def eliminated(self, state: State, totals: list[int]) -> list[int]:
        # Someone must be left to win, even if a leaver or a ruling puts all the rest over the limit.
        lowest = min(totals[player.seat] for player in state.remaining)
        limit = max(state.options["limit"], lowest + 1)
        return [player.seat for player in state.remaining if totals[player.seat] >= limit]

    def why_not_offered(self, options: Options, kind: MoveType) -> str | None:
        if kind in ("rejoin", "pass"):
            return None if options["rejoins"] else f"This game has no {kind}, since its option rejoins is 0."
        if kind == "offer_split":
            return None if options["split"] else "This game has no offer_split, since its option split is false."
        return super().why_not_offered(options, kind)

    def rejoins_left(self, state: State, player: Player) -> int:
        return 0 if player.bot else state.options["rejoins"] - sum(each["id"] == player.id for each in state.rejoins)

    def rejoin_offer(self, state: State) -> RejoinOffered | None:
        total = max(player.total for player in state.remaining) + 1
        seats = [seat for seat in state.scored[-1].data["eliminated"] if self.rejoins_left(state, state.players[seat])]
        affords_a_drop = total + state.options["first_drop"] < state.options["limit"]
        return {"seats": seats, "total": total} if seats and affords_a_drop else None

    def why_no_split(self, state: State) -> str | None:
        if not state.options["split"]:
            return super().why_no_split(state)
        if not state.scored:
            return "The pot can be split only once a deal has been scored."
        if not 1 < len(state.remaining) <= MOST_IN_A_SPLIT:
            return "The pot can be split only between the last two or three players."
        return "A bot cannot agree to a split." if any(player.bot for player in state.remaining) else None

    def split_shares(self, state: State) -> list[int]:
        """Gives each player who is left one share, and one for each first drop that they could still afford."""
        most, drop = state.options["limit"] - 1, state.options["first_drop"]
        drops = [max(0, most - player.total) // drop if drop else 0 for player in state.players]
        return [0 if player.gone else 1 + drops[player.seat] for player in state.players]
