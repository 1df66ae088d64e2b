"""How a round of the classic games is played and scored: draw and discard until someone declares."""

from collections import Counter
from collections.abc import Iterator, Sequence
from types import MappingProxyType

from rummy.rules.cards import Arrangement, HandRules, best_arrangement, judge_declaration, judge_groups
from rummy.rules.cards.notation import HIDDEN, Card, Pack, without
from rummy.rules.table import events
from rummy.rules.table.commands import Move, MoveType
from rummy.rules.table.decision import Decision
from rummy.rules.table.events import Actor, Event, FamilyEvent
from rummy.rules.table.evolve import throw
from rummy.rules.table.legal_moves import MAX_TURNS_IN_A_ROUND
from rummy.rules.table.options import Option, Options, between, table_options
from rummy.rules.table.payloads import HandScore, Outcome, RoundScored, ScoreRow, WrongHand
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.score_sheet import EXPLANATIONS, SheetRow, counted_because, counted_cards
from rummy.rules.table.state import Player, ScoredRound, State
from rummy.rules.table.turns import begin_turn, draw, held_card, one_is_left
from rummy.rules.table.variant import Variant
from rummy.rules.table.visibility import Visibility

DECKS = Option("decks", 2, "Decks of 52 cards in the pack.", between(2, 4))


def classic_options(jokers_per_deck: int, decks: Option = DECKS, most_seats: int = 6) -> tuple[Option, ...]:
    return (
        *table_options(most_seats),
        decks,
        Option("jokers_per_deck", jokers_per_deck, "Printed jokers added for each deck.", between(0, 2)),
    )


