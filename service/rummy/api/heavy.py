"""Keeps reads from holding up moves. Every read is charged for its processor time, and waits off what it owes.

No route is marked as heavy. A read becomes heavy by running for long, and must then have a place to go on.
"""

import time
from collections.abc import Iterable, Iterator

import greenlet
from flask import Flask, Response, current_app, request

from rummy.api.callers import Caller
from rummy.api.problems import problem_response
from rummy.api.service import current_referee
from rummy.api.shares import Account, Places, TimeShares
from rummy.pacing import REST_SECONDS, SLICE_SECONDS, Pace, current_pace
from rummy.rules.refusal import Refusal

HEAVY_SECONDS = 0.01
# Paid on arrival, so that reads which come together start one after another.
_DEPOSIT_SECONDS = 0.0005
_RETRY_SECONDS = 1
_POSTS_THAT_READ = ("rules.evaluate_hand", "rulings.preview_ruling")


class PastShare(Exception):
    """Not a `Refusal`, which the verifier would take for the rules' word on the event that it had reached."""


class Read(Pace):
    def __init__(self, account: Account, shares: TimeShares, places: Places, *, may_refuse: bool) -> None:
        super().__init__()
        self._account, self._shares, self._places, self.may_refuse = account, shares, places, may_refuse
        self._spent = self._paid = 0.0
        self._heavy_at, self._has_place = HEAVY_SECONDS, False
        self.is_following = False
        self.resumed_at = time.thread_time()

    def count_time(self) -> None:
        now = time.thread_time()
        self._spent += now - self.resumed_at
        self.resumed_at = now

    def start(self) -> None:
        self._paid = _DEPOSIT_SECONDS
        if wait := self._shares.charge(self._account, _DEPOSIT_SECONDS):
            time.sleep(wait)

    def rest(self) -> None:
        self.count_time()
        if self._spent - self._paid < SLICE_SECONDS / 2:
            return  # It spent the slice waiting for Redis.
        time.sleep(max(self._pay(), REST_SECONDS))
        if self._has_place or self.is_following:
            return
        if self.may_refuse and self._places.is_crowded(self._account):
            raise PastShare
        if self._spent >= self._heavy_at:
            self._places.ask(self._account).wait()
            self._has_place = True

    def settle(self) -> None:
        """Pays what is owed and gives up any place, before a wait that is up to the client."""
        self.count_time()
        self._pay()
        self._heavy_at = self._spent + HEAVY_SECONDS
        if self._has_place:
            self._has_place = False
            self._places.leave(self._account)

    def _pay(self) -> float:
        owed, self._paid = self._spent - self._paid, self._spent
        # A follower runs up time for hours between rests, on live events and moves, which are not charged.
        return self._shares.charge(self._account, min(owed, HEAVY_SECONDS) if self.is_following else owed)


def pace_requests(app: Flask) -> None:
    app.extensions["shares"] = TimeShares(), Places()
    app.before_request(_begin)
    app.after_request(_finish)
    app.register_error_handler(PastShare, _refuse)
    greenlet.settrace(_on_switch)


def charge_if_read(caller: Caller) -> None:
    """Waits for the caller's turn. A move never waits, though it gives way while it loads a long log."""
    if request.method in ("GET", "HEAD") or request.endpoint in _POSTS_THAT_READ:
        game = current_referee().games.cached(caller.token.game) if caller.token else None
        _start(Account(game.state.app if game else caller.app, caller.id))


def start_following() -> None:
    """A follower shares locks with the others of its game, so it must neither wait for a place nor be refused."""
    if isinstance(read := current_pace.get(), Read):
        read.settle()
        read.is_following = True


def _begin() -> None:
    current_pace.set(Pace())
    if not request.path.startswith("/v1/"):
        # These take no credential. Each has its own account, so that a flood on one does not fail a health check.
        _start(Account("(public)", request.endpoint or ""))


def _start(account: Account) -> None:
    shares, places = current_app.extensions["shares"]
    current_pace.set(read := Read(account, shares, places, may_refuse=bool(current_referee().settings.rate_limit)))
    read.start()


def _finish(response: Response) -> Response:
    if isinstance(read := current_pace.get(), Read):
        read.settle()
        read.may_refuse = False
        if response.is_streamed and not (read.is_following or response.direct_passthrough):
            response.response = _settling(read, response.response)  # type: ignore[arg-type]
        elif not read.is_following:
            current_pace.set(None)
    return response


def _settling(read: Read, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """A download holds no place while its client reads."""
    try:
        for chunk in chunks:
            read.rest()
            read.settle()
            yield chunk
    finally:
        read.settle()


def _refuse(_: PastShare) -> Response:
    time.sleep(_RETRY_SECONDS)  # Slows a caller who ignores Retry-After.
    detail = "This credential has too many long reads waiting. Let them finish, then retry."
    return problem_response(Refusal("rate_limited", detail, retry_after=_RETRY_SECONDS))


def _on_switch(_: str, switch: tuple[greenlet.greenlet, greenlet.greenlet]) -> None:
    """Under gevent all requests share one thread's clock, so a read counts only the time for which it runs."""
    origin, _target = switch
    if origin.gr_context and isinstance(stopped := origin.gr_context.get(current_pace), Read):
        stopped.count_time()
    if isinstance(resumed := current_pace.get(), Read):
        resumed.resumed_at = time.thread_time()
