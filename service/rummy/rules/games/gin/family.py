"""How a hand of Gin is played and scored, and the bonuses that end the game."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from types import MappingProxyType

from rummy.rules.cards import Arrangement, HandRules, ShownMeld, judge_groups, judge_meld
from rummy.rules.cards.notation import Card, Pack, without
from rummy.rules.games.gin.melds import POINTS, Layout, in_order, is_set, least_deadwood
from rummy.rules.table.commands import Move, MoveType
from rummy.rules.table.decision import Decision
from rummy.rules.table.events import Actor, FamilyEvent
from rummy.rules.table.evolve import throw
from rummy.rules.table.legal_moves import MAX_TURNS_IN_A_ROUND
from rummy.rules.table.options import Option, Options, between, table_options
from rummy.rules.table.payloads import (
    Bonus,
    BonusKind,
    GameFinished,
    Knocked,
    Outcome,
    RoundScored,
    ScoreRow,
    cards_shown,
)
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.score_sheet import SheetRow
from rummy.rules.table.state import Player, ScoredRound, State
from rummy.rules.table.turns import begin_turn, draw, held_card, one_is_left
from rummy.rules.table.variant import RoundDetails, Variant
from rummy.rules.table.visibility import Visibility

HAND_SIZE = 10
# A hand is drawn once a discard leaves only this many cards in the stock.
UNPLAYED_STOCK = 2

_BONUS = between(0, 10_000)
_HAND_RULES = HandRules(
    wild_rank=None,
    ace_high=False,
    limit_wilds=False,
    sets_repeat_suits=False,
    max_set_size=4,
    needs_sequences=False,
    ace_points=1,
    wild_points=0,
    max_points=None,
    declare_size=None,
)
_EXPLANATIONS: dict[Outcome, str] = {
    "knocked": "The cards in no meld are the knocker's deadwood. A knocker with less scores the difference.",
    "gin": "Every card is in a meld. Gin scores its bonus and the other hand's deadwood.",
    "big_gin": "All eleven cards are in melds. Big gin scores its bonus and the other hand's deadwood.",
    "shown": "The cards that are neither in a meld nor laid off are deadwood.",
    "undercut": "The knocker has as much deadwood or more, so this hand scores the difference and a bonus.",
    "drawn": "Nobody knocked before the hand ran out, so nobody scores.",
    "removed": "Leaving the game, or being removed from it, loses the game. The hand is not scored.",
    "last_left": "The other player is out of the game, so the hand is not scored.",
}


class Gin(Variant):
    family = name = "gin"
    title = "Gin Rummy"
    since = 3
    seats = between(2, 2)
    options = (
        *table_options(),
        Option("target", 100, "The total that ends the game.", between(1, 10_000), since=3),
        Option("rounds", 200, "Stop after this many rounds.", between(1, 200), since=3),
        Option("knock_limit", 10, "The most deadwood that may knock.", between(0, 100), since=3),
        Option("oklahoma", False, "The first discard's value is the knock limit. An ace allows only gin.", since=3),
        Option("gin_bonus", 25, "For knocking with no deadwood.", _BONUS, since=3),
        Option("big_gin_bonus", 31, "For melding all eleven cards.", _BONUS, since=3),
        Option("undercut_bonus", 25, "For having no more deadwood than the knocker.", _BONUS, since=3),
        Option("game_bonus", 100, "For reaching the target. Doubled if the loser never scored.", _BONUS, since=3),
        Option("box_bonus", 25, "For each hand won, added when the game ends.", _BONUS, since=3),
    )
    moves = MappingProxyType(
        {"offer": ("draw_discard", "pass"), "draw": ("draw_stock", "draw_discard"), "discard": ("discard", "knock")}
    )

    first_phase = "offer"
    totals_are = "points_won"
    highest_wins = True

    def last_round(self, options: Options) -> int:
        return options["rounds"]

    def rounds(self, options: Options) -> None:
        return None

    def is_sure_of_another_round(self, state: State, player: Player) -> bool:
        return False  # any hand may take a total to the target

    def next_to_be_dealt(self, state: State) -> list[Player]:
        return super().next_to_be_dealt(state) if max(state.totals) < state.options["target"] else []

    def winners(self, state: State) -> list[int]:
        """Leaves out the bonuses of the game's end, which never change who won, even after an adjustment."""
        totals = {player.seat: player.total - _sum_for(player.seat, state.bonuses) for player in state.remaining}
        leaders = [player for player in state.remaining if totals[player.seat] == max(totals.values())]
        return [player.seat for player in self.after_one_deal(state, leaders)]

    def finish(self, state: State) -> GameFinished:
        winners, options = self.winners(state), state.options
        earned: list[tuple[int, BonusKind, int]] = []
        if len(winners) == 1 and state.totals[winner := winners[0]] >= options["target"]:
            earned.append((winner, "game", options["game_bonus"]))
            if not _has_scored(state, 1 - winner):
                earned.append((winner, "shutout", options["game_bonus"]))
        hands_won = Counter(scored.data["winner"] for scored in state.scored)
        earned += [(player.seat, "box", hands_won[player.seat] * options["box_bonus"]) for player in state.players]
        bonuses = _bonuses(earned)
        totals = [player.total + _sum_for(player.seat, bonuses) for player in state.players]
        return {"winners": winners, "totals": totals, "bonuses": bonuses}

    def pack(self, options: Options) -> Pack:
        return Pack(decks=1, jokers_per_deck=0)

    def hand_size(self, round_number: int) -> int:
        return HAND_SIZE

    def dealer_stays(self, state: State) -> bool:
        return state.scored[-1].data["winner"] is None

    def round_details(self, state: State) -> RoundDetails:
        return {"knock_limit": knock_limit(state), "just_taken": just_taken(state)}

    def why_not(self, state: State, kind: MoveType) -> tuple[str, str] | None:
        if kind not in self.moves[state.phase]:
            return "wrong_phase", {
                "offer": "The first discard is on offer. Take it, or pass.",
                "draw": "Draw a card first.",
                "discard": "You have drawn this turn. Discard or knock.",
            }[state.phase]
        if kind == "draw_discard" and state.round.top_was_dealt and state.round.turns == 3:
            return "discard_not_available", "Both players passed the first discard. Draw from the stock."
        return None

    def play(self, decision: Decision, move: Move, actor: Actor) -> None:
        state = decision.state
        match move.type:
            case "draw_stock" | "draw_discard":
                draw(decision, move, actor)
                return
            case "pass":
                decision.emit("discard_passed", actor, {"seat": move.seat})
            case "discard":
                decision.emit("card_discarded", actor, {"seat": move.seat, "card": _throwable(state, move.card)})
            case "knock":
                decision.emit("player_knocked", actor, _knock(state, move))
        self.pass_turn(decision)

    def discard_for_player(self, decision: Decision, actor: Actor) -> None:
        state = decision.state
        player, card = state.players[state.turn.seat], state.drawn
        if taken := just_taken(state):
            if POINTS.keys() >= set(player.hand):
                card = _dearest_loose(player.hand, taken)
            else:  # a verifier that cannot see the hand believes the log, if its card could have been thrown
                claim = decision.claim_about(player.seat)
                others = [each for each in player.hand if each != taken]
                card = next((each for each in others if claim and claim["data"].get("card") == each), others[0])
        decision.emit("card_discarded", actor, {"seat": player.seat, "card": _throwable(state, card)})

    def next_to_play(self, state: State) -> Iterator[Player]:
        return iter(state.clockwise_from(state.turn.seat)[: max(0, len(state.round.stock) - UNPLAYED_STOCK)])

    def pass_turn(self, decision: Decision) -> None:
        state, table = decision.state, decision.state.round
        if table.first_out is not None:
            decision.end_round("knocked")
        elif one_is_left(state):
            decision.end_round("last_left")
        elif len(table.stock) <= UNPLAYED_STOCK:
            decision.end_round("stock_out")
        elif table.turns >= MAX_TURNS_IN_A_ROUND:
            decision.end_round("turn_limit")
        else:
            begin_turn(decision, 1 - state.turn.seat, "offer" if table.top_was_dealt and table.turns == 1 else "draw")

    def evolve(self, state: State, event: FamilyEvent) -> None:
        match event["type"]:
            case "discard_passed":
                state.players[event["data"]["seat"]].misses = 0
            case "player_knocked":
                data = event["data"]
                player = state.players[data["seat"]]
                if data["card"]:
                    throw(state, player, data["card"], event["actor"])
                player.outcome, player.declared_melds, player.misses = "knocked", tuple(data["melds"]), 0
                player.show(cards_shown(data))
                state.round.first_out, state.drawn = player.seat, None

    def move_behind(self, state: State, event: FamilyEvent) -> Move | None:
        match event["type"]:
            case "discard_passed":
                return Move(event["data"]["seat"], "pass")
            case "player_knocked":
                data = event["data"]
                return Move(data["seat"], "knock", data["card"], [meld["cards"] for meld in data["melds"]])
        return None

    def hand_rules(self, options: Options, wild_rank: str | None) -> HandRules:
        return _HAND_RULES

    def arrange(self, cards: Sequence[Card], rules: HandRules) -> Arrangement:
        return arranged(cards)

    def best_play(self, cards: Sequence[Card], rules: HandRules, taken: Card | None) -> tuple[Card | None, Arrangement]:
        if len(cards) == HAND_SIZE + 1 and not least_deadwood(cards).deadwood:
            return None, arranged(cards)
        discard = _best_discard(cards, taken)
        return discard, arranged(set(cards) - {discard})

    def verdict_on(self, hand: Arrangement, options: Options) -> Arrangement:
        """Says whether the hand can knock. Its caller gives Oklahoma's limit for the hand as `knock_limit`."""
        size = len(hand.loose) + sum(len(meld.cards) for meld in hand.melds if meld.kind != "invalid")
        reason = _why_no_knock(size, hand.points, options["knock_limit"])
        return replace(hand, can_declare=reason is None, reasons=(reason,) if reason else ())

    def penalty(self, state: State, player: Player, outcome: Outcome) -> int | None:
        return 0 if outcome == "removed" else None

    def score(self, decision: Decision) -> RoundScored:
        state = decision.state
        winner, rows = (None, _unscored(state)) if state.round.first_out is None else _showdown(state)
        return {"round": state.round.number, "winner": winner, "players": rows, "eliminated": []}

    def working(self, state: State, scored: ScoredRound, row: SheetRow, visibility: Visibility) -> SheetRow:
        row["explanation"] = _EXPLANATIONS[row["outcome"]]
        if scored.data["winner"] is None:
            return {**row, "basis": "unscored"}
        row["counted"] = [{"card": card, "points": POINTS[card]} for card in row["loose"]]
        return {**row, "uncapped_points": row["points"], "counted_because": "not_melded" if row["loose"] else None}