class Classic(Variant):
    """By default penalty points add up, the lowest total wins, and nobody drops."""

    family = "classic"
    moves = MappingProxyType({"draw": ("draw_stock", "draw_discard", "drop"), "discard": ("discard", "declare")})

    final_turns = False  # after one player is out, each other has one more turn
    false_declaration_stands = False  # accepted and penalised, rather than refused
    fewest_for_a_drop = 2  # players dealt in, where the variant has a drop

    def pack(self, options: Options) -> Pack:
        return Pack(options["decks"], options["jokers_per_deck"])

    def is_sure_of_another_round(self, state: State, player: Player) -> bool:
        return state.round.number < (self.rounds(state.options) or self.last_round(state.options))

    def may_take_discard(self, state: State) -> bool:
        return True

    def why_no_drop(self, state: State) -> str | None:
        return f"{self.title} has no drop."

    def why_not(self, state: State, kind: MoveType) -> tuple[str, str] | None:
        if kind in ("discard", "declare"):
            return None if state.phase == "discard" else ("wrong_phase", "Draw a card first.")
        if kind == "drop" and (reason := self.why_no_drop(state)):
            return "drop_not_allowed", f"{reason} Play on, or leave the game."
        if state.phase == "discard":
            return "wrong_phase", "You have drawn this turn. Discard or declare."
        if kind == "draw_discard" and not self.may_take_discard(state):
            return "discard_not_available", "A wild that a player discarded cannot be taken. Draw from the stock."
        return None

    def play(self, decision: Decision, move: Move, actor: Actor) -> None:
        state, player = decision.state, decision.state.players[move.seat]
        match move.type:
            case "draw_stock" | "draw_discard":
                draw(decision, move, actor)
                return
            case "discard":
                decision.emit("card_discarded", actor, {"seat": move.seat, "card": held_card(player, move.card)})
            case "declare":
                self._declare(decision, player, actor, held_card(player, move.card), move.melds)
            case "drop":
                points = self.penalty(state, player, "dropped")
                decision.emit("player_dropped", actor, {"seat": move.seat, "points": points})
        self.pass_turn(decision)

    def _declare(
        self, decision: Decision, player: Player, actor: Actor, card: Card, groups: Sequence[Sequence[Card]] | None
    ) -> None:
        hand, rules = without(player.hand, card), decision.state.hand_rules
        if groups is None:
            judged = best_arrangement(hand, rules)
        else:
            _require_whole_hand(groups, hand, card)
            judged = judge_as_sent(groups, rules, decision.state.rules_version)

        if judged.can_declare:
            decision.emit(
                "hand_declared",
                actor,
                {"seat": player.seat, "card": card, "verdict": "valid", "melds": judged.shown_melds()},
            )
            return
        melds, loose, reasons = [meld.as_json() for meld in judged.melds], list(judged.loose), list(judged.reasons)
        if not self.false_declaration_stands:
            detail = f"This hand cannot go out. {' '.join(reasons)}"
            raise Refusal("invalid_declaration", detail, melds=melds, loose=loose, reasons=reasons)
        secret: WrongHand = {"melds": melds, "loose": loose, "reasons": reasons, "melds_sent": groups is not None}
        decision.emit("hand_declared", actor, {"seat": player.seat, "card": card, "verdict": "wrong"}, secret)

    def discard_for_player(self, decision: Decision, actor: Actor) -> None:
        state = decision.state
        assert state.drawn
        decision.emit("card_discarded", actor, {"seat": state.turn.seat, "card": state.drawn})

    def next_to_play(self, state: State) -> Iterator[Player]:
        """Yields the players who follow this turn. Final turns stop at whoever went out first."""
        for player in state.clockwise_from(state.turn.seat):
            if player.seat == state.round.first_out:
                return
            if player.in_round:
                yield player

    def pass_turn(self, decision: Decision) -> None:
        state = decision.state
        if state.round.first_out is not None and not self.final_turns:
            decision.end_round("declared")
        elif one_is_left(state):
            decision.end_round("last_left")
        elif (player := next(self.next_to_play(state), None)) is None:
            decision.end_round("declared")
        elif state.round.turns >= MAX_TURNS_IN_A_ROUND:
            decision.end_round("turn_limit")
        else:
            if not state.round.stock:
                _reshuffle(decision)
            begin_turn(decision, player.seat)

    def evolve(self, state: State, event: FamilyEvent) -> None:
        match event["type"]:
            case "hand_declared":
                _hand_declared(state, event)
            case "stock_reshuffled":
                _stock_reshuffled(state, event)
            case "player_dropped":
                player = state.players[event["data"]["seat"]]
                player.outcome, player.misses = "dropped", 0

    def move_behind(self, state: State, event: FamilyEvent) -> Move | None:
        match event["type"]:
            case "hand_declared":
                seat, card = event["data"]["seat"], event["data"]["card"]
                return Move(seat, "declare", card, _melds_sent(state.players[seat].hand, event))
            case "player_dropped":
                return Move(event["data"]["seat"], "drop")
        return None

    def score(self, decision: Decision) -> RoundScored:
        state = decision.state
        rows = {player.seat: self._score_hand(decision, player) for player in state.players if player.hand}
        winner = _winner(state, rows)
        if not self.winners_hand_counts:
            rows[winner]["points"] = 0
        totals = self.totals_after(state, winner, {seat: row["points"] for seat, row in rows.items()})
        return {
            "round": state.round.number,
            "winner": winner,
            "players": [{**row, "total": totals[seat]} for seat, row in rows.items()],
            "eliminated": self.eliminated(state, totals),
        }

    def _score_hand(self, decision: Decision, player: Player) -> HandScore:
        state = decision.state
        outcome: Outcome = player.outcome or ("last_left" if state.is_last_in_round(player) else "shown")
        row: HandScore = {"seat": player.seat, "outcome": outcome, "points": 0, "melds": [], "loose": []}

        if outcome == "declared":
            row["melds"] = list(player.declared_melds)
        elif (penalty := self.penalty(state, player, outcome)) is not None:
            row["points"] = penalty
        elif outcome != "last_left" or self.winners_hand_counts:
            best = best_arrangement(player.hand, state.hand_rules)
            row["points"] = best.points
            if outcome != "removed":
                row["melds"], row["loose"] = best.shown_melds(), list(best.loose)
            elif claim := decision.claim_about(player.seat):
                row["points"] = _claimed_points(state, player, claim)
        return row

    def totals_after(self, state: State, winner: int, points: dict[int, int]) -> list[int]:
        if not self.losers_pay_winner:
            return [player.total + points.get(player.seat, 0) for player in state.players]
        totals = [player.total - points.get(player.seat, 0) for player in state.players]
        totals[winner] += sum(points.values())
        return totals

    def eliminated(self, state: State, totals: list[int]) -> list[int]:
        return []

    def is_solvers_choice(self, row: ScoreRow) -> bool:
        return row["outcome"] != "declared" and bool(row["melds"] or row["loose"])

    def working(self, state: State, scored: ScoredRound, row: SheetRow, visibility: Visibility) -> SheetRow:
        seat = row["seat"]
        if self.penalty(state, state.players[seat], row["outcome"]) is not None:
            return {**row, "basis": "penalty", "explanation": EXPLANATIONS[row["outcome"]]}
        if seat == scored.data["winner"] and not self.winners_hand_counts:
            return {**row, "basis": "winner", "explanation": "The winner of the round scores no points."}

        rules = self.hand_rules(state.options, scored.wild_rank)
        if row["melds"] or row["loose"]:
            hand = judge_declaration([meld["cards"] for meld in row["melds"]], rules, row["loose"])
        elif visibility.sees(seat, scored.seq):
            hand = best_arrangement(scored.hands[seat], rules)
            row["melds"], row["loose"] = hand.shown_melds(), list(hand.loose)
        else:
            return row
        because = row["counted_because"] = counted_because(hand, rules)
        row["explanation"] = EXPLANATIONS[because] if because else "Every card is in a meld."
        if hand.points < hand.uncapped_points:
            row["basis"] = "cap"
            row["explanation"] += f" They come to {hand.uncapped_points}, which is capped at {hand.points}."
        return {**row, "counted": counted_cards(hand), "uncapped_points": hand.uncapped_points}


