"""Writes that must not undo a move made meanwhile."""

from collections.abc import Iterable

from rummy.store import keyspace
from rummy.store.redis.connection import Command, Script, with_writes

_IF_UNMOVED = Script("if_unmoved")


def if_unmoved(game: str, stored_head: bytes, writes: Iterable[Command]) -> Command:
    """Its reply is 0, with nothing written, if the game's head is no longer that one."""
    return _IF_UNMOVED(*with_writes([keyspace.of_game(game, "head")], [stored_head], writes))
