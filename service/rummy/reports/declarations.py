"""Every declaration of a game, with the verdict on each meld and whether the hand could have gone out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias, TypedDict

from rummy.pacing import paced
from rummy.rules.cards import JudgedMeld, best_arrangement, best_discard
from rummy.rules.cards.notation import Card, without
from rummy.rules.decider import evolve
from rummy.rules.games.classic.family import judge_as_sent
from rummy.rules.table.events import Event, HandDeclared
from rummy.rules.table.state import State
from rummy.rules.table.visibility import Visibility

# A declaration that was refused for any other reason, such as being out of turn, was never judged.
_JUDGED = ("invalid_declaration", "card_not_in_hand")

Verdict: TypeAlias = Literal["valid", "wrong", "refused"]


class BestPlay(TypedDict):
    discard: Card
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
        if attempt["type"] == "declare" and attempt["code"] in _JUDGED:
            refused[attempt["version"]].append(attempt)
    state, found = State(), []
    for event in paced(events):
        if event["type"] == "hand_declared":
            found.append(_logged(state, event, visibility))
        evolve(state, event)
        # After a rollback of the log, an attempt may name a moment at which its seat could not have declared.
        if state.drawn:
            found += [
                _refused(state, each, visibility) for each in refused[event["seq"]] if each["seat"] == state.turn.seat
            ]
    return found


def _logged(before: State, event: HandDeclared, visibility: Visibility) -> Declaration:
    data, secret = event["data"], event["secret"]
    public = _redacted(before, event["seq"], event["at"], data["verdict"])
    public["card"] = data["card"]
    if data["verdict"] == "valid":
        return {**public, "melds": [{**meld, "reason": None} for meld in data["melds"]], "could_have_won": True}
    if secret is None or visibility.redact(event)["secret"] is None:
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


def _refused(before: State, attempt: Mapping[str, Any], visibility: Visibility) -> Declaration:
    public = _redacted(before, None, attempt["at"], "refused")
    if not visibility.sees(attempt["seat"], attempt["version"]):
        return public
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


def _redacted(before: State, seq: int | None, at: str, verdict: Verdict) -> Declaration:
    return {
        "seq": seq,
        "version": before.version,
        "at": at,
        "round": before.round.number,
        "seat": before.turn.seat,
        "card": None,
        "verdict": verdict,
        "melds": None,
        "melds_sent": None,
        "loose": [],
        "reasons": [],
        "could_have_won": None,
        "best": None,
    }


def _best_play(before: State, discarded: Card) -> tuple[bool, BestPlay]:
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
