"""The write path for many commands at once. It takes the steps of `Referee.submit`, each in one round trip for all."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from rummy.referee import CommandRequest, Proposal, Referee
from rummy.store.game import Game

# A batch holds a Redis connection while it decides, so most of the pool must be left for everything else.
_MAX_RUNNING, _MAX_RUNNING_FOR_APP = 16, 3
_running = threading.Semaphore(_MAX_RUNNING)
_running_for_app: dict[str, threading.Semaphore] = {}


@dataclass(slots=True)
class _Item:
    request: CommandRequest
    result: Game | Exception | None = None


@contextmanager
def batch_slot(app: str) -> Iterator[None]:
    """Waits until the app may run another batch in this process. Single moves and other apps go ahead meanwhile."""
    with _running_for_app.setdefault(app, threading.Semaphore(_MAX_RUNNING_FOR_APP)), _running:
        yield


def submit_all(referee: Referee, requests: Sequence[CommandRequest]) -> list[Game | Exception]:
    """Returns each request's game or failure. Each is judged alone, and those for one game in the order given."""
    items = [_Item(request) for request in requests]
    for group in _one_for_each_game(items):
        cached = [(item, game) for item in group if (game := referee.games.cached(item.request.game))]
        _decide_and_append(referee, cached, is_cached=True)
        _decide_and_append(referee, _load(referee, _unanswered(group)), is_cached=False)
        for item in _unanswered(group):  # These may be repeats, or another writer is busy with their games.
            try:
                item.result = referee.submit(item.request)
            except Exception as failure:
                item.result = failure
    return [item.result for item in items if item.result is not None]


def _one_for_each_game(items: list[_Item]) -> list[list[_Item]]:
    """Groups the items: every game's first request, then every game's second, and so on."""
    groups: dict[int, list[_Item]] = defaultdict(list)
    seen: Counter[str] = Counter()
    for item in items:
        groups[seen[item.request.game]].append(item)
        seen[item.request.game] += 1
    return list(groups.values())


def _unanswered(items: list[_Item]) -> list[_Item]:
    return [item for item in items if item.result is None]


def _load(referee: Referee, items: list[_Item]) -> list[tuple[_Item, Game]]:
    """Returns the items with their games. One whose game cannot be loaded is answered here."""
    loaded: list[tuple[_Item, Game]] = []
    for item, game in zip(items, referee.games.load_all([item.request.game for item in items]), strict=True):
        if isinstance(game, Exception):
            item.result = game
        else:
            loaded.append((item, game))
    return loaded


def _decide_and_append(referee: Referee, items: list[tuple[_Item, Game]], *, is_cached: bool) -> None:
    """Answers the items, except any whose game turns out to have moved on, or that may be a repeat."""
    proposed: list[tuple[_Item, Proposal]] = []
    with referee.log.appending() as appends:
        for item, game in items:
            may_refuse = not (is_cached or item.request.idempotency_key)
            try:
                proposal = referee.decide(game, item.request, may_refuse=may_refuse)
            except Exception as failure:
                item.result, proposal = failure, None
            if proposal:
                proposed.append((item, proposal))
                appends.append(proposal.append)
        results = appends.results()

    for (item, proposal), result in zip(proposed, results, strict=True):
        try:
            item.result = result if isinstance(result, Exception) else referee.conclude(proposal, result)
        except Exception as failure:
            item.result = failure
