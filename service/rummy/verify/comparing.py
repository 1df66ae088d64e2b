"""Compares a logged event with the one that the rules give, on what the rules fix and nothing else."""

import re
from collections import Counter

from rummy.proofs.chain import canonical
from rummy.rules.events import ACTORS, Event, Json
from rummy.rules.hands import HandRules, judge_groups
from rummy.rules.state import State
from rummy.rules.variants import hand_rules_of
from rummy.verify.command_of import Objection
from rummy.verify.redacted import cards_in

DEALING = ("hand_dealt", "round_dealt", "stock_reshuffled")
_DRAWN_FROM_THE_SEED = ("cut_card", "discard", "dealer")


def compare(logged: Event, ruled: Event, before: State) -> None:
    if logged["type"] != ruled["type"]:
        raise Objection(f"is out of place: the rules call for {ruled['type']} here")
    if logged["actor"] != ruled["actor"]:
        actor = f"the {logged['actor']}" if logged["actor"] in ACTORS else "an unknown actor"
        raise Objection(f"is put down to {actor}, but only the {ruled['actor']} could have done it")
    if logged["at"] != ruled["at"]:
        raise Objection("does not have the time of the event that it follows from")
    if (logged["seal"] is None) != (ruled["secret"] is None):
        raise Objection("lacks its sealed secret" if logged["seal"] is None else "seals a secret, and should have none")

    data = ruled["data"]
    if logged["type"] == "round_scored":
        data = {**data, "players": _rows(logged["data"]["players"], data["players"], before)}
    if canonical(logged["data"]) != canonical(data):
        raise Objection(_difference(logged["data"], data, before))
    if logged["secret"] is not None and ruled["secret"] is not None:
        _compare_secret(logged["type"], logged["secret"], ruled["secret"], before)


def _difference(logged: Json, ruled: Json, before: State) -> str:
    for name, value in ruled.items():
        if name not in logged:
            return f"lacks its {name}"
        if canonical(logged[name]) == canonical(value):
            continue
        if name in _DRAWN_FROM_THE_SEED and before.seed:
            return f"has a {name} that the seed and the rules do not give"
        if type(value) is int and type(logged[name]) is int:
            return f"has {name} {logged[name]}, where the rules give {value}"
        return f"differs from what the rules give in its {name}"
    return "holds more than the rules give"


def _compare_secret(kind: str, logged: Json, ruled: Json, before: State) -> None:
    if not re.fullmatch("[0-9a-f]{32}", str(logged.get("salt"))) or not isinstance(logged["salt"], str):
        raise Objection("has a secret with no salt of 128 bits")
    if kind == "hand_declared":
        reasons = logged.get("reasons")
        is_worded = isinstance(reasons, list) and all(isinstance(reason, str) for reason in reasons)
        if logged.keys() != {*ruled, "salt"} or not is_worded:
            raise Objection("has a secret without the fields of a wrong declaration")
        if not ruled["melds_sent"]:
            _require_as_good(logged, ruled, hand_rules_of(before), "the hand")
        elif _verdicts(logged) != _verdicts(ruled):
            raise Objection("misjudges a meld of the declaration")
    elif canonical(logged) != canonical({**ruled, "salt": logged["salt"]}):
        if kind in DEALING:
            raise Objection(f"has cards that {'the seed does not give' if before.seed else 'the pack cannot give'}")
        raise Objection("draws a card that is not the top of the stock" if kind == "card_drawn" else "has a bad secret")


def _rows(logged: list[Json], ruled: list[Json], before: State) -> list[Json]:
    """The rules' rows, with the log's arrangements where those are as good."""
    if [row["seat"] for row in logged] != [row["seat"] for row in ruled]:
        raise Objection("does not score the seats that were dealt in")
    rows = []
    for theirs, ours in zip(logged, ruled, strict=True):
        seat = f"seat {ours['seat']}"
        if theirs["outcome"] != ours["outcome"]:
            raise Objection(f"has the wrong outcome for {seat}, which should be {ours['outcome']}")
        if ours["outcome"] != "declared" and cards_in(ours):
            _require_as_good(theirs, ours, hand_rules_of(before), f"the hand of {seat}")
            melds = [{"kind": meld["kind"], "cards": list(meld["cards"])} for meld in theirs["melds"]]
            ours = {**ours, "melds": melds, "loose": list(theirs["loose"])}
        rows.append(ours)
    # A wrong hand makes other totals wrong, so every seat's points come first.
    for name in ("points", "total"):
        for theirs, ours in zip(logged, rows, strict=True):
            if type(theirs[name]) is int and theirs[name] != ours[name]:
                raise Objection(f"has {name} {theirs[name]} for seat {ours['seat']}, where the rules give {ours[name]}")
    return rows


def _require_as_good(logged: Json, best: Json, rules: HandRules, whose: str) -> None:
    if Counter(cards_in(logged)) != Counter(cards_in(best)):
        raise Objection(f"shows cards that are not {whose}")
    theirs, ours = (
        judge_groups([meld["cards"] for meld in each["melds"]], rules, each["loose"]) for each in (logged, best)
    )
    kinds = [meld.kind for meld in theirs.melds]
    if "invalid" in kinds or kinds != [meld["kind"] for meld in logged["melds"]]:
        raise Objection(f"misjudges a meld in {whose}")
    if theirs.points > ours.points:
        raise Objection(f"arranges {whose} for {theirs.points} points, where {ours.points} is possible")


def _verdicts(declaration: Json) -> tuple[list[tuple[str, list[str]]], Counter[str]]:
    return [(meld["kind"], meld["cards"]) for meld in declaration["melds"]], Counter(declaration["loose"])
