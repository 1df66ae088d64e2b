"""Replies that take a whole log to work out, kept for the credential that asked.

An audience shares one token, so it asks for the same replies. Reusing a verification of 600 events takes a twentieth
of the time that making it does.
"""

import hashlib
import threading
from collections.abc import Callable
from typing import NamedTuple

from cachetools import LRUCache
from flask import Response, request

from rummy.api.auth.guard import current_caller, load_game
from rummy.api.service import current_referee
from rummy.pacing import paced
from rummy.store.game import Game
from rummy.store.games import no_such_game
from rummy.store.keyspace import is_game_id
from rummy.store.log import LogPage

MAX_BYTES = 32 * 1024 * 1024
_BYTES_BESIDE_BODY = 1024


class _Reply(NamedTuple):
    body: bytes
    headers: list[tuple[str, str]]

    def size(self) -> int:
        return len(self.body) + _BYTES_BESIDE_BODY


_replies: LRUCache[bytes, _Reply] = LRUCache(MAX_BYTES, getsizeof=_Reply.size)
_lock = threading.Lock()


def reply_from_log(id: str, render: Callable[[Game], Response], also: object = None) -> Response:
    """Renders the whole game, or reuses a reply. `render` may depend only on the game, caller, URL and `also`.

    The log is read every time, and a reply is reused only if every stored byte is the same. So damage always shows.
    """
    if not is_game_id(id):
        raise no_such_game()
    referee, caller = current_referee(), current_caller()
    page = referee.log.read(id)
    key = _digest(page, (caller, request.full_path, also))
    with _lock:
        kept = _replies.get(key)
    if kept:
        load_game(id)
        return Response(kept.body, headers=kept.headers)
    game = referee.games.load_whole(id, page)
    caller.admit(game)
    response = render(game)
    reply = _Reply(response.get_data(), list(response.headers))
    if reply.size() <= MAX_BYTES and not game.damage:
        with _lock:
            _replies[key] = reply
    return response


def _digest(page: LogPage, asked: object) -> bytes:
    digest = hashlib.sha256(repr((asked, page._replace(entries=[]))).encode())
    for entry in paced(page.entries):
        digest.update(b"%d:%b" % (len(entry), entry))
    return digest.digest()
