"""The classic family in words: how to play it, its own events, its scored hands, and its declarations."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, cast

from rummy.reports import words
from rummy.rules.cards import HandRules, best_arrangement, best_discard
from rummy.rules.cards.melds import WILD
from rummy.rules.cards.notation import JOKER, Card, without
from rummy.rules.games import CLASSIC
from rummy.rules.games.classic.family import Classic, judge_as_sent
from rummy.rules.table import events
from rummy.rules.table.costs import MAX_MISSES
from rummy.rules.table.options import Options
from rummy.rules.table.payloads import Outcome, RoundOverReason
from rummy.rules.table.score_sheet import EXPLANATIONS, SheetRow
from rummy.rules.table.state import State
from rummy.text import counted

if TYPE_CHECKING:
    from rummy.reports.declarations import BestPlay, Declaration

_WILD_RANKS = {"A": "Aces", "T": "10s", "J": "Jacks", "Q": "Queens", "K": "Kings"}
_OUTCOMES: dict[Outcome, str] = {
    "declared": "declared",
    "last_left": "was the last one left",
    "shown": "shows the hand",
    "dropped": "dropped",
    "wrong_declaration": "declared wrongly",
    "removed": "was removed",
    "sat_out": "missed three turns",
}
ROUND_OVER: dict[RoundOverReason, str] = {
    "declared": "The round is over.",
    "last_left": "One player is left, so the round is over.",
    "turn_limit": "The round has reached its limit of turns, and is scored as the hands stand.",
}


def how_to_play(state: State) -> dict[str, list[str]]:
    variant, options = CLASSIC[state.variant], state.options
    rules = variant.hand_rules(options, None)
    return {
        "The aim": _aim(variant, options),
        "Your turn": ["Draw the top card of the stock or of the discards. Then discard one card, or declare."],
        "Melds": _melds(rules),
        "Wilds": _wilds(variant, options, rules, state.rules_version),
        "Declaring": _declaring(variant, options, rules),
        "Points": _points(rules),
        "Dropping and leaving": _giving_up(options, len(state.players), variant),
        "Rejoining and splitting": _rejoining_and_splitting(options),
        "The clock": _clock(variant, options),
    }


def _aim(variant: Classic, options: Options) -> list[str]:
    text = ["Be the first to put all your cards in melds."]
    if rounds := variant.rounds(options):
        text.append("There is one round." if rounds == 1 else f"There are {rounds} rounds.")
    if rounds and (first := variant.hand_size(1)) != (last := variant.hand_size(rounds)):
        text.append(f"Your hand grows from {first} cards in the first to {last} in the last.")
    if variant.totals_are == "chips":
        text.append(f"You start with {variant.starting_total(options)} chips.")
    if variant.losers_pay_winner:
        text.append("The losers of a round pay their points to its winner, and the highest total wins the game.")
    elif "limit" in options:
        text.append(f"Points add up, and you are out once you have {options['limit']}. The last player left wins.")
    else:
        text.append("Points add up, and the lowest total wins the game.")
    if options.get("tie_break"):
        text.append("Tied leaders play one more round to find the winner.")
    return text


def _melds(rules: HandRules) -> list[str]:
    size = {None: "3 or more", 3: "3"}.get(rules.max_set_size, f"3 to {rules.max_set_size}")
    return [
        "A sequence is 3 or more cards of one suit in a row. It is pure if no wild stands for another card in it.",
        "An ace is high or low, but king, ace, 2 is no sequence." if rules.ace_high else "An ace is low.",
        f"A set is {size} cards of one rank, {'in any suits' if rules.sets_repeat_suits else 'with no suit twice'}.",
    ]


def _wilds(variant: Classic, options: Options, rules: HandRules, rules_version: int) -> list[str]:
    text = ["Jokers are wild."] if options["jokers_per_deck"] else []
    if variant.cuts_a_card(options):
        text.append("A card is cut in each round, and every card of its rank is wild. A cut joker makes aces wild.")
    elif variant.wild_rank(1, None):
        text.append("The rank that matches the size of the hand is wild, so threes are wild in the first round.")
    if not text:
        return ["This game has no wilds."]
    text.append("A wild can stand for any card.")
    if rules.limit_wilds:
        text.append("A meld may not have more wilds than natural cards.")
        if rules.wild_rank_always_wild:
            text.append("A card of the wild rank counts as a wild even in its own place.")
    if rules_version >= 3:
        text.append("When you declare, one or two spare wilds may stand apart, if your melds have room for them.")
    if options.get("take_discarded_wilds") is False:
        text.append("You cannot take a wild that a player has discarded.")
    return text


def _declaring(variant: Classic, options: Options, rules: HandRules) -> list[str]:
    text = ["You can declare when every card but the one that you throw is in a meld."]
    if rules.needs_sequences:
        text.append("You need two sequences, and one of them must be pure.")
    if variant.final_turns:
        text.append("Each of the others then has one last turn.")
    if variant.false_declaration_stands:
        text.append(f"A wrong declaration costs {options['max_points']} points, and puts you out of the round.")
    return text


def _card_points(rules: HandRules) -> str:
    points = dict.fromkeys("JQK", 10) | {"A": rules.ace_points, WILD: rules.wild_points} | dict(rules.house_points)
    parts = [f"a jack {points['J']}", f"a queen {points['Q']}", f"a king {points['K']}"]
    if points["J"] == points["Q"] == points["K"]:
        parts = [f"a jack, queen or king {points['K']}"]
    parts.append(f"an ace {points['A']}")
    if JOKER in points:
        parts.append(f"a joker {points[JOKER]}")
    wilds = f"{'any other' if JOKER in points else 'a'} wild {points[WILD]}"
    text = f"A number card counts its number, {', '.join(parts)} and {wilds}."
    exceptions = [f"{rank.replace('T', '10')}s count {points[rank]}" for rank in "23456789T" if rank in points]
    return f"{text} But unless they are wild, {', '.join(exceptions)}." if exceptions else text


def _points(rules: HandRules) -> list[str]:
    text = [
        "When a round ends, the cards that you could not meld count against you.",
        _card_points(rules),
    ]
    if rules.needs_sequences:
        text.append("With no pure sequence, every card counts. With no second sequence, only the pure one is free.")
    if rules.max_points:
        text.append(f"A hand costs at most {rules.max_points} points.")
    return text


def _giving_up(options: Options, seats: int, variant: Classic) -> list[str]:
    if "first_drop" not in options:
        return ["Nobody can drop. If you leave, your hand is scored as it stands, and you cannot win the game."]
    leaving = f"Leaving during a round costs {options['miss_penalty']} points, and you cannot win the game."
    if seats < variant.fewest_for_a_drop:
        return ["Nobody can drop at a table of two.", leaving]
    return [
        f"Before you draw, you can drop out of the round. That costs {options['first_drop']} points on your first turn,"
        f" and {options['middle_drop']} later.",
        leaving,
    ]


def _rejoining_and_splitting(options: Options) -> list[str]:
    text = []
    if rejoins := options.get("rejoins"):
        highest = options["limit"] - options["first_drop"] - 2
        text += [
            f"If you are eliminated while two or more players are left, none of them above {highest}, you can rejoin.",
            "That costs another entry, and you come back on the highest total plus 1.",
            f"You can do so {'once' if rejoins == 1 else f'{rejoins} times'},"
            f" and have {counted(options['rejoin_seconds'], 'second')} to decide.",
        ]
    if options.get("split"):
        text += [
            "After the first round, the last two or three players can all agree to split the pot, if none is a bot.",
            "Each then has one share, and one more for each first drop that they could still afford.",
        ]
    return text


def _clock(variant: Classic, options: Options) -> list[str]:
    text = ["After that it is skipped, and any card that you drew is thrown."]
    if variant.on_misses(options) == "remove":
        text.append(f"Missing {MAX_MISSES} turns in a row is the same as leaving.")
    elif variant.on_misses(options) == "sit_out":
        cost = counted(options["miss_penalty"], "point")
        text.append(f"Missing {MAX_MISSES} turns in a row costs {cost}, and puts you out of that round.")
    return words.clock(options, text)


def round_rules(state: State) -> str:
    rank = state.round.wild_rank
    return "Only printed jokers are wild." if rank is None else f"{_WILD_RANKS.get(rank, f'{rank}s')} are wild."


def own_event(who: str, event: events.FamilyEvent | events.CardDiscarded) -> str:
    match event["type"]:
        case "card_discarded":
            return f"The {event['actor']} discards {event['data']['card']} for {who}, who had just drawn it."
        case "hand_declared":
            return _hand_declared(who, event)
        case "stock_reshuffled":
            discards = counted(event["data"]["count"], "discard")
            return f"The stock is empty. The referee shuffles {discards} into a new one."
        case "player_dropped":
            return f"{who} drops out of the round, for {counted(cast(int, event['data']['points']), 'point')}."
    raise ValueError("The event belongs to another game.")


def _hand_declared(who: str, event: events.HandDeclared) -> str:
    data, secret = event["data"], event["secret"]
    said = f"{who} discards {data['card']} and declares"
    if data["verdict"] == "valid":
        return f"{said} {words.melds(data['melds'])}. The declaration is valid."
    said += ". The declaration is wrong, and the player sits out the round."
    if secret:
        judged = "The melds as sent" if secret["melds_sent"] else "No melds were sent, and the best arrangement was"
        said += f" {judged}: {words.melds(secret['melds']) or 'no meld'}. {' '.join(secret['reasons'])}"
    return said


def scored_hand(state: State, row: SheetRow) -> str:
    points = counted(row["points"], "point")
    cost = f"a penalty of {points}" if row["basis"] == "penalty" else points
    said = f"{words.name(state, row['seat'])} {_OUTCOMES[row['outcome']]}: {cost}, total {row['total']}."
    if row["melds"]:
        said += f" Melds: {words.melds(row['melds'])}."
    if row["loose"]:
        said += f" Loose: {words.cards(row['loose'])}."
    if row["counted"]:
        cap = f", capped at {row['points']}" if row["basis"] == "cap" else ""
        said += f" Counted: {words.added_up(row['counted'])} = {row['uncapped_points']}{cap}."
    if row["counted_because"] in ("no_pure_sequence", "no_second_sequence"):
        said += f" {EXPLANATIONS[row['counted_because']]}"
    return said


def logged_declaration(before: State, event: events.Event, public: "Declaration") -> "Declaration | None":
    if event["type"] != "hand_declared":
        return None
    data, secret = event["data"], event["secret"]
    public = {**public, "verdict": data["verdict"], "card": data["card"]}
    if data["verdict"] == "valid":
        return {**public, "melds": [{**meld, "reason": None} for meld in data["melds"]], "could_have_won": True}
    if secret is None:
        return public
    could_have_won, best = _best_play(before, data["card"])
    return {
        **public,
        "melds": secret["melds"],
        "melds_sent": secret["melds_sent"],
        "loose": secret["loose"],
        "reasons": secret["reasons"],
        "could_have_won": could_have_won,
        "best": best,
    }


def refused_declaration(before: State, attempt: Mapping[str, Any], public: "Declaration") -> "Declaration":
    card, groups = attempt["move"]["card"], attempt["move"].get("melds")
    hand, rules = before.players[attempt["seat"]].hand, before.hand_rules
    if groups is None and card in hand:
        judged = best_arrangement(without(hand, card), rules)
    else:
        judged = judge_as_sent(groups or [], rules, before.rules_version)
    was_the_hand = card in hand and (groups is None or sorted([card, *_cards_of(groups)]) == sorted(hand))
    could_have_won, best = _best_play(before, card)
    return {
        **public,
        "card": card,
        "melds": [meld.as_json() for meld in judged.melds],
        "melds_sent": groups is not None,
        "loose": list(judged.loose),
        "reasons": list(judged.reasons) if was_the_hand else [attempt["detail"]],
        "could_have_won": could_have_won,
        "best": best,
    }


def _best_play(before: State, discarded: Card) -> tuple[bool, "BestPlay"]:
    """Returns whether the hand could have gone out, and its best play, with the player's own discard if that wins."""
    hand, rules = before.players[before.turn.seat].hand, before.hand_rules
    discard, best = best_discard(hand, rules)
    if best.can_declare and discarded in hand:
        regrouped = best_arrangement(without(hand, discarded), rules)
        if regrouped.can_declare:
            discard, best = discarded, regrouped
    melds = [meld.as_json() for meld in best.melds]
    return best.can_declare, {"discard": discard, "melds": melds, "loose": list(best.loose), "points": best.points}


def _cards_of(groups: Iterable[Iterable[Card]]) -> list[Card]:
    return [card for group in groups for card in group]
