"""Reads a time as people write one in a query."""

import re
from datetime import UTC, datetime, timedelta

from rummy.rules.table.times import read_time

# Python alone would take any character for the "T", and so read an offset, or a count of milliseconds, as a time.
_FORM = re.compile(
    r"(?P<date>\d{4}-\d\d-\d\d|\d{8}|\d{4}-?W\d\d(?:-?\d)?)"
    r"(?:[T _](?P<time>\d[\d:.,]*))?"
    r" ?(?P<offset>Z|[ +-]\d[\d:]*)?",
    re.ASCII,
)


def read_moment(typed: str) -> int:
    """In milliseconds. A date alone is its midnight. Raises ValueError."""
    form = _FORM.fullmatch(typed.strip().upper())
    if form is None:
        raise ValueError(typed)
    time, leap_seconds = re.subn(r"^(\d\d:?\d\d:?)60([.,]\d+)?$", r"\g<1>59", form["time"] or "00")
    # A "+" that was not escaped arrives as a space.
    moment = datetime.fromisoformat(f"{form['date']}T{time}{(form['offset'] or '').replace(' ', '+')}")
    return read_time((moment.replace(tzinfo=moment.tzinfo or UTC) + timedelta(seconds=leap_seconds)).isoformat())


def is_ambiguous(query: str, name: str) -> bool:
    """Whether a raw query has the like of `since=2030-01-31+05:30`, which is either an offset or a time of day."""
    return bool(re.search(rf"(^|&){name}=[\d-]{{8,10}}\+(?!00:00)(0\d|1[0-4]):(00|30|45)(&|$)", query))
