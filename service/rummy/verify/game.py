"""Verifies one game's evidence, by checking its log's integrity and then playing it through the rules again."""

from collections import Counter
from collections.abc import Mapping, Sequence

from rummy.pacing import give_way
from rummy.proofs.chain import Head
from rummy.rules.decider import apply, evolve
from rummy.rules.table.decision import Decision
from rummy.rules.table.events import EVENT_TYPES, Event
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.state import State
from rummy.rules.table.times import read_time, write_time
from rummy.text import counted
from rummy.verify.bundles import Bundle
from rummy.verify.commands import command_of
from rummy.verify.comparison import DEALING, compare
from rummy.verify.documents import is_seq
from rummy.verify.integrity import check_chain, check_head, check_receipts, check_seals
from rummy.verify.redaction import MAX_EVENTS_PER_COMMAND, RedactedDecision, exceeds_the_pack
from rummy.verify.report import Check, InvalidEvent, Report

_CHECK_OF = dict.fromkeys(DEALING, "shuffle") | dict.fromkeys(("round_scored", "game_finished"), "scores")
# What the rules raise when a forged event gives them a malformed command.
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, StopIteration)
# Used in place of a refusal's own words, which may name a card.
_REFUSED = {
    "game_over": "comes after the end of the game",
    "game_paused": "comes while the game is paused",
    "not_your_turn": "is a move by a seat that does not have the turn",
    "wrong_phase": "is not allowed at this point of the turn or round",
    "drop_not_allowed": "is a drop where none is allowed",
    "discard_not_available": "takes a discard that may not be taken",
    "card_not_in_hand": "plays a card that the seat does not hold",
    "discard_not_allowed": "throws the card that was just taken from the discards",
    "move_not_offered": "is a move that this game does not have",
    "invalid_knock": "is a knock that the rules refuse",
    "invalid_declaration": "is a declaration that the rules refuse",
}


def check_rules(events: Sequence[Event]) -> list[Check]:
    """Makes the shuffle, moves, scores and ending checks, on well-formed events numbered from 1.

    Each event's command is decided again, under the game's own rules version, and must give the logged events.
    """
    replay = _Replay(events)
    try:
        while replay.passed < len(events):
            give_way()
            replay.check_next_command()
    except InvalidEvent as error:
        fault = str(error)
    except Refusal as refusal:
        fault = _why_refused(refusal, events[replay.passed])
    except _MALFORMED:
        fault = "does not have the contents that its type needs"
    else:
        return replay.checks()

    seq, kind = replay.passed + 1, events[replay.passed]["type"]
    reason = f"Event {seq} ({kind if kind in EVENT_TYPES else 'of an unknown type'}) {fault}."
    return [
        Check(name, "failed", reason, seq)
        if name == _CHECK_OF.get(kind, "moves")
        else Check(name, "skipped", f"Checked only as far as event {replay.passed}.")
        for name in ("shuffle", "moves", "scores", "ending")
    ]


def _why_refused(refusal: Refusal, event: Event) -> str:
    if event["type"] in ("turn_missed", "game_aborted") or (
        event["actor"] == "clock" and refusal.code == "wrong_phase"
    ):
        return "comes when no deadline has passed"
    if event["type"] == "ruling_made" and "outage" in event["data"]:
        return "notes an outage for which no clock was owed time"
    if event["type"] == "entropy_revealed" and refusal.code == "invalid_request":
        return "reveals entropy that does not match the seat's commitment"
    if refusal.code == "invalid_request":
        return f"has {refusal.extra['errors'][0]['field'].partition('.')[0]} that the rules do not allow"
    return _REFUSED.get(refusal.code, "is refused by the rules")


