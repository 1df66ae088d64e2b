"""What a transcript says of each kind of event. `state` is the game just after the event."""

import json
from collections.abc import Callable

from rummy.reports.transcript import words
from rummy.reports.transcript.scores import scored_round
from rummy.reports.transcript.words import cards, name
from rummy.rules.events import Event
from rummy.rules.state import State
from rummy.rules.variants import VARIANTS
from rummy.text.plurals import counted

_ROUND_OVER = {
    "declared": "The round is over.",
    "last_left": "One player is left, so the round is over.",
    "turn_limit": "The round has reached its limit of turns, and is scored as the hands stand.",
}
_REMOVALS = {
    "left": "{} leaves the game.",
    "misses": "The clock removes {} from the game, for three misses running.",
    "ruling": "{} is removed from the game by the ruling.",
}
_ABORTS = {
    "not_ready": "The clock aborts the game: not every player was ready in time.",
    "abandoned": "The clock aborts the game: every human has missed three turns running.",
    "left_before_deal": "The referee aborts the game: a player is gone before the first deal.",
    "ruling": "The game is aborted by the ruling.",
}


def sentences(state: State, event: Event) -> list[str]:
    if event["type"] == "round_scored":
        return scored_round(state)
    said, data = _SENTENCES[event["type"]](state, event), event["data"]
    if turn := data.get("turn"):
        limit = f", by {turn['deadline']}" if turn["deadline"] else ""
        said += f" Turn {turn['number']}: {name(state, turn['seat'])} to play{limit}."
    elif "round_over" in data:
        said += f" {_ROUND_OVER[data['round_over']]}"
    return [said]


def _who(state: State, event: Event) -> str:
    return name(state, event["data"]["seat"])


def _game_created(state: State, event: Event) -> str:
    seats = [f"{each.id} (seat {each.seat}{f', {each.bot} bot' if each.bot else ''})" for each in state.players]
    options = ", ".join(f"{option} {json.dumps(value)}" for option, value in sorted(state.options.items()))
    said = f"A game of {VARIANTS[state.variant].title} is created for {words.listed(seats)}."
    if state.reference is not None:
        said += f' Its reference is "{state.reference}".'
    if state.stacked:
        said += " Its cards were stacked in a sandbox."
    said += f" The shuffle's seed is sealed as {event['seal']}"
    return f"{said}{f', and has been opened: {state.seed}' if state.seed else ''}. Options: {options}."


def _player_ready(state: State, event: Event) -> str:
    entropy = event["data"]["entropy"]
    return f"{_who(state, event)} is ready" + ("." if entropy is None else f', and adds "{entropy}" to the shuffle.')


def _hand_dealt(state: State, event: Event) -> str:
    shown = f": {cards(event['secret']['cards'])}" if event["secret"] else ""
    return f"The referee deals {counted(event['data']['count'], 'card')} to {_who(state, event)}{shown}."


def _round_dealt(state: State, event: Event) -> str:
    table = state.round
    cut = f" The cut card is {table.cut_card}." if table.cut_card else ""
    return (
        f"Round {table.number} begins, with {name(state, table.dealer)} as dealer.{cut} {words.wilds(table.wild_rank)}"
        f" {table.discards[0]} is turned up, and the stock has {counted(len(table.stock), 'card')}."
    )


def _card_drawn(state: State, event: Event) -> str:
    if event["data"]["from"] == "discard":
        return f"{_who(state, event)} takes {event['data']['card']} from the discards."
    return f"{_who(state, event)} draws {event['secret']['card'] if event['secret'] else 'a card'} from the stock."


def _card_discarded(state: State, event: Event) -> str:
    who, card = _who(state, event), event["data"]["card"]
    if event["actor"] in ("player", "bot"):
        return f"{who} discards {card}."
    return f"The {event['actor']} discards {card} for {who}, who had just drawn it."


def _hand_declared(state: State, event: Event) -> str:
    data, secret = event["data"], event["secret"]
    said = f"{_who(state, event)} discards {data['card']} and declares"
    if data["verdict"] == "valid":
        return f"{said} {words.melds(data['melds'])}. The declaration is valid."
    said += ". The declaration is wrong, and the player sits out the round."
    if secret:
        judged = "The melds as sent" if secret["melds_sent"] else "No melds were sent, and the best arrangement was"
        said += f" {judged}: {words.melds(secret['melds']) or 'no meld'}. {' '.join(secret['reasons'])}"
    return said


def _stock_reshuffled(state: State, event: Event) -> str:
    return f"The stock is empty. The referee shuffles {counted(event['data']['count'], 'discard')} into a new one."


def _player_dropped(state: State, event: Event) -> str:
    return f"{_who(state, event)} drops out of the round, for {counted(event['data']['points'], 'point')}."


def _turn_missed(state: State, event: Event) -> str:
    data = event["data"]
    undone = "drawn" if data["phase"] == "draw" else "discarded"
    return (
        f"The clock calls time on {_who(state, event)}, who had not {undone} by {data['deadline']}."
        f" That is miss {data['misses']} in a row."
    )


def _player_removed(state: State, event: Event) -> str:
    return _REMOVALS[event["data"]["reason"]].format(_who(state, event))


def _token_reissued(state: State, event: Event) -> str:
    holder = "the spectators" if event["data"]["seat"] is None else _who(state, event)
    return f"The operator (key {event['data']['key_id']}) replaces the token of {holder}."


def _ruling_made(state: State, event: Event) -> str:
    data, outcome = event["data"], ""
    match data["kind"]:
        case "note":
            act = "adds a note" if data["seat"] is None else f"adds a note about {_who(state, event)}"
        case "adjust":
            source = "" if data["from_seat"] is None else f", taken from {name(state, data['from_seat'])}"
            act = f"adjusts the total of {_who(state, event)} by {data['amount']:+}{source}"
            outcome = f" Totals: {words.totals(state)}." + (f" Now {words.winners(state)}" if state.winners else "")
        case "remove":
            act = f"rules that {_who(state, event)} be removed"
        case _:
            act = "rules that the game be aborted"
    return f'The operator (key {data["key_id"]}) {act}: "{data["reason"]}"{outcome}'


def _game_finished(state: State, event: Event) -> str:
    unit = VARIANTS[state.variant].totals_are.replace("_", " ")
    return f"The game is over: {words.winners(state)} Totals, in {unit}: {words.totals(state)}."


def _game_aborted(state: State, event: Event) -> str:
    return _ABORTS[event["data"]["reason"]]


_SENTENCES: dict[str, Callable[[State, Event], str]] = {
    "game_created": _game_created,
    "player_ready": _player_ready,
    "hand_dealt": _hand_dealt,
    "round_dealt": _round_dealt,
    "card_drawn": _card_drawn,
    "card_discarded": _card_discarded,
    "hand_declared": _hand_declared,
    "stock_reshuffled": _stock_reshuffled,
    "player_dropped": _player_dropped,
    "turn_missed": _turn_missed,
    "player_removed": _player_removed,
    "token_reissued": _token_reissued,
    "ruling_made": _ruling_made,
    "game_finished": _game_finished,
    "game_aborted": _game_aborted,
}
