"""Plays a log through the rules again: every deal, move, deadline, ruling and score."""

from collections import Counter
from collections.abc import Sequence

from rummy.rules.decide.decision import Decision
from rummy.rules.events import Event
from rummy.rules.evolve import EVENT_TYPES, evolve
from rummy.rules.refusal import Refusal
from rummy.rules.state import State
from rummy.rules.times import read_time, write_time
from rummy.text.plurals import counted
from rummy.verify.command_of import Objection, decide_again
from rummy.verify.comparing import DEALING, compare
from rummy.verify.redacted import LONGEST_DECISION, PartlySeen, overfills_the_pack
from rummy.verify.report import Check

_CHECK_OF = dict.fromkeys(DEALING, "shuffle") | dict.fromkeys(("round_scored", "game_finished"), "scores")
# The rules take well-formed commands. This is how they fail on anything else.
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, StopIteration)
# A refusal's own words may name a card.
_REFUSED = {
    "game_over": "comes after the end of the game",
    "not_your_turn": "is a move by a seat that does not have the turn",
    "wrong_phase": "is not allowed at this point of the turn or round",
    "drop_not_allowed": "is a drop where none is allowed",
    "discard_not_available": "takes a discard that may not be taken",
    "card_not_in_hand": "plays a card that the seat does not hold",
    "invalid_declaration": "is a declaration that the rules refuse",
}


def rejudge(events: Sequence[Event]) -> list[Check]:
    """The shuffle, moves, scores and ending checks, on well-formed events numbered from 1."""
    judge = _Judge(events)
    try:
        while judge.passed < len(events):
            judge.take_decision()
    except Objection as objection:
        fault = str(objection)
    except Refusal as refusal:
        fault = _why_refused(refusal, events[judge.passed])
    except _MALFORMED:
        fault = "does not have the contents that its type needs"
    else:
        return judge.findings()

    seq, kind = judge.passed + 1, events[judge.passed]["type"]
    reason = f"Event {seq} ({kind if kind in EVENT_TYPES else 'of an unknown type'}) {fault}."
    return [
        Check(name, "failed", reason, seq)
        if name == _CHECK_OF.get(kind, "moves")
        else Check(name, "skipped", f"Checked only as far as event {judge.passed}.")
        for name in ("shuffle", "moves", "scores", "ending")
    ]


def _why_refused(refusal: Refusal, event: Event) -> str:
    if event["type"] in ("turn_missed", "game_aborted"):
        return "comes when no deadline has passed"
    if refusal.code == "invalid_request":
        return f"has {refusal.extra['errors'][0]['field'].partition('.')[0]} that the rules do not allow"
    return _REFUSED.get(refusal.code, "is refused by the rules")


class _Judge:
    def __init__(self, events: Sequence[Event]) -> None:
        self._events, self._state, self.passed = events, State(), 0
        self._is_redacted = any(event["seal"] is not None and event["secret"] is None for event in events)
        self._on_trust: Counter[str] = Counter()

    def take_decision(self) -> None:
        """A head can be signed for any event, so the log may stop partway through a decision."""
        logged = self._events[self.passed : self.passed + LONGEST_DECISION]
        state, first = self._state, logged[0]
        if write_time(now := read_time(first["at"])) != first["at"]:
            raise Objection("has a time that is not in UTC to the millisecond")
        if first["at"] < state.at:
            raise Objection("is dated before the event that it follows")
        decision = PartlySeen(state, now, logged) if self._is_redacted else Decision(state, now)
        decide_again(decision, first)
        if isinstance(decision, PartlySeen):
            self._on_trust[_CHECK_OF.get(first["type"], "moves")] += decision.trusted
        for event, ruled in zip(logged, decision.events, strict=False):
            compare(event, ruled, state)
            evolve(state, event)
            if self._is_redacted and overfills_the_pack(state):
                raise Objection("shows more copies of a card than the pack holds")
            self.passed += 1

    def findings(self) -> list[Check]:
        ending = Check("ending", "passed", f"The game is {self._state.status}.")
        if not self._state.ended:
            ending = Check("ending", "skipped", "The log stops before the end of the game.")
        return [self._shuffle(), self._moves(), self._scores(), ending]

    def _shuffle(self) -> Check:
        if self._is_redacted:
            withheld = "Some cards are" if self._state.seed else "The seed is"
            return Check("shuffle", "skipped", f"{withheld} withheld. The cards that can be seen fit the pack.")
        kinds = Counter(event["type"] for event in self._events)
        redone = f"{counted(kinds['round_dealt'], 'deal')} and {counted(kinds['stock_reshuffled'], 'reshuffle')}"
        staged = ", around the cards that were stacked" if self._state.stacked else ""
        return Check("shuffle", "passed", f"The seed and the players' entropy give {redone}{staged}.")

    def _moves(self) -> Check:
        if count := self._on_trust["moves"]:
            unseen = f"{counted(count, 'move')} could not be checked against hidden cards"
            return Check("moves", "skipped", f"Every move was allowed when it was made, but {unseen}.")
        return Check("moves", "passed", "Every move, miss and ruling was legal.")

    def _scores(self) -> Check:
        scored = f"The scores of {counted(len(self._state.scored), 'round')}"
        if self._on_trust["scores"]:
            return Check("scores", "skipped", f"{scored} fit the hands shown, but hidden cards could not be checked.")
        return Check("scores", "passed", f"{scored} are as the rules give them.")