class _Replay:
    def __init__(self, events: Sequence[Event]) -> None:
        self._events, self._state, self.passed = events, State(), 0
        self._is_redacted = any(event["seal"] is not None and event["secret"] is None for event in events)
        self._unchecked: Counter[str] = Counter()  # by check, the commands that used a hidden card

    def check_next_command(self) -> None:
        """Checks the events of one command. The log may stop among them, since any event can have a head."""
        logged = self._events[self.passed : self.passed + MAX_EVENTS_PER_COMMAND]
        state, first = self._state, logged[0]
        if write_time(now := read_time(first["at"])) != first["at"]:
            raise InvalidEvent("has a time that is not in UTC to the millisecond")
        if first["at"] < state.at:
            raise InvalidEvent("is dated before the event that it follows")
        decision = RedactedDecision(state, now, logged) if self._is_redacted else Decision(state, now)
        apply(decision, command_of(decision.state, first))
        if isinstance(decision, RedactedDecision):
            self._unchecked[_CHECK_OF.get(first["type"], "moves")] += decision.used_hidden_card
        for event, expected in zip(logged, decision.events, strict=False):
            compare(event, expected, state)
            evolve(state, event)
            if self._is_redacted and exceeds_the_pack(state):
                raise InvalidEvent("shows more copies of a card than the pack holds")
            self.passed += 1

    def checks(self) -> list[Check]:
        ending = Check("ending", "passed", f"The game is {self._state.status}.")
        if not self._state.ended:
            ending = Check("ending", "skipped", "The log stops before the end of the game.")
        return [self._shuffle(), self._moves(), self._scores(), ending]

    def _shuffle(self) -> Check:
        if self._is_redacted:
            subject = "Some cards are" if self._state.seed else "The seed is"
            return Check("shuffle", "skipped", f"{subject} withheld. The cards that can be seen fit the pack.")
        kinds = Counter(event["type"] for event in self._events)
        redone = f"{counted(kinds['round_dealt'], 'deal')} and {counted(kinds['stock_reshuffled'], 'reshuffle')}"
        stacked = ", around the cards that were stacked" if self._state.stacked else ""
        if all(player.entropy is None for player in self._state.players):
            return Check("shuffle", "passed", f"The seed gives {redone}{stacked}. No player added any entropy.")
        sealed = "sealed " if self._state.options["sealed_entropy"] else ""
        return Check("shuffle", "passed", f"The seed and the players' {sealed}entropy give {redone}{stacked}.")

    def _moves(self) -> Check:
        if count := self._unchecked["moves"]:
            hidden = f"{counted(count, 'move')} could not be checked against hidden cards"
            return Check("moves", "skipped", f"Every move was allowed when it was made, but {hidden}.")
        return Check("moves", "passed", "Every move, miss and ruling was legal.")

    def _scores(self) -> Check:
        scored = f"The scores of {counted(len(self._state.scored), 'round')}"
        if self._unchecked["scores"]:
            return Check("scores", "skipped", f"{scored} fit the hands shown, but hidden cards could not be checked.")
        return Check("scores", "passed", f"{scored} are as the rules give them.")


def verify(bundle: Bundle, public_keys: Mapping[str, bytes], receipts: Sequence[Head] = ()) -> Report:
    """Checks a bundle from `read_bundle`. Whatever is wrong with it is reported, and never raised."""
    chain = check_chain(bundle["game"], bundle["events"])
    events = bundle["events"][: chain.bad_seq - 1] if chain.bad_seq else bundle["events"]
    seals = check_seals(events)
    events = events[: seals.bad_seq - 1] if seals.bad_seq else events

    content_checks = [seals, *check_rules(events)]
    if len(events) < len(bundle["events"]) or not events:
        stopped = f"Checked only as far as event {len(events)}."
        content_checks = [check if check.bad_seq else Check(check.name, "skipped", stopped) for check in content_checks]
    # Of two failures at one event the earlier check gives the reason, so the more specific checks come first.
    checks = [chain, *content_checks, *_check_store(bundle), check_head(bundle, public_keys)]
    if receipts:
        checks.append(check_receipts(bundle, receipts, public_keys))
    return Report(tuple(checks), stacked=bool(events) and events[0]["data"].get("stacked") is True)


def _check_store(bundle: Bundle) -> list[Check]:
    """Fails a log that the service marked as damaged, for a cause that the bundle itself may not show."""
    if "damage" not in bundle:
        return []
    seq, reason = bundle["damage"].get("first_bad_seq"), bundle["damage"].get("reason")
    detail = f"The service marked this log as damaged. {reason if isinstance(reason, str) else ''}"
    return [Check("store", "failed", detail.strip(), seq if is_seq(seq) else None)]
