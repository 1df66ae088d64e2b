"""What a transcript says of each kind of event. `state` is always the game just after the event."""

import json
from dataclasses import replace
from typing import assert_never

from rummy.reports import words
from rummy.reports.families import family_of
from rummy.reports.words import cards, name
from rummy.rules.cards.notation import HIDDEN
from rummy.rules.table import events
from rummy.rules.table.clock import MAX_FRESH_STARTS
from rummy.rules.table.events import Event
from rummy.rules.table.payloads import AbortReason, RemovalReason, RulingMade, TurnMissed
from rummy.rules.table.score_sheet import score_sheet
from rummy.rules.table.state import State
from rummy.rules.table.visibility import Visibility
from rummy.text import counted


def ruling_made(state: State, who: str, event: events.RulingMade) -> str:
    data = event["data"]
    if data["kind"] in ("adjust", "remove", "substitute") and data["seat"] is None:
        raise ValueError("The ruling names no seat.")
    if outage := data.get("outage"):
        effect = "starts again" if state.stoppages.outages <= MAX_FRESH_STARTS else "is given back that time"
        return f"The service was away from {outage['since']} to {outage['until']}, so the clock {effect}."
    if (event["actor"], data["kind"]) == ("clock", "pause"):
        return "The clock pauses the game: every human has missed their last turn."
    if (event["actor"], data["kind"]) == ("player", "resume"):
        return f"{who} is back, and the game resumes."
    if (event["actor"], data["kind"]) == ("clock", "resume"):
        return "The clock resumes the game: nobody came back in seven days."
    if (event["actor"], data["kind"]) == ("referee", "resume"):
        return "The referee resumes the game: no human is left to wait for."
    said = f'The operator (key {data["key_id"]}) {_act(state, who, data)}: "{data["reason"]}"'
    if data["kind"] == "adjust":
        said += f" Totals: {words.totals(state)}." + (f" Now {words.winners(state)}" if state.winners else "")
    return said


def _act(state: State, who: str, data: RulingMade) -> str:
    match data["kind"]:
        case "note":
            return "adds a note" if data["seat"] is None else f"adds a note about {who}"
        case "adjust":
            source = "" if data["from_seat"] is None else f", taken from {words.name(state, data['from_seat'])}"
            return f"adjusts the total of {who} by {data['amount']:+}{source}"
        case "remove":
            return f"rules that {who} be removed"
        case "abort":
            return "rules that the game be aborted"
        case "void":
            return "rules that the game is void, so that nobody wins"
        case "pause":
            return "pauses the game"
        case "resume":
            return "resumes the game"
        case "extend":
            return f"extends the {'break' if state.in_break else 'turn'} by {counted(data['seconds'], 'second')}"
        case "substitute":
            if (entrant := data["player"])["id"] == data["previous"]["id"]:
                id = entrant["id"]
                return f"has a bot play for {id}" if entrant["bot"] else f"hands seat {data['seat']} back to {id}"
            return f"gives seat {data['seat']} to {who}, in place of {words.name_of(**data['previous'])}"
        case _:
            assert_never(data["kind"])


def round_result(state: State) -> str:
    """Says who won the round that was scored last, and whom it eliminated."""
    scored = state.scored[-1].data
    winner = "nobody" if scored["winner"] is None else name(state, scored["winner"])
    said = f"The referee scores round {scored['round']}, which {winner} wins."
    if out := scored["eliminated"]:
        said += f" {words.names(state, out)} {'is' if len(out) == 1 else 'are'} eliminated."
    return said


def scored_hands(state: State) -> list[str]:
    """Returns a paragraph for each hand of the round that was scored last."""
    visibility = Visibility(everything=not any(HIDDEN in hand for hand in state.scored[-1].hands))
    [sheet] = score_sheet(replace(state, scored=state.scored[-1:]), visibility)["rounds"]
    return [family_of(state).scored_hand(state, row) for row in sheet["players"]]


_REMOVALS: dict[RemovalReason, str] = {
    "left": "{} leaves the game.",
    "misses": "The clock removes {} from the game, for three misses running.",
    "ruling": "{} is removed from the game by the ruling.",
}
_ABORTS: dict[AbortReason, str] = {
    "not_ready": "The clock aborts the game: not every player was ready in time.",
    "not_revealed": "The clock aborts the game: no entropy was revealed in time by {}.",
    "abandoned": "The clock aborts the game: every human has missed three turns running.",
    "left_before_deal": "The referee aborts the game: a player is gone before the first deal.",
    "ruling": "The game is aborted by the ruling.",
}


