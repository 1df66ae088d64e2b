"""Keeps reads from holding up moves. Every read is charged for its processor time, and long ones take turns.

No route is marked as heavy. A read becomes heavy by running for long, and only a few heavy reads run at once.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from weakref import WeakSet

import greenlet
from flask import Flask, Response, g, request

from rummy.api.auth.callers import Caller
from rummy.api.blueprint import View
from rummy.api.fairness.shares import Account, Shares
from rummy.api.problems import problem_response
from rummy.api.service import current_service
from rummy.pacing import SLICE_SECONDS, Pace, current_pace
from rummy.rules.table.refusal import Refusal

HEAVY_SECONDS = 0.01
# The server's own work on a request. It is charged in advance, so that reads which arrive together take turns.
_ARRIVAL_SECONDS = 0.00025
_RETRY_SECONDS = 1

_reads: WeakSet["Read"] = WeakSet()


class TooManyReads(Exception):
    """It is not a `Refusal`, because the verifier would report one of those as a fault in the game."""


class Read(Pace):
    """One request that only reads. `rummy.pacing` calls `rest` after each slice of its work."""

    def __init__(self, account: Account, shares: Shares, *, may_refuse: bool) -> None:
        super().__init__()
        self._account, self._shares = account, shares
        self.may_refuse = may_refuse
        self.can_be_heavy = request.method != "POST"  # A slow client could hold the semaphore while it sends a body.
        self._spent = self._paid = self._spent_before_turn = 0.0
        self._heavy_at, self._is_heavy = HEAVY_SECONDS, False
        self._held = ExitStack()
        self.resumed_at = time.thread_time()
        _reads.add(self)
        greenlet.settrace(_on_switch)

    def count_time(self) -> None:
        now = time.thread_time()
        self._spent += now - self.resumed_at
        self.resumed_at = now

    def start(self, uncached_game: str | None) -> None:
        if uncached_game:
            self._shares.let_one_load(self._account, uncached_game, self._held)
        if not self._shares.round_robin.may_skip(self._account):
            self._wait_for_turn()
        self._shares.round_robin.charge(self._account, _ARRIVAL_SECONDS)

    def rest(self) -> None:
        self.count_time()
        if self._spent - self._spent_before_turn < SLICE_SECONDS / 2:
            return  # The read spent most of this slice waiting for Redis.
        self._pay()
        heavy_reads = self._shares.heavy_reads
        if self.can_be_heavy and not self._is_heavy:
            if self.may_refuse and heavy_reads.is_crowded(self._account):
                raise TooManyReads
            if self._spent >= self._heavy_at:
                heavy_reads.ask(self._account).wait()
                self._is_heavy = True
                self._held.callback(heavy_reads.release, self._account)
        self._wait_for_turn()

    def release(self) -> None:
        """Pays for the time used and frees what other reads wait for. Call it before any wait for the client."""
        self.count_time()
        self._pay()
        self._heavy_at, self._is_heavy = self._spent + HEAVY_SECONDS, False
        self._held.close()

    def _wait_for_turn(self) -> None:
        # A heavy read has its own queue. Behind its credential's other reads, it would hold the semaphore for long.
        app, credential = self._account
        self._shares.round_robin.ask(Account(app, f"{credential} heavy" if self._is_heavy else credential)).wait()
        self._shares.round_robin.begin()
        # A turn often opens with a wait for Redis. If that were free, a crowd would all start, and then work at once.
        self._pay(in_advance=SLICE_SECONDS)

    def _pay(self, in_advance: float = 0) -> None:
        """Settles the account, which gets back whatever it paid in advance and did not use."""
        self._shares.round_robin.charge(self._account, self._spent + in_advance - self._paid)
        self._paid, self._spent_before_turn = self._spent + in_advance, self._spent


def pace_requests(app: Flask) -> None:
    app.before_request(_begin)
    app.after_request(_finish)
    app.teardown_request(_release)
    app.register_error_handler(TooManyReads, _refuse)


def only_reads(view: View) -> View:
    """Marks a POST that changes nothing, so that it is charged as a read."""
    vars(view)["only_reads"] = True
    return view


def charge_request(caller: Caller, view: View) -> None:
    """Makes a read wait for its caller's turn, and counts any request against the caller's rate limit."""
    service = current_service()
    games = service.referee.games
    id = caller.token.game if caller.token else (request.view_args or {}).get("id", "")
    game = games.cached(id)
    if request.method in ("GET", "HEAD") or hasattr(view, "only_reads"):
        # A token does not name its app, so until its game is loaded it counts with all other such tokens.
        app = game.state.app if game and caller.token else caller.app
        _start(Account(app, caller.budget), uncached_game=None if game else id)
    elif caller.token and not game:
        # Moves take no turns, so a crowd of them on an uncached game would all replay its log at once.
        with ExitStack() as held, suppress(Refusal):
            if service.shares.let_one_load(Account("(moves)", ""), id, held):
                games.load(id)
    service.rate_limit.spend(caller.budget)


def start_following() -> None:
    """Stops the current read from becoming heavy or being refused, since a follower holds locks that others need."""
    if isinstance(read := current_pace.get(), Read):
        read.release()
        read.can_be_heavy = False


def _begin() -> None:
    current_pace.set(Pace())
    if not request.path.startswith("/v1/"):
        # These take no credential. Each has its own account, so that a flood on one does not fail a health check.
        _start(Account("(public)", request.endpoint or ""))


def _start(account: Account, uncached_game: str | None = None) -> None:
    service = current_service()
    read = Read(account, service.shares, may_refuse=bool(service.referee.settings.rate_limit))
    current_pace.set(read)
    read.start(uncached_game)


def _finish(response: Response) -> Response:
    if 400 <= response.status_code < 500 and not isinstance(current_pace.get(), Read):
        # A refused move or a bad credential is answered in its turn, so that a loop of them slows no one else.
        _start(Account("(refused)", g.caller.budget if "caller" in g else ""))
    if isinstance(read := current_pace.get(), Read) and read.can_be_heavy:
        read.release()
        current_pace.set(None)
        if response.is_streamed and not response.direct_passthrough:
            response.response = _download(read, response.response)  # type: ignore[arg-type]
    return response


def _release(_: BaseException | None) -> None:
    if isinstance(read := current_pace.get(), Read):
        read.release()


def _download(read: Read, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Paces a streamed reply. It is never refused once begun, and holds nothing while its client reads."""
    read.may_refuse = False
    current_pace.set(read)
    try:
        for chunk in chunks:
            read.rest()
            read.release()
            yield chunk
    finally:
        read.release()
        if current_pace.get() is read:
            current_pace.set(None)


def _refuse(_: TooManyReads) -> Response:
    _release(None)
    time.sleep(_RETRY_SECONDS)  # This slows a caller who ignores Retry-After.
    detail = "This credential has too many long reads waiting. Let them finish, then retry."
    return problem_response(Refusal("rate_limited", detail, retry_after=_RETRY_SECONDS))


def _on_switch(_: str, switch: tuple[greenlet.greenlet, greenlet.greenlet]) -> None:
    """Stops and starts each read's clock, since under gevent all requests share one thread's processor time."""
    if not _reads:
        greenlet.settrace(None)  # A move makes several switches, and would pay for this call on each.
    origin, _target = switch
    if origin.gr_context and isinstance(stopped := origin.gr_context.get(current_pace), Read):
        stopped.count_time()
    if isinstance(resumed := current_pace.get(), Read):
        resumed.resumed_at = time.thread_time()