def arranged(cards: Iterable[Card]) -> Arrangement:
    """Arranges a hand just as the referee does for a knock that names no melds."""
    layout = least_deadwood(cards)
    return judge_groups(layout.melds, _HAND_RULES, layout.loose)


def knock_limit(state: State) -> int:
    if not state.options["oklahoma"]:
        return state.options["knock_limit"]
    return 0 if state.round.upcard[0] == "A" else POINTS[state.round.upcard]


def just_taken(state: State) -> Card | None:
    """Returns the card that was taken from the discards in this turn. With one deck, no other card can equal it."""
    return state.drawn if state.drawn in state.players[state.turn.seat].taken else None


def _throwable(state: State, card: Card | None) -> Card:
    card = held_card(state.players[state.turn.seat], card)
    if card == just_taken(state):
        raise Refusal("discard_not_allowed", f"You took {card} from the discards in this turn. Throw another card.")
    return card


def _dearest_loose(hand: Sequence[Card], taken: Card) -> Card:
    """Picks the clock's discard. With nothing else loose, that is the card whose loss leaves the least deadwood."""
    if loose := [card for card in least_deadwood(hand).loose if card != taken]:
        return loose[-1]
    return _best_discard(hand, taken)


def _best_discard(hand: Sequence[Card], taken: Card | None) -> Card:
    """Returns the card whose loss leaves the least deadwood, and among equals the highest."""
    others = [card for card in in_order(hand) if card != taken]
    return min(reversed(others), key=lambda card: least_deadwood(set(hand) - {card}).deadwood)


