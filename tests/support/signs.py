"""For tests that count the same few games again and again, where most of the time would go on finding their signs."""

import pytest

from rummy.reports.signs import find_chances
from rummy.stats import counter

_found = {}


def remembered_chances(events):
    hashes = tuple(event["hash"] for event in events)
    if hashes not in _found:
        _found[hashes] = find_chances(events)
    return _found[hashes]


@pytest.fixture(scope="module", autouse=True)
def solve_each_game_once():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counter, "find_chances", remembered_chances)
        yield
