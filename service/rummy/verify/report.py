"""What the verifier reports: checks, problems and findings. No sentence names a card, so anyone may see them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, TypedDict, get_args

from rummy.rules.table.events import Event, RulingMade
from rummy.text import counted
from rummy.verify.documents import Spool

CheckResult: TypeAlias = Literal["passed", "failed", "skipped"]
RESULTS: tuple[CheckResult, ...] = get_args(CheckResult)
SOUND, SOUND_SO_FAR, NOT_SOUND = VERDICTS = ("sound", "sound so far", "not sound")


class InvalidEvent(Exception):
    """What is wrong with an event, in words that follow "Event 12 "."""


class Check(NamedTuple):
    """One check of a game. A `skipped` one could not be made in full, and found nothing wrong as far as it went."""

    name: str
    result: CheckResult
    detail: str
    bad_seq: int | None = None


class Problem(NamedTuple):
    """Something wrong with a file as a whole: a fault, or else a doubt, which may have an honest cause."""

    text: str
    is_fault: bool = True


class ReportJson(TypedDict):
    valid: bool
    complete: bool
    checks: list[dict[str, str]]
    first_bad_seq: int | None
    reason: str | None
    stacked: bool


@dataclass(frozen=True)
class Report:
    checks: tuple[Check, ...]
    stacked: bool = False

    @property
    def valid(self) -> bool:
        return self._first_failure is None

    @property
    def complete(self) -> bool:
        return all(check.result == "passed" for check in self.checks)

    @property
    def verdict(self) -> str:
        return SOUND if self.complete else SOUND_SO_FAR if self.valid else NOT_SOUND

    @property
    def first_bad_seq(self) -> int | None:
        """Returns None if the game is valid, or if the fault is in a receipt rather than in the log."""
        return self._first_failure.bad_seq if self._first_failure else None

    @property
    def reason(self) -> str | None:
        return self._first_failure.detail if self._first_failure else None

    @property
    def _first_failure(self) -> Check | None:
        failures = (check for check in self.checks if check.result == "failed")
        return min(failures, key=lambda check: (check.bad_seq is None, check.bad_seq), default=None)

    def as_json(self) -> ReportJson:
        return {
            "valid": self.valid,
            "complete": self.complete,
            "checks": [{"name": name, "result": result, "detail": detail} for name, result, detail, _ in self.checks],
            "first_bad_seq": self.first_bad_seq,
            "reason": self.reason,
            "stacked": self.stacked,
        }


def sum_up(verdicts: Counter[str]) -> str:
    each = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in VERDICTS if verdicts[verdict])
    return f"{counted(verdicts.total(), 'game')}: {each}." if each else "No games."


Kind: TypeAlias = Literal[
    "open",
    "aborted",
    "void",
    "changed_result",
    "outage",
    "substitution",
    "reissued_token",
    "stacked",
    "no_entropy",
    "rulings",
    "purged",
]

_HEADINGS: dict[Kind, str] = {
    "open": "Games left open",
    "aborted": "Games aborted",
    "void": "Games made void",
    "changed_result": "Games whose result a ruling changed",
    "outage": "Games with an outage",
    "substitution": "Games with a substitution",
    "reissued_token": "Games with a seat's token reissued",
    "stacked": "Games with stacked cards",
    "no_entropy": "Games dealt with no player's entropy",
    "rulings": "Games with a ruling or a reissue",
    "purged": "Games purged",
}
_MAX_LISTED = 20


class Finding(NamedTuple):
    """Something that an auditor should look at. A sound game can have any finding, so none changes a verdict.

    `detail` never quotes a ruling's reason, which might name a card.
    """

    kind: Kind
    detail: str


class Summary:
    """Counts the games with each kind of finding, and keeps the first few to list. All that keys did is listed."""

    def __init__(self) -> None:
        self.counts: Counter[Kind] = Counter(dict.fromkeys(_HEADINGS, 0))
        self._listed: dict[Kind, Spool] = {kind: Spool() for kind in _HEADINGS}

    def add(self, game: str, findings: Iterable[Finding]) -> None:
        for kind, detail in findings:
            self.counts[kind] += 1
            if self._lists_all(kind):
                self._listed[kind].append(f"  {game}  {detail}")

    def lines(self) -> Iterator[str]:
        for kind, count in (+self.counts).items():
            yield f"{_HEADINGS[kind]}: {count:,}"
            yield from self._listed[kind]
            if not self._lists_all(kind):
                yield f"  and {count - _MAX_LISTED:,} more, which --format json lists"

    def _lists_all(self, kind: Kind) -> bool:
        return kind == "rulings" or self.counts[kind] <= _MAX_LISTED


def game_json(report: Report, findings: Iterable[Finding]) -> dict[str, object]:
    return {"verdict": report.verdict, **report.as_json(), "findings": dict(findings)}


def findings_in(events: Sequence[Event]) -> list[Finding]:
    """Returns a valid log's findings, at most one of each kind."""
    details: dict[Kind, list[str]] = {kind: [] for kind in _HEADINGS}
    for kind, detail in _sentences(events):
        details[kind].append(detail)
    return [Finding(kind, " ".join(sentences)) for kind, sentences in details.items() if sentences]