def judge_as_sent(groups: Sequence[Sequence[Card]], rules: HandRules, rules_version: int) -> Arrangement:
    """Judges a declaration's groups by the game's own version. Before version 3, spare wilds made it wrong."""
    return (judge_declaration if rules_version >= 3 else judge_groups)(groups, rules)


def _require_whole_hand(groups: Sequence[Sequence[Card]], hand: Sequence[Card], discard: Card) -> None:
    sent, held = Counter(card for group in groups for card in group), Counter(hand)
    if extra := " ".join((sent - held).elements()):
        raise Refusal("card_not_in_hand", f"The melds use {extra}, which you do not hold after discarding {discard}.")
    if missing := " ".join((held - sent).elements()):
        raise Refusal("invalid_declaration", f"The melds leave out {missing}. Send every card but the discard.")


def _reshuffle(decision: Decision) -> None:
    table = decision.state.round
    stock = decision.shuffler(f"reshuffle:{table.number}:{table.reshuffles + 1}").shuffled(table.discards[:-1])
    decision.emit("stock_reshuffled", "referee", {"count": len(stock)}, {"stock": stock})


def _hand_declared(state: State, event: events.HandDeclared) -> None:
    data = event["data"]
    player = state.players[data["seat"]]
    throw(state, player, data["card"], event["actor"])
    if data["verdict"] == "wrong":
        player.outcome = "wrong_declaration"
        state.wrong_declarations += 1
        return
    player.outcome, player.declared_melds = "declared", tuple(data["melds"])
    player.show(card for meld in data["melds"] for card in meld["cards"])
    if state.round.first_out is None:
        state.round.first_out = player.seat


def _stock_reshuffled(state: State, event: events.StockReshuffled) -> None:
    table, secret = state.round, event["secret"]
    table.stock = tuple(secret["stock"]) if secret else (HIDDEN,) * event["data"]["count"]
    table.discards = table.discards[-1:]
    table.reshuffles += 1


def _melds_sent(hand: tuple[Card, ...], event: events.HandDeclared) -> list[list[Card]] | None:
    data, secret = event["data"], event["secret"]
    if data["verdict"] == "valid":
        return [meld["cards"] for meld in data["melds"]]
    if secret is not None:
        return [meld["cards"] for meld in secret["melds"]] if secret["melds_sent"] else None
    # The melds are redacted. Any hand can be grouped wrongly, and single cards give the same verdict.
    return [[card] for card in (without(hand, data["card"]) if data["card"] in hand else hand)]


def _winner(state: State, rows: dict[int, HandScore]) -> int:
    if state.round.first_out is not None:
        return state.round.first_out
    # `min` keeps the first of equals, which is the earliest from the dealer's left.
    standing = [player.seat for player in state.clockwise_from(state.round.dealer) if player.in_round]
    return min(standing, key=lambda seat: rows[seat]["points"])


def _claimed_points(state: State, player: Player, claim: Event) -> int:
    """Returns the points that the log gives a hand which is scored but never shown, within what it could count."""
    rows = claim["data"]["players"] if claim["type"] == "round_scored" else []
    points = next((row["points"] for row in rows if row["seat"] == player.seat and type(row["points"]) is int), 0)
    return min(max(points, 0), max(state.hand_rules.points_by_card.values()) * len(player.hand))
