"""The rules of one game, told to a player who is new to it."""

from typing import TypedDict

from rummy.rules.cards import HandRules
from rummy.rules.games.classic.family import Classic
from rummy.rules.table.costs import MAX_MISSES
from rummy.rules.table.options import Options
from rummy.rules.table.state import State


class Section(TypedDict):
    heading: str
    text: str


class HowToPlay(TypedDict):
    title: str
    sections: list[Section]


def how_to_play(state: State) -> HowToPlay:
    variant, options = state.rules, state.options
    assert isinstance(variant, Classic)
    rules = variant.hand_rules(options, None)
    sections = {
        "The aim": _aim(variant, options),
        "Your turn": ["Draw the top card of the stock or of the discards. Then discard one card, or declare."],
        "Melds": _melds(rules),
        "Wilds": _wilds(variant, options, rules),
        "Declaring": _declaring(variant, options, rules),
        "Points": _points(rules),
        "Dropping and leaving": _giving_up(options, len(state.players), variant),
        "The clock": _clock(variant, options),
    }
    return {
        "title": variant.title,
        "sections": [{"heading": heading, "text": " ".join(text)} for heading, text in sections.items() if text],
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


def _wilds(variant: Classic, options: Options, rules: HandRules) -> list[str]:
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


def _points(rules: HandRules) -> list[str]:
    text = [
        "When a round ends, the cards that you could not meld count against you.",
        f"A number card counts its number, a jack, queen or king 10, an ace {rules.ace_points}"
        f" and a wild {rules.wild_points}.",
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


def _clock(variant: Classic, options: Options) -> list[str]:
    if not (seconds := options["turn_seconds"]):
        return []
    text = [f"You have {seconds} seconds for a turn. After that it is skipped, and any card that you drew is thrown."]
    if variant.misses_remove:
        text.append(f"Missing {MAX_MISSES} turns in a row is the same as leaving.")
    if options.get("pause_when_idle"):
        text.append("If everyone is missing turns, the game pauses until one of you comes back.")
    return text