def _knock(state: State, move: Move) -> Knocked:
    hand = state.players[move.seat].hand
    if move.card is not None:
        hand = without(hand, _throwable(state, move.card))
    layout = least_deadwood(hand) if move.melds is None else _as_sent(hand, move.melds)
    if reason := _why_no_knock(len(hand), layout.deadwood, knock_limit(state)):
        raise Refusal("invalid_knock", reason, loose=layout.loose, reasons=[reason])
    melds = _shown(layout)
    return {"seat": move.seat, "card": move.card, "melds": melds, "loose": layout.loose, "deadwood": layout.deadwood}


def _as_sent(hand: Sequence[Card], groups: Sequence[Sequence[Card]]) -> Layout:
    sent = Counter(card for group in groups for card in group)
    if extra := " ".join((sent - Counter(hand)).elements()):
        raise Refusal("card_not_in_hand", f"The melds use {extra}, which you would not hold after this knock.")
    for group in groups:
        if why := judge_meld(group, _HAND_RULES).reason:
            reason = f"{' '.join(group)} is not a meld. {why} Leave deadwood out of the melds."
            raise Refusal("invalid_knock", reason, reasons=[reason])
    return Layout([tuple(in_order(group)) for group in groups], in_order(set(hand) - set(sent)), [])


def _why_no_knock(size: int, deadwood: int, limit: int) -> str | None:
    if size == HAND_SIZE + 1 and deadwood:
        return f"A knock with no discard is big gin, for which all eleven cards must meld. These leave {deadwood}."
    if size not in (HAND_SIZE, HAND_SIZE + 1):
        return f"A knock needs {HAND_SIZE} cards, and this has {size}."
    if deadwood > limit:
        return f"The deadwood is {deadwood}, and " + (
            f"a knock needs {limit} or less." if limit else "only gin may knock."
        )
    return None


