"""Lua scripts, which Redis runs atomically."""

from collections.abc import Iterable, Sequence
from hashlib import sha1
from importlib.resources import files
from typing import NamedTuple

from rummy.store.redis.exchange import Argument, RedisCommand

_SOURCES: dict[Argument, str] = {}


class Script:
    """A file in `store/lua`. Calling it gives the command that runs it."""

    def __init__(self, name: str) -> None:
        source = files("rummy.store").joinpath("lua", f"{name}.lua").read_text(encoding="utf-8")
        self._sha = sha1(source.encode(), usedforsecurity=False).hexdigest()
        _SOURCES[self._sha] = source

    def __call__(self, keys: Sequence[str], args: Sequence[Argument] = ()) -> RedisCommand:
        return ("EVALSHA", self._sha, len(keys), *keys, *args)


class Write(NamedTuple):
    """A command that a script runs for its caller. The keys stand apart, since a script must declare them."""

    name: str
    keys: Sequence[str]
    args: Sequence[Argument] = ()


_EVEN_IF_FULL = Script("even_if_full")


def even_if_full(name: str, key: str, *args: Argument) -> RedisCommand:
    """Returns the command in a form that Redis takes even at its maxmemory."""
    return _EVEN_IF_FULL([key], [name, *args])


def with_writes(keys: list[str], args: list[Argument], writes: Iterable[Write]) -> tuple[list[str], list[Argument]]:
    """Returns the keys and arguments for a script that ends by making these writes."""
    keys, args = [*keys], [*args]
    for write in writes:
        keys += write.keys
        args += [write.name, len(write.keys), len(write.args), *write.args]
    return keys, args


def with_source(command: RedisCommand) -> RedisCommand:
    """Returns the same command for a server that may not have the script yet."""
    return ("EVAL", _SOURCES[command[1]], *command[2:]) if command[0] == "EVALSHA" else command
