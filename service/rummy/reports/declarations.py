"""Every declaration or knock of a game, with the verdict on each meld and whether the hand could have gone out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias, TypedDict

from rummy.pacing import paced
from rummy.reports.families import family_of
from rummy.rules.cards import JudgedMeld
from rummy.rules.cards.notation import Card
from rummy.rules.decider import evolve
from rummy.rules.table.events import Event
from rummy.rules.table.state import State
from rummy.rules.table.visibility import Visibility

# A declaration that was refused for any other reason, such as being out of turn, was never judged.
_JUDGED = ("invalid_declaration", "invalid_knock", "card_not_in_hand", "discard_not_allowed")

Verdict: TypeAlias = Literal["valid", "wrong", "refused"]


class BestPlay(TypedDict):
    discard: Card | None  # None to go out with every card
    melds: list[JudgedMeld]
    loose: list[Card]
    points: int


class Declaration(TypedDict):
    """One declaration. A field that the viewer may not see is None, or an empty list."""

    seq: int | None  # None if it was refused, and so never logged
    version: int
    at: str
    round: int
    seat: int
    player: str
    wilds: list[str]
    card: Card | None
    verdict: Verdict
    melds: list[JudgedMeld] | None
    melds_sent: bool | None
    loose: list[Card]
    reasons: list[str]
    could_have_won: bool | None
    best: BestPlay | None


def declarations(
    events: Iterable[Event], attempts: Iterable[Mapping[str, Any]], visibility: Visibility
) -> list[Declaration]:
    """Lists a game's declarations from its whole, unredacted log and the refused moves that the viewer may know of."""
    refused: dict[int, list[Mapping[str, Any]]] = defaultdict(list)
    for attempt in attempts:
        if attempt["type"] in ("declare", "knock") and attempt["code"] in _JUDGED:
            refused[attempt["version"]].append(attempt)
    state, found = State(), []
    for event in paced(events):
        if state.drawn:
            public = _redacted(state, event["seq"], event["at"])
            if logged := family_of(state).logged_declaration(state, visibility.redact(event), public):
                found.append(logged)
        evolve(state, event)
        # After a rollback of the log, an attempt may name a moment at which its seat could not have declared.
        if state.drawn:
            found += [
                _refused(state, each, visibility) for each in refused[event["seq"]] if each["seat"] == state.turn.seat
            ]
    return found


def _refused(before: State, attempt: Mapping[str, Any], visibility: Visibility) -> Declaration:
    public = _redacted(before, None, attempt["at"])
    if not visibility.sees(attempt["seat"], attempt["version"]):
        return public
    return family_of(before).refused_declaration(before, attempt, public)


def _redacted(before: State, seq: int | None, at: str) -> Declaration:
    return {
        "seq": seq,
        "version": before.version,
        "at": at,
        "round": before.round.number,
        "seat": before.turn.seat,
        "player": before.players[before.turn.seat].id,
        "wilds": before.rules.wilds(before.options, before.round.wild_rank),
        "card": None,
        "verdict": "refused",
        "melds": None,
        "melds_sent": None,
        "loose": [],
        "reasons": [],
        "could_have_won": None,
        "best": None,
    }
