"""A list that may be too long for memory."""

import json
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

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
