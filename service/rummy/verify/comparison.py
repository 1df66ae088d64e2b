"""Compares a logged event with the one that the rules give, on what the rules fix and nothing else."""

import re
from collections import Counter
from collections.abc import Mapping

from rummy.proofs.chain import canonical
from rummy.rules.cards import HandRules, ShownMeld, judge_groups
from rummy.rules.table.events import ACTORS, Event
from rummy.rules.table.payloads import ScoreRow, WrongHand
from rummy.rules.table.state import State
from rummy.verify.redaction import cards_in
from rummy.verify.report import InvalidEvent

DEALING = ("hand_dealt", "round_dealt", "stock_reshuffled")
_SET_BY_THE_SEED = ("cut_card", "discard", "dealer")


def compare(logged: Event, expected: Event, before: State) -> None:
    if logged["type"] != expected["type"]:
        raise InvalidEvent(f"is out of place: the rules call for {expected['type']} here")
    if logged["actor"] != expected["actor"]:
        actor = f"the {logged['actor']}" if logged["actor"] in ACTORS else "an unknown actor"
        raise InvalidEvent(f"is put down to {actor}, but only the {expected['actor']} could have done it")
    if logged["at"] != expected["at"]:
        raise InvalidEvent("does not have the time of the event that it follows from")
    if (logged["seal"] is None) != (expected["secret"] is None):
        raise InvalidEvent(
            "lacks its sealed secret" if logged["seal"] is None else "seals a secret, and should have none"
        )

    data: Mapping[str, object] = expected["data"]
    if logged["type"] == "round_scored" and expected["type"] == "round_scored":
        data = {**data, "players": _rows(logged["data"]["players"], expected["data"]["players"], before)}
    if canonical(logged["data"]) != canonical(data):
        raise InvalidEvent(_difference(logged["data"], data, before))
    _compare_secrets(logged, expected, before)


def _difference(logged: Mapping[str, object], expected: Mapping[str, object], before: State) -> str:
    for name, value in expected.items():
        if name not in logged:
            return f"lacks its {name}"
        if canonical(logged[name]) == canonical(value):
            continue
        if name in _SET_BY_THE_SEED and before.seed:
            return f"has a {name} that the seed and the rules do not give"
        if type(value) is int and type(logged[name]) is int:
            return f"has {name} {logged[name]}, where the rules give {value}"
        return f"differs from what the rules give in its {name}"
    return "holds more than the rules give"


def _compare_secrets(logged: Event, expected: Event, before: State) -> None:
    if logged["secret"] is None or expected["secret"] is None:
        return
    if not isinstance(salt := logged["secret"].get("salt"), str) or not re.fullmatch("[0-9a-f]{32}", salt):
        raise InvalidEvent("has a secret with no salt of 128 bits")
    if logged["type"] == "hand_declared" and expected["type"] == "hand_declared":
        _compare_wrong_hands(logged["secret"], expected["secret"], before)
    elif canonical(logged["secret"]) != canonical({**expected["secret"], "salt": salt}):
        if logged["type"] in DEALING:
            raise InvalidEvent(f"has cards that {'the seed does not give' if before.seed else 'the pack cannot give'}")
        is_draw = logged["type"] == "card_drawn"
        raise InvalidEvent("draws a card that is not the top of the stock" if is_draw else "has a bad secret")


def _compare_wrong_hands(logged: WrongHand, expected: WrongHand, before: State) -> None:
    """Compares two wrong declarations, but not the wording of their reasons, which may differ between releases."""
    reasons = logged.get("reasons")
    has_reasons = isinstance(reasons, list) and all(isinstance(reason, str) for reason in reasons)
    if logged.keys() != {*expected, "salt"} or not has_reasons:
        raise InvalidEvent("has a secret without the fields of a wrong declaration")
    if not expected["melds_sent"]:
        _require_best_arrangement(logged, expected, before.hand_rules, "the hand")
    elif _verdicts(logged) != _verdicts(expected):
        raise InvalidEvent("misjudges a meld of the declaration")


def _rows(logged: list[ScoreRow], expected: list[ScoreRow], before: State) -> list[ScoreRow]:
    """Returns the rules' score rows, with the log's own arrangement of a hand wherever it scores the same."""
    if [row["seat"] for row in logged] != [row["seat"] for row in expected]:
        raise InvalidEvent("does not score the seats that were dealt in")
    rows = []
    for theirs, ours in zip(logged, expected, strict=True):
        seat = f"seat {ours['seat']}"
        if theirs["outcome"] != ours["outcome"]:
            raise InvalidEvent(f"has the wrong outcome for {seat}, which should be {ours['outcome']}")
        if before.rules.is_solvers_choice(ours):
            _require_best_arrangement(theirs, ours, before.hand_rules, f"the hand of {seat}")
            melds: list[ShownMeld] = [{"kind": meld["kind"], "cards": list(meld["cards"])} for meld in theirs["melds"]]
            ours = {**ours, "melds": melds, "loose": list(theirs["loose"])}
        rows.append(ours)
    # A wrong hand makes other totals wrong, so every seat's points are compared before any total.
    for name in ("points", "total"):
        for theirs, ours in zip(logged, rows, strict=True):
            if type(theirs[name]) is int and theirs[name] != ours[name]:
                raise InvalidEvent(
                    f"has {name} {theirs[name]} for seat {ours['seat']}, where the rules give {ours[name]}"
                )
    return rows


def _require_best_arrangement(
    logged: ScoreRow | WrongHand, best: ScoreRow | WrongHand, rules: HandRules, whose: str
) -> None:
    if Counter(cards_in(logged)) != Counter(cards_in(best)):
        raise InvalidEvent(f"shows cards that are not {whose}")
    theirs, ours = (
        judge_groups([meld["cards"] for meld in each["melds"]], rules, each["loose"]) for each in (logged, best)
    )
    kinds = [meld.kind for meld in theirs.melds]
    if "invalid" in kinds or kinds != [meld["kind"] for meld in logged["melds"]]:
        raise InvalidEvent(f"misjudges a meld in {whose}")
    if theirs.points > ours.points:
        raise InvalidEvent(f"arranges {whose} for {theirs.points} points, where {ours.points} is possible")


def _verdicts(declaration: WrongHand) -> tuple[list[tuple[str, list[str]]], Counter[str]]:
    return [(meld["kind"], meld["cards"]) for meld in declaration["melds"]], Counter(declaration["loose"])
