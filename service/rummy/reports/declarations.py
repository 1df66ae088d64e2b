"""Every declaration of a game, with the verdict on each meld and whether the hand could have gone out."""

from collections import defaultdict
from collections.abc import Iterable

from rummy.rules.cards import Card, without
from rummy.rules.events import Event, Json
from rummy.rules.evolve import evolve
from rummy.rules.hands import best_arrangement, best_discard, judge_groups
from rummy.rules.state import State
from rummy.rules.variants import hand_rules_of
from rummy.rules.visibility import Visibility

# A declaration that was refused for any other reason, such as being out of turn, was never judged.
_JUDGED = ("invalid_declaration", "card_not_in_hand")
_WITHHELD: Json = {"melds": None, "melds_sent": None, "loose": [], "reasons": [], "could_have_won": None, "best": None}


def declarations(events: Iterable[Event], attempts: Iterable[Json], visibility: Visibility) -> list[Json]:
    """`events` is the whole log, unredacted. `attempts` are the refused moves that the viewer may know of."""
    refused: dict[int, list[Json]] = defaultdict(list)
    for attempt in attempts:
        if attempt["type"] == "declare" and attempt["code"] in _JUDGED:
            refused[attempt["version"]].append(attempt)
    state, found = State(), []
    for event in events:
        if event["type"] == "hand_declared":
            found.append(_logged(state, event, visibility))
        evolve(state, event)
        # After a rollback of the log, an attempt may name a moment at which its seat could not have declared.
        if state.drawn:
            found += [
                _refused(state, each, visibility) for each in refused[event["seq"]] if each["seat"] == state.turn.seat
            ]
    return found


def _logged(before: State, event: Event, visibility: Visibility) -> Json:
    data, secret = event["data"], visibility.redact(event)["secret"]
    facts = {**_facts(before, event["seq"], event["at"], data["verdict"]), "card": data["card"]}
    if data["verdict"] == "valid":
        return {**facts, "melds": [{**meld, "reason": None} for meld in data["melds"]], "could_have_won": True}
    if secret is None:
        return facts
    verdicts = {name: secret[name] for name in ("melds", "melds_sent", "loose", "reasons")}
    return {**facts, **verdicts, **_best_play(before, data["card"])}


def _refused(before: State, attempt: Json, visibility: Visibility) -> Json:
    facts = _facts(before, None, attempt["at"], "refused")
    if not visibility.sees(attempt["seat"], attempt["version"]):
        return facts
    card, groups = attempt["move"]["card"], attempt["move"].get("melds")
    hand, rules = before.players[attempt["seat"]].hand, hand_rules_of(before)
    if groups is None and card in hand:
        judged = best_arrangement(without(hand, card), rules)
    else:
        judged = judge_groups(groups or [], rules)
    was_the_hand = card in hand and (groups is None or sorted([card, *_cards_of(groups)]) == sorted(hand))
    return {
        **facts,
        "card": card,
        "melds": [meld.as_json() for meld in judged.melds],
        "melds_sent": groups is not None,
        "loose": judged.loose,
        "reasons": judged.reasons if was_the_hand else [attempt["detail"]],
        **_best_play(before, card),
    }


def _facts(before: State, seq: int | None, at: str, verdict: str) -> Json:
    where = {"seq": seq, "version": before.version, "at": at, "round": before.round.number, "seat": before.turn.seat}
    return {**where, "card": None, "verdict": verdict, **_WITHHELD}


def _best_play(before: State, discarded: Card) -> Json:
    """With the player's own discard if that would have done, and else with the best one."""
    hand, rules = before.players[before.turn.seat].hand, hand_rules_of(before)
    discard, best = best_discard(hand, rules)
    if best.can_declare and discarded in hand:
        regrouped = best_arrangement(without(hand, discarded), rules)
        if regrouped.can_declare:
            discard, best = discarded, regrouped
    melds = [meld.as_json() for meld in best.melds]
    return {
        "could_have_won": best.can_declare,
        "best": {"discard": discard, "melds": melds, "loose": best.loose, "points": best.points},
    }


def _cards_of(groups: Iterable[Iterable[Card]]) -> list[Card]:
    return [card for group in groups for card in group]
