"""Reads a file of JSON objects one at a time, so that any size fits in memory, and checks their fields."""

import codecs
import json
import os
import re
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import IO, Any, NamedTuple, TypeGuard

from rummy.rules.table.events import Json
from rummy.rules.table.times import read_time, write_time

_MAX_BYTES_IN_MEMORY = 2**18


class Spool:
    """A list that is kept on disk once it is long. It is filled, and then read any number of times."""

    def __init__(self, items: Iterable[object] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MAX_BYTES_IN_MEMORY)  # noqa: SIM115 (closed with the spool)
        weakref.finalize(self, self._file.close)
        for item in items:
            self.append(item)

    def append(self, item: object) -> None:
        self._file.write(json.dumps(item).encode() + b"\n")

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        return map(json.loads, self._file)


MAX_CHARACTERS = 2**29
_CHUNK = 2**18
# A value that ends or fails this near the end of the buffer may only be unfinished, as in `12` or `fals`.
_MARGIN = 12
# Joined files keep their byte-order marks, and `copy` on Windows adds a Ctrl-Z.
_NOT_BLANK = re.compile(r"[^\s\ufeff\x1a]")


class Unreadable(ValueError):
    """The file cannot be read as what it should be. The message names the cause."""


def read_documents(path: str | os.PathLike[str]) -> Iterator[Json]:
    """Yields each object in the file, or in its outer list."""
    with opened(path) as file:
        text = _Buffer(file)
        if not text.peek():
            raise Unreadable("The file is empty.")
        if text.starts_with("rummy/"):
            raise Unreadable("This is a checkpoint (for --checkpoint), not JSON.")
        while start := text.peek():
            for _ in text.items("[", "]") if start == "[" else range(1):
                yield _unique([_read_member(text) for _ in text.items("{", "}")])


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Opens a file, or standard input for "-", and reports a failure to read it as `Unreadable`."""
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            yield file
    except OSError as error:
        raise Unreadable(f"The file cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise Unreadable(
            "The file is not UTF-8 or UTF-16 text. Unpack it if it is compressed, or save it as UTF-8."
        ) from None


def _read_member(text: "_Buffer") -> tuple[str, Any]:
    """Reads one name and value. A manifest's `heads` may list millions of games, so they go to a `Spool`."""
    text.expect('"')
    name = text.decode()
    text.skip(":")
    if name == "heads" and text.peek() == "[":
        return name, Spool(text.decode() for _ in text.items("[", "]"))
    return name, text.decode()


def _unique(members: list[tuple[str, Any]]) -> Json:
    if len(read := dict(members)) < len(members):
        # A person might be shown one of the two, and the verifier the other.
        raise Unreadable("An object in the file has the same name twice, so it can be read in two ways.")
    return read


def _number(text: str) -> int | float:
    """Reads 2.0 as 2, since RFC 8785 makes no difference between them."""
    return int(number) if (number := float(text)).is_integer() else number


_DECODER = json.JSONDecoder(object_pairs_hook=_unique, parse_float=_number)


class _Buffer:
    """The text that has been read from the file and not yet decoded."""

    def __init__(self, file: IO[bytes]) -> None:
        start = file.read(_CHUNK)
        self._file, self._codec = file, codecs.getincrementaldecoder(json.detect_encoding(start))()
        self._text, self._at, self._first_line = self._codec.decode(start), 0, 1

    def decode(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if error.pos < len(self._text) - _MARGIN and not error.msg.startswith("Unterminated"):
                    raise Unreadable(f"Line {self._line(error.pos)} is not valid JSON.") from None
                value, end = None, None
            except Unreadable:
                raise
            except (RecursionError, ValueError):
                raise Unreadable(f"The value at line {self._line(self._at)} is too deep or too long to read.") from None
            if (end is None or end >= len(self._text) - _MARGIN) and self._read_more():
                continue
            if end is None:
                raise self._cut_off()
            self._at = end
            return value

    def items(self, opening: str, closing: str) -> Iterator[None]:
        """Steps through a list or an object, and yields before each item for the caller to read it."""
        self.skip(opening)
        if self.peek() != closing:
            yield
            while self.peek() == ",":
                self.skip(",")
                yield
        self.skip(closing)

    def peek(self) -> str:
        """Returns the next character that is not blank, or "" at the end of the file."""
        while not (found := _NOT_BLANK.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def starts_with(self, text: str) -> bool:
        return self._text.startswith(text, self._at)

    def expect(self, mark: str) -> None:
        if not (found := self.peek()):
            raise self._cut_off()
        if found != mark:
            raise Unreadable(
                f"The file is not made of JSON objects: line {self._line(self._at)} should have {mark!r}, "
                f"not {found!r}. Save the reply's body alone, unedited, as plain text."
            )

    def skip(self, mark: str) -> None:
        self.expect(mark)
        self._at += 1

    def _read_more(self) -> bool:
        if (waiting := len(self._text) - self._at) > MAX_CHARACTERS:
            raise Unreadable(f"One value in the file is longer than {MAX_CHARACTERS:,} characters.")
        # Doubling keeps a long value from being parsed more than twice over.
        if more := self._file.read(max(_CHUNK, waiting)):
            self._first_line, self._text, self._at = self._line(self._at), self._text[self._at :], 0
            self._text += self._codec.decode(more)
        elif self._codec.getstate()[0]:  # part of a character
            raise self._cut_off()
        return bool(more)

    def _cut_off(self) -> Unreadable:
        return Unreadable(f"The file is cut off in line {self._line(len(self._text))}. Fetch or copy it again.")

    def _line(self, offset: int) -> int:
        return self._first_line + self._text.count("\n", 0, offset)


class Field(NamedTuple):
    accepts: Callable[[object], bool]
    expected: str


def is_name(value: object) -> TypeGuard[str]:
    """Says whether the value could be an id or a hash, and so is safe to repeat in a message."""
    return isinstance(value, str) and 0 < len(value) <= 64 and value.isascii() and value.isprintable()


def is_seq(value: object) -> TypeGuard[int]:
    return type(value) is int and 0 < value < 2**53


def _is_time(value: object) -> bool:
    try:
        return is_name(value) and write_time(read_time(value)) == value
    except (ValueError, TypeError):
        return False


NAME = Field(is_name, "text of 1 to 64 ASCII characters")
SEQ = Field(is_seq, "a whole number from 1 up")
TEXT = Field(lambda value: isinstance(value, str), "text")
TIME = Field(_is_time, "a time as the service writes it, such as 2030-01-31T18:00:00.000Z")


def or_null(field: Field) -> Field:
    return Field(lambda value: value is None or field.accepts(value), f"null or {field.expected}")


def has_fields(value: object, fields: Mapping[str, Field]) -> bool:
    return isinstance(value, dict) and all(field.accepts(value.get(name)) for name, field in fields.items())


def require_fields(value: object, subject: str, fields: Mapping[str, Field]) -> Json:
    """Returns the object, or names its first wrong field in a message that starts with `subject`."""
    if not isinstance(value, dict):
        raise Unreadable(f"{subject} is not a JSON object.")
    for name, field in fields.items():
        if not field.accepts(value.get(name)):
            fault = f"has a wrong `{name}`: it must be {field.expected}" if name in value else f"lacks its `{name}`"
            raise Unreadable(f"{subject} {fault}.")
    return value
