"""What the verifier found. No sentence in a report names a card, so a report can be shown to anyone."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, TypedDict, get_args

from rummy.text import counted

CheckResult: TypeAlias = Literal["passed", "failed", "skipped"]
RESULTS: tuple[CheckResult, ...] = get_args(CheckResult)
SOUND, SOUND_SO_FAR, NOT_SOUND = VERDICTS = ("sound", "sound so far", "not sound")


class InvalidEvent(Exception):
    """What is wrong with an event, in words that follow "Event 12 "."""


class Check(NamedTuple):
    """One that is `skipped` could not be made in full, and found nothing wrong as far as it went."""

    name: str
    result: CheckResult
    detail: str
    bad_seq: int | None = None


class Problem(NamedTuple):
    """With a file as a whole. One that is not a fault is a doubt: it may have an honest cause, and stops a check."""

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
        """None if the game is valid, or if the fault is in a receipt rather than in the log."""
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
