"""Reads a file of JSON values as people save it, holding one value at a time."""

import codecs
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from typing import IO, Any

from rummy.rules.events import Json
from rummy.verify.spool import Spool

MAX_CHARACTERS = 2**29
_CHUNK = 2**18
# A value that fails this near the end of the text may only be unfinished, as in `fals` or `"\ud83d\ude`.
_MARGIN = 12
# Joined files keep their byte-order marks, and `copy` on Windows adds a Ctrl-Z.
_BLANKS = re.compile(r"[\s\ufeff\x1a]*")
_OTHER_FILES = {
    b"\x1f\x8b": "is compressed with gzip. Unpack it first",
    b"PK\x03\x04": "is a zip archive or an office document, not JSON",
    b"%PDF": "is a PDF, not JSON",
    b"{\\rtf": "was saved as rich text. Save it as plain text",
    b"HTTP/": "starts with HTTP headers. Save the body alone, without curl's -i",
    b"<": "is HTML or XML, not JSON",
}


class Unreadable(ValueError):
    """The file cannot be read as what it should be. The message names the cause."""


def read_documents(path: str | os.PathLike[str]) -> Iterator[Json]:
    """Each object in the file, or in its outer list. "-" is standard input. A manifest's `heads` come as a `Spool`."""
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            scanner = _Scanner(file)
            if not scanner.peek():
                raise Unreadable("The file is empty.")
            while start := scanner.peek():
                for _ in scanner.items("[", "]") if start == "[" else range(1):
                    yield _read_object(scanner)
    except OSError as error:
        raise Unreadable(f"The file cannot be read: {error.strerror}.") from None


def _read_object(scanner: "_Scanner") -> Json:
    members: list[tuple[str, Any]] = []
    for _ in scanner.items("{", "}"):
        if scanner.peek() != '"':
            raise scanner.expected("a name in double quotes")
        name = scanner.value()
        scanner.take(":")
        if name == "heads" and scanner.peek() == "[":
            members.append((name, heads := Spool()))
            for _ in scanner.items("[", "]"):
                heads.append(scanner.value())
        else:
            members.append((name, scanner.value()))
    return _object(members)


def _object(members: list[tuple[str, Any]]) -> Json:
    read = dict(members)
    if len(read) < len(members):
        # A person might be shown one of the two, and the verifier the other.
        raise Unreadable("An object in the file has the same name twice, so it can be read in two ways.")
    return read


def _number(text: str) -> int | float:
    """To RFC 8785, 2.0 is 2."""
    return int(number) if (number := float(text)).is_integer() else number


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=_number)


class _Scanner:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._text, self._at, self._lines_before, self._ended = file, "", 0, 0, False
        start = file.read(_CHUNK)
        for mark, what in _OTHER_FILES.items():
            if start.startswith(mark):
                raise Unreadable(f"The file {what}.")
        self._decoder = codecs.getincrementaldecoder(json.detect_encoding(start))()
        self._add(start)

    def peek(self) -> str:
        """The next character that is not blank, or "" at the end."""
        while True:
            self._at = blanks.end() if (blanks := _BLANKS.match(self._text, self._at)) else self._at
            if self._at < len(self._text) or self._ended:
                return self._text[self._at : self._at + 1]
            self._read_more()

    def take(self, mark: str) -> None:
        if self.peek() != mark:
            raise self.expected(f"'{mark}'")
        self._at += 1

    def items(self, opening: str, closing: str) -> Iterator[None]:
        """Stops before each item of a list or an object, for the caller to read it."""
        self.take(opening)
        if self.peek() != closing:
            yield
            while self.peek() == ",":
                self._at += 1
                yield
        self.take(closing)

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if not error.msg.startswith("Unterminated") and error.pos < len(self._text) - _MARGIN:
                    raise Unreadable(f"Line {self._line(error.pos)} is not valid JSON.") from None
                if self._ended:
                    raise self._cut_off() from None
            except Unreadable:
                raise
            except (RecursionError, ValueError):
                raise Unreadable(f"The value at line {self._line(self._at)} is too deep or too long to read.") from None
            else:
                if self._ended or end < len(self._text) - _MARGIN:
                    self._at = end
                    return value
            self._read_more()

    def expected(self, what: str) -> Unreadable:
        if not self.peek():
            return self._cut_off()
        return Unreadable(f"The file is not made of JSON objects: line {self._line(self._at)} should have {what}.")

    def _cut_off(self) -> Unreadable:
        return Unreadable(f"The file is cut off in line {self._line(len(self._text))}. Fetch or copy it again.")

    def _line(self, place: int) -> int:
        return self._lines_before + self._text.count("\n", 0, place) + 1

    def _read_more(self) -> None:
        self._lines_before, self._text, self._at = self._line(self._at) - 1, self._text[self._at :], 0
        if len(self._text) > MAX_CHARACTERS:
            raise Unreadable(f"One value in the file is longer than {MAX_CHARACTERS:,} characters.")
        # Doubling keeps a long value from being parsed more than twice over.
        self._add(self._file.read(max(_CHUNK, len(self._text))))

    def _add(self, raw: bytes) -> None:
        self._ended = not raw
        try:
            self._text += self._decoder.decode(raw, final=self._ended)
        except UnicodeError:
            if self._ended:
                raise self._cut_off() from None
            raise Unreadable("The file is not UTF-8 or UTF-16 text. Save it as UTF-8, or fetch it again.") from None