def sentences(state: State, event: Event) -> list[str]:
    said, data = _what_happened(state, event), event["data"]
    if turn := data.get("turn"):
        limit = f", by {turn['deadline']}" if turn["deadline"] else ""
        said += f" Turn {turn['number']}: {name(state, turn['seat'])} to play{limit}."
    elif "ready_by" in data:
        said += f" The wait for the players ends at {data['ready_by']}."
    elif "round_over" in data:
        said += f" {family_of(state).ROUND_OVER[data['round_over']]}"
    return [said, *scored_hands(state)] if event["type"] == "round_scored" else [said]


def _what_happened(state: State, event: Event) -> str:
    seat = event["data"].get("seat")
    who = name(state, seat) if isinstance(seat, int) else ""
    match event["type"]:
        case "game_created":
            return _game_created(state, event)
        case "player_ready":
            if commitment := event["data"].get("commitment"):
                return f"{who} is ready, and seals entropy as {commitment}."
            entropy = event["data"]["entropy"]
            return f"{who} is ready" + ("." if entropy is None else f', and adds "{entropy}" to the shuffle.')
        case "entropy_revealed":
            return f'{who} reveals "{event["data"]["entropy"]}", which is added to the shuffle.'
        case "hand_dealt":
            shown = f": {cards(event['secret']['cards'])}" if event["secret"] else ""
            return f"The referee deals {counted(event['data']['count'], 'card')} to {who}{shown}."
        case "round_dealt":
            return _round_dealt(state)
        case "card_drawn":
            draw = event["data"]
            if draw["from"] == "discard":
                return f"{who} takes {draw['card']} from the discards."
            return f"{who} draws {event['secret']['card'] if event['secret'] else 'a card'} from the stock."
        case "card_discarded":
            if event["actor"] in ("player", "bot"):
                return f"{who} discards {event['data']['card']}."
            return family_of(state).own_event(who, event)
        case "turn_missed":
            return _turn_missed(who, event["data"])
        case "player_removed":
            return _REMOVALS[event["data"]["reason"]].format(who)
        case "player_sat_out":
            cost = counted(event["data"]["points"] or 0, "point")
            return f"{who} sits out the rest of the round, for three misses running. That costs {cost}."
        case "rejoin_offered":
            return f"{words.names(state, event['data']['seats'])} may rejoin, on a total of {event['data']['total']}."
        case "player_rejoined":
            return f"{who} rejoins, on a total of {event['data']['total']}, for one more entry."
        case "rejoin_passed":
            return f"{who} did not rejoin in time." if event["actor"] == "clock" else f"{who} chooses not to rejoin."
        case "split_offered":
            return f"{who} offers to split the pot."
        case "token_reissued":
            return f"The operator (key {event['data']['key_id']}) replaces the token of {who or 'the spectators'}."
        case "ruling_made":
            return ruling_made(state, who, event)
        case "round_scored":
            return round_result(state)
        case "game_finished":
            unit = state.rules.totals_are.replace("_", " ")
            bonuses = "".join(f" {words.bonus(state, bonus)}" for bonus in state.bonuses)
            return f"The game is over: {words.winners(state)}{bonuses} Totals, in {unit}: {words.totals(state)}."
        case "game_aborted" if event["data"]["reason"] == "abandoned" and not state.played:
            return f"The {event['actor']} aborts the game: misses would end it, and nobody has made a move."
        case "game_aborted":
            return _ABORTS[event["data"]["reason"]].format(words.names(state, event["data"].get("seats", ())))
        case _:
            return family_of(state).own_event(who, event)


def _game_created(state: State, event: events.GameCreated) -> str:
    seats = [f"{each.id} (seat {each.seat}{f', {each.bot} bot' if each.bot else ''})" for each in state.players]
    stored = sorted(event["data"]["options"].items())
    options = ", ".join(f"{option} {json.dumps(value)}" for option, value in stored)
    said = f"A game of {state.rules.title} is created for {words.listed(seats)}."
    if key_id := event["data"].get("key_id"):
        said += f" The operator (key {key_id}) asked for it."
    if state.reference is not None:
        said += f' Its reference is "{state.reference}".'
    if state.stacked:
        said += " Its cards were stacked in a sandbox."
    said += f" The shuffle's seed is sealed as {event['seal']}"
    return f"{said}{f', and has been opened: {state.seed}' if state.seed else ''}. Options: {options}."


def _round_dealt(state: State) -> str:
    table = state.round
    cut = f" The cut card is {table.cut_card}." if table.cut_card else ""
    return (
        f"Round {table.number} begins, with {name(state, table.dealer)} as dealer.{cut}"
        f" {family_of(state).round_rules(state)}"
        f" {table.discards[0]} is turned up, and the stock has {counted(len(table.stock), 'card')}."
    )


def _turn_missed(who: str, data: TurnMissed) -> str:
    undone = {"draw": "drawn", "discard": "discarded", "offer": "taken the first discard or passed"}[data["phase"]]
    return (
        f"The clock calls time on {who}, who had not {undone} by {data['deadline']}."
        f" That is miss {data['misses']} in a row."
    )
