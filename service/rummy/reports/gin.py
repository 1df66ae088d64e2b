"""Gin in words: how to play it, its own events, its scored hands, and its knocks."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from rummy.reports import words
from rummy.rules.cards import judge_groups
from rummy.rules.games.gin.family import arranged, just_taken, knock_limit
from rummy.rules.table import events
from rummy.rules.table.costs import MAX_MISSES
from rummy.rules.table.options import Options
from rummy.rules.table.payloads import Outcome, RoundOverReason
from rummy.rules.table.score_sheet import SheetRow
from rummy.rules.table.state import State
from rummy.text import counted

if TYPE_CHECKING:
    from rummy.reports.declarations import Declaration

_OUTCOMES: dict[Outcome, str] = {
    "knocked": "knocked",
    "gin": "went gin",
    "big_gin": "went big gin",
    "shown": "shows the hand",
    "undercut": "undercuts",
    "drawn": "did not knock",
    "last_left": "was the last one left",
    "removed": "was removed",
}
ROUND_OVER: dict[RoundOverReason, str] = {
    "knocked": "The round is over.",
    "stock_out": "Only two cards are left in the stock, so the round is drawn.",
    "last_left": "One player is left, so the round is over.",
    "turn_limit": "The round has reached its limit of turns, and is drawn.",
}


def how_to_play(state: State) -> dict[str, list[str]]:
    options = state.options
    misses = [
        "After that you pass, or your turn is skipped, or the card that you drew is thrown.",
        "If that card came from the discards, your dearest loose card is thrown in its place.",
        f"Missing {MAX_MISSES} turns in a row is the same as leaving.",
    ]
    return {
        "The aim": [
            "Put your ten cards in melds, and knock when those that are left over count for little.",
            f"The first to score {counted(options['target'], 'point')} wins the game.",
            f"If nobody has after {counted(options['rounds'], 'round')}, the higher total wins.",
        ],
        "Your turn": [
            "Draw the top card of the stock or of the discards. Then discard one card, or knock.",
            "You cannot throw a card in the turn in which you took it from the discards.",
        ],
        "The first discard": [
            "The player who did not deal may take it or pass, and then the dealer may.",
            "If both pass, the first of them draws from the stock.",
        ],
        "Melds": [
            "A sequence is 3 or more cards of one suit in a row, and an ace is low.",
            "A set is 3 or 4 cards of one rank. Nothing is wild.",
            "Cards in no meld are deadwood. An ace counts 1, a number card its number, and a jack, queen or king 10.",
        ],
        "Knocking": _knocking(options),
        "Points": _points(options),
        "Leaving": ["If you leave, you lose the game."],
        "The clock": words.clock(options, misses),
    }


def _knocking(options: Options) -> list[str]:
    if options["oklahoma"]:
        limit = "The first discard's value is the most deadwood that may knock, and an ace allows only gin."
    else:
        limit = _limit(options["knock_limit"])
    return [
        "To knock is to throw a card and show your hand.",
        limit,
        "A knock with no deadwood is gin. If all eleven cards meld, knock with no discard, for big gin.",
        "The referee melds the other hand as well as it can be, and lays its cards off on your melds, but not on gin.",
        "If a discard leaves two cards in the stock, the round is drawn, and nobody scores.",
    ]


def _points(options: Options) -> list[str]:
    return [
        "The knocker scores the difference in deadwood.",
        f"If the other player has as little or less, they score it, and {options['undercut_bonus']} for the undercut.",
        f"Gin scores {options['gin_bonus']} and big gin {options['big_gin_bonus']}, plus the other hand's deadwood.",
        f"Whoever reaches {options['target']} adds {options['game_bonus']}, or twice that if the loser never scored.",
        f"As the game ends, each player adds {options['box_bonus']} for each round won.",
        "These last bonuses never change who won.",
    ]


def _limit(limit: int) -> str:
    return f"A knock needs deadwood of {limit} or less." if limit else "Only gin may knock."


def round_rules(state: State) -> str:
    return _limit(knock_limit(state))


def own_event(who: str, event: events.FamilyEvent | events.CardDiscarded) -> str:
    match event["type"]:
        case "card_discarded":
            return f"The {event['actor']} discards {event['data']['card']} for {who}."
        case "discard_passed":
            return f"{who} passes the first discard."
        case "player_knocked":
            data = event["data"]
            melds = words.melds(data["melds"]) or "no meld"
            if data["card"] is None:
                return f"{who} goes big gin with {melds}."
            if not data["deadwood"]:
                return f"{who} discards {data['card']} and goes gin with {melds}."
            deadwood = f"{words.cards(data['loose'])}, which counts {data['deadwood']}"
            return f"{who} discards {data['card']} and knocks with {melds}. Deadwood: {deadwood}."
    raise ValueError("The event belongs to another game.")


def scored_hand(state: State, row: SheetRow) -> str:
    said = f"{words.name(state, row['seat'])} {_OUTCOMES[row['outcome']]}"
    if row["basis"] == "unscored":
        return f"{said}: no score, total {row['total']}."
    said += f": deadwood {row['points']}, scores {row['change']}, total {row['total']}."
    if row["melds"]:
        said += f" Melds: {words.melds(row['melds'])}."
    if row["laid_off"]:
        melds = state.scored[-1].data["players"][1 - row["seat"]]["melds"]
        laid = (f"{each['card']} on {words.cards(melds[each['meld']]['cards'])}" for each in row["laid_off"])
        said += f" Laid off: {', '.join(laid)}."
    if row["counted"]:
        said += f" Deadwood: {words.added_up(row['counted'])} = {row['points']}."
    return " ".join([said, *(words.bonus(state, bonus) for bonus in row["bonuses"])])


def logged_declaration(before: State, event: events.Event, public: "Declaration") -> "Declaration | None":
    if event["type"] != "player_knocked":
        return None
    data = event["data"]
    return {
        **public,
        "verdict": "valid",
        "card": data["card"],
        "melds": [{**meld, "reason": None} for meld in data["melds"]],
        "loose": data["loose"],
        "could_have_won": True,
    }


def refused_declaration(before: State, attempt: Mapping[str, Any], public: "Declaration") -> "Declaration":
    card, groups = attempt["move"].get("card"), attempt["move"].get("melds")
    hand, rules = before.players[attempt["seat"]].hand, before.hand_rules
    kept = [each for each in hand if each != card]
    if groups is None:
        judged = arranged(kept)
    else:
        judged = judge_groups(groups, rules, [each for each in kept if not any(each in group for group in groups)])
    discard, best = before.rules.best_play(hand, rules, just_taken(before))
    return {
        **public,
        "card": card,
        "melds": [meld.as_json() for meld in judged.melds],
        "melds_sent": groups is not None,
        "loose": list(judged.loose),
        "reasons": [attempt["detail"]],
        "could_have_won": best.points <= knock_limit(before),
        "best": {
            "discard": discard,
            "melds": [meld.as_json() for meld in best.melds],
            "loose": list(best.loose),
            "points": best.points,
        },
    }