def _sentences(events: Sequence[Event]) -> Iterator[tuple[Kind, str]]:
    winners: list[int] | None = None  # until the game ends
    dealt = has_entropy = False
    for event in events:
        if act := _act_of_a_key(event):
            yield "rulings", f"Event {event['seq']}: {act}."
        match event["type"]:
            case "game_created" if event["data"]["stacked"]:
                yield "stacked", "Its cards were chosen in the sandbox."
            case "player_ready" | "entropy_revealed":
                has_entropy |= event["data"]["entropy"] is not None
            case "round_dealt":
                dealt = True
            case "token_reissued" if (seat := event["data"]["seat"]) is not None:
                yield "reissued_token", f"Event {event['seq']} reissued the token of seat {seat}."
            case "ruling_made":
                yield from _of_ruling(event, winners)
                winners = None if winners is None else event["data"].get("winners", winners)
            case "game_finished":
                winners = event["data"]["winners"]
            case "game_aborted":
                winners, cause = [], str(event["data"]["reason"])
                cause += f", by {_seats(event['data']['seats'])}" if "seats" in event["data"] else ""
                yield "aborted", f"Event {event['seq']} aborted it {'after' if dealt else 'before'} the deal ({cause})."
    if winners is None:
        yield "open", f"It was created at {events[0]['at']}, and its last event was at {events[-1]['at']}."
    if dealt and not has_entropy:
        yield "no_entropy", "The service's seed alone fixed the cards."


def _act_of_a_key(event: Event) -> str | None:
    if event["type"] == "token_reissued":
        seat = event["data"]["seat"]
        return f"reissue for {'spectators' if seat is None else f'seat {seat}'} by key {event['data']['key_id']}"
    if event["type"] == "ruling_made" and event["actor"] == "operator":
        return f"{event['data']['kind']} by key {event['data']['key_id']}"
    return None


def _of_ruling(event: RulingMade, winners: list[int] | None) -> Iterator[tuple[Kind, str]]:
    data, subject = event["data"], f"Event {event['seq']}"
    match data["kind"]:
        case "void":
            yield "void", f"{subject} voided a win by {_seats(winners or [])}."
        case "adjust" if data["amount"]:
            effect = ""
            if winners is not None and winners != data["winners"]:
                effect = f", and changed the winner from {_seats(winners)} to {_seats(data['winners'])}"
            when = "during play" if winners is None else "after the end"
            yield "changed_result", f"{subject} adjusted seat {data['seat']} by {data['amount']:+,} {when}{effect}."
        case "remove":
            yield "changed_result", f"{subject} removed seat {data['seat']}."
        case "substitute":
            holder = "a bot" if data["player"]["bot"] else "a human"
            yield "substitution", f"{subject} gave seat {data['seat']} to {holder}."
        case "note" if "outage" in data:
            yield "outage", f"{subject} notes one from {data['outage']['since']} to {data['outage']['until']}."


def _seats(seats: Sequence[int]) -> str:
    return " and ".join(f"seat {seat}" for seat in seats) or "nobody"
