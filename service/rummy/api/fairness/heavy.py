"""Keeps reads from holding up moves. Every read is charged for its processor time, and long ones take turns.

No route is marked as heavy. A read becomes heavy by running for long, and must then have a place to go on.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from weakref import WeakSet

import greenlet
from flask import Flask, Response, current_app, g, request

from rummy.api.auth.callers import Caller
from rummy.api.fairness.shares import Account, Shares
from rummy.api.problems import problem_response
from rummy.api.service import current_referee
from rummy.pacing import SLICE_SECONDS, Pace, current_pace
from rummy.referee import Referee
from rummy.rules.table.refusal import Refusal
from rummy.store.games import Games

HEAVY_SECONDS = 0.01
# For the server's own work on a request. It is charged at once, so that reads which come together take turns.
_ARRIVAL_SECONDS = 0.00025
_RETRY_SECONDS = 1

_reads: WeakSet["Read"] = WeakSet()


class PastShare(Exception):
    """Not a `Refusal`, which the verifier would take for the rules' word on the event that it had reached."""


class Read(Pace):
    def __init__(self, account: Account, shares: Shares, *, may_refuse: bool) -> None:
        super().__init__()
        self._account, self._shares = account, shares
        self.may_refuse = may_refuse
        self.needs_place = request.method != "POST"  # A slow client could hold one for as long as its body takes.
        self._spent = self._paid = 0.0
        self._heavy_at, self._has_place = HEAVY_SECONDS, False
        self._held = ExitStack()
        self.resumed_at = time.thread_time()
        _reads.add(self)
        greenlet.settrace(_on_switch)

    def count_time(self) -> None:
        now = time.thread_time()
        self._spent += now - self.resumed_at
        self.resumed_at = now

    def start(self, cold_game: str | None) -> None:
        if cold_game:
            self._shares.let_one_load((self._account, cold_game), self._held)
        if not self._shares.turns.may_skip(self._account):
            self._take_turn()
        self._shares.turns.charge(self._account, _ARRIVAL_SECONDS)

    def rest(self) -> None:
        self.count_time()
        if self._spent - self._paid < SLICE_SECONDS / 2:
            return  # It spent the slice waiting for Redis.
        self._pay()
        places = self._shares.places
        if self.needs_place and not self._has_place:
            if self.may_refuse and places.is_crowded(self._account):
                raise PastShare
            if self._spent >= self._heavy_at:
                places.ask(self._account).wait()
                self._has_place = True
                self._held.callback(places.leave, self._account)
        self._take_turn()

    def settle(self) -> None:
        """Pays what is owed and lets go of what others wait for, before a wait that is up to the client."""
        self.count_time()
        self._pay()
        self._heavy_at, self._has_place = self._spent + HEAVY_SECONDS, False
        self._held.close()

    def _take_turn(self) -> None:
        """A read that has a place queues apart from its credential's others, which would keep it there for long."""
        app, credential = self._account
        self._shares.turns.ask(Account(app, f"{credential} heavy" if self._has_place else credential)).wait()
        self._shares.turns.begin()

    def _pay(self) -> None:
        self._shares.turns.charge(self._account, self._spent - self._paid)
        self._paid = self._spent


def pace_requests(app: Flask, referee: Referee) -> None:
    app.extensions["shares"] = Shares(referee)
    app.before_request(_begin)
    app.after_request(_finish)
    app.teardown_request(_settle)
    app.register_error_handler(PastShare, _refuse)


def start_read(games: Games, caller: Caller, id: str) -> None:
    """Waits for the caller's turn. `id` is the one in the route's path, if it has any."""
    id = caller.token.game if caller.token else id
    game = games.cached(id)
    # A token does not name its app, so until its game is loaded it counts with all other such tokens.
    app = game.state.app if game and caller.token else caller.app
    _start(Account(app, caller.budget), cold_game=None if game else id)


def load_once_for_moves(games: Games, id: str) -> None:
    """Moves take no turns, so a crowd of them on a game that is not cached would all replay its log at once."""
    if not games.cached(id):
        with ExitStack() as held, suppress(Refusal):
            if current_app.extensions["shares"].let_one_load((Account("(moves)", ""), id), held):
                games.load(id)


def start_following() -> None:
    """A follower shares locks with the others of its game, so it must neither wait for a place nor be refused."""
    if isinstance(read := current_pace.get(), Read):
        read.settle()
        read.needs_place = False


def _begin() -> None:
    current_pace.set(Pace())
    if not request.path.startswith("/v1/"):
        # These take no credential. Each has its own account, so that a flood on one does not fail a health check.
        _start(Account("(public)", request.endpoint or ""))


def _start(account: Account, cold_game: str | None = None) -> None:
    read = Read(account, current_app.extensions["shares"], may_refuse=bool(current_referee().settings.rate_limit))
    current_pace.set(read)
    read.start(cold_game)


def _finish(response: Response) -> Response:
    if 400 <= response.status_code < 500 and not isinstance(current_pace.get(), Read):
        # A refused move or a bad credential is answered in its turn, so that a loop of them slows no one else.
        _start(Account("(refused)", g.caller.budget if "caller" in g else ""))
    if isinstance(read := current_pace.get(), Read) and read.needs_place:
        read.settle()
        current_pace.set(None)
        if response.is_streamed and not response.direct_passthrough:
            response.response = _download(read, response.response)  # type: ignore[arg-type]
    return response


def _settle(_: BaseException | None) -> None:
    if isinstance(read := current_pace.get(), Read):
        read.settle()


def _download(read: Read, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Once begun it is never refused, and it holds no place while its client reads."""
    read.may_refuse = False
    current_pace.set(read)
    try:
        for chunk in chunks:
            read.rest()
            read.settle()
            yield chunk
    finally:
        read.settle()
        if current_pace.get() is read:
            current_pace.set(None)


def _refuse(_: PastShare) -> Response:
    _settle(None)
    time.sleep(_RETRY_SECONDS)  # Slows a caller who ignores Retry-After.
    detail = "This credential has too many long reads waiting. Let them finish, then retry."
    return problem_response(Refusal("rate_limited", detail, retry_after=_RETRY_SECONDS))


def _on_switch(_: str, switch: tuple[greenlet.greenlet, greenlet.greenlet]) -> None:
    """Under gevent all requests share one thread's clock, so a read counts only the time for which it runs."""
    if not _reads:
        greenlet.settrace(None)  # A move makes several switches, and would pay for each.
    origin, _target = switch
    if origin.gr_context and isinstance(stopped := origin.gr_context.get(current_pace), Read):
        stopped.count_time()
    if isinstance(resumed := current_pace.get(), Read):
        resumed.resumed_at = time.thread_time()
