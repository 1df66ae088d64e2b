"""Writes that must not undo a move made meanwhile."""

from collections.abc import Iterable

from rummy.store import keyspace
from rummy.store.connection import Argument, Command, Script

_IF_UNMOVED = Script("if_unmoved")


def if_unmoved(game: str, stored_head: bytes, writes: Iterable[Command]) -> Command:
    """Its reply is 0, with nothing written, if the game's head is no longer that one."""
    keys = [keyspace.of_game(game, "head")]
    args: list[Argument] = [stored_head]
    for name, key, *values in writes:
        keys.append(str(key))
        args += [name, len(values), *values]
    return _IF_UNMOVED(keys, args)