def _shown(layout: Layout) -> list[ShownMeld]:
    return [{"kind": "set" if is_set(meld) else "pure_sequence", "cards": list(meld)} for meld in layout.melds]


def _showdown(state: State) -> tuple[int, list[ScoreRow]]:
    """Scores a knock against the best defence. Returns the hand's winner, and a row for each seat."""
    knocker, defender = sorted(state.players, key=lambda player: player.outcome != "knocked")
    knock = _as_sent(knocker.hand, [meld["cards"] for meld in knocker.declared_melds])
    defence = least_deadwood(defender.hand, knock.melds if knock.deadwood else ())
    difference, options = defence.deadwood - knock.deadwood, state.options

    outcomes: tuple[Outcome, Outcome]
    earned: list[tuple[int, BonusKind, int]]
    if len(knocker.hand) > HAND_SIZE:
        winner, outcomes, earned = knocker, ("big_gin", "shown"), [(knocker.seat, "big_gin", options["big_gin_bonus"])]
    elif not knock.deadwood:
        winner, outcomes, earned = knocker, ("gin", "shown"), [(knocker.seat, "gin", options["gin_bonus"])]
    elif difference > 0:
        winner, outcomes, earned = knocker, ("knocked", "shown"), []
    else:
        winner, outcomes = defender, ("knocked", "undercut")
        earned = [(defender.seat, "undercut", options["undercut_bonus"])]

    rows = [_row(knocker, outcomes[0], knock), _row(defender, outcomes[1], defence)]
    rows.sort(key=lambda row: row["seat"])
    rows[winner.seat]["bonuses"] = _bonuses(earned)
    rows[winner.seat]["total"] += abs(difference) + sum(points for _, _, points in earned)
    return winner.seat, rows


def _unscored(state: State) -> list[ScoreRow]:
    outcome: Outcome = "drawn" if all(player.in_round for player in state.players) else "last_left"
    return [_row(player, player.outcome or outcome, Layout([], [], [])) for player in state.players]


def _row(player: Player, outcome: Outcome, layout: Layout) -> ScoreRow:
    return {
        "seat": player.seat,
        "outcome": outcome,
        "points": layout.deadwood,
        "melds": _shown(layout),
        "loose": layout.loose,
        "laid_off": layout.laid_off,
        "bonuses": [],
        "total": player.total,
    }


def _bonuses(earned: Iterable[tuple[int, BonusKind, int]]) -> list[Bonus]:
    return [{"seat": seat, "kind": kind, "points": points} for seat, kind, points in earned if points]


def _sum_for(seat: int, bonuses: Iterable[Bonus]) -> int:
    return sum(bonus["points"] for bonus in bonuses if bonus["seat"] == seat)


def _has_scored(state: State, seat: int) -> bool:
    return any(scored.data["players"][seat]["total"] > scored.totals_before[seat] for scored in state.scored)
