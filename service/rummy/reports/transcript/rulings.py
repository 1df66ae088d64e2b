"""What a transcript says of each kind of ruling. `state` is the game just after it."""

from typing import assert_never

from rummy.reports.transcript import words
from rummy.rules import events
from rummy.rules.events.data import RulingMade
from rummy.rules.outages import MAX_FRESH_STARTS
from rummy.rules.state import State
from rummy.text.plurals import counted


def ruling_made(state: State, who: str, event: events.RulingMade) -> str:
    data = event["data"]
    if data["kind"] in ("adjust", "remove", "substitute") and data["seat"] is None:
        raise ValueError("The ruling names no seat.")
    if outage := data.get("outage"):
        effect = "starts again" if state.turn.outages <= MAX_FRESH_STARTS else "is given back that time"
        return f"The service was away from {outage['since']} to {outage['until']}, so the clock {effect}."
    if (event["actor"], data["kind"]) == ("clock", "pause"):
        return "The clock pauses the game: every human is on a run of misses."
    if (event["actor"], data["kind"]) == ("player", "resume"):
        return f"{who} is back, and the game resumes."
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
            return f"extends the turn by {counted(data['seconds'], 'second')}"
        case "substitute":
            return f"gives seat {data['seat']} to {who}, in place of {words.name_of(**data['previous'])}"
        case _:
            assert_never(data["kind"])
