"""The play of `tables`, with a socket for each seat. Frames are cut from the bytes here, to keep the load light."""

import os
import time
from collections.abc import Callable, Sequence
from typing import Any

import orjson
from websockets.frames import Frame, Opcode

from benchmarks.rig import Rig
from benchmarks.rounds import Figures, Meter, expect
from benchmarks.tables import MAX_MOVES, Table, new_tables
from benchmarks.wire import Connection, Load

_UPGRADE = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
_LENGTH_BYTES = {126: 2, 127: 8}


class Seat:
    """One seat's socket. It must get every later event once and in order, and no hand but its own."""

    def __init__(self, load: Load, table: Table, seat: int, on_reply: Callable[[Any], None], port: int | None) -> None:
        self._seat, self._on_reply, self._version_on_opening = seat, on_reply, table.version
        self.version = 0  # until its first update
        line = f"GET /v1/games/{table.id}/socket HTTP/1.1\r\nHost: localhost\r\n"
        line += f"Sec-WebSocket-Protocol: rummy, bearer.{table.tokens['seats'][seat]}\r\n"
        request = f"{line}{_UPGRADE}Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode()
        self.connection = load.open(request, self._read, port)

    def send(self, frame: object) -> None:
        self.connection.send(Frame(Opcode.TEXT, orjson.dumps(frame)).serialize(mask=True))

    def _read(self, connection: Connection) -> None:
        connection.receive()
        data = connection.unread
        if data.startswith(b"H"):
            if b"\r\n\r\n" not in data:
                return
            expect(data.startswith(b"HTTP/1.1 101"), data)
            data = data.partition(b"\r\n\r\n")[2]
        while len(data) >= 2:
            start = 2 + _LENGTH_BYTES.get(data[1], 0)
            end = start + (int.from_bytes(data[2:start]) if start > 2 else data[1])
            if len(data) < end:
                break
            if data[0] & 15 == Opcode.PING:
                connection.socket.sendall(Frame(Opcode.PONG, data[start:end]).serialize(mask=True))
            else:
                self._take(orjson.loads(data[start:end]))
            data = data[end:]
        connection.unread = data

    def _take(self, frame: Any) -> None:
        expect(frame.get("status", 200) == 200, frame)
        view = frame.get("view") or frame["body"]
        self.version = self.version or self._version_on_opening
        for event in frame.get("body", frame)["events"]:
            self.version += 1
            expect(event["seq"] == self.version, "a socket lost or repeated an event")
        expect(view["players"][self._seat]["hand"] and not view["players"][1 - self._seat]["hand"], frame)
        if frame["type"] == "reply":
            self._on_reply(view)


class SocketTable:
    """A game with one move in flight. A move is done when its own seat has the reply."""

    def __init__(self, load: Load, table: Table, ports: Sequence[int | None] = (None, None)) -> None:
        self._table = table
        self._seats = [Seat(load, table, seat, self._take, port) for seat, port in enumerate(ports)]
        self._is_moving = False

    @property
    def is_settled(self) -> bool:
        """Whether no move is in flight, and both seats have been told of every one."""
        return not self._is_moving and all(seat.version == self._table.version for seat in self._seats)

    def play(self, until: float, waits: list[float], keyed: bool) -> None:
        self._until, self._waits, self._keyed = until, waits, keyed
        self._move()

    def _move(self) -> None:
        expect(self._table.moves < MAX_MOVES, "a game ran out of turns")
        frame = {"id": str(self._table.moves), "move": self._table.next_move()}
        self._is_moving, self._sent_at = True, time.perf_counter()
        self._seats[self._table.seat].send(frame | {"idempotency_key": os.urandom(16).hex()} if self._keyed else frame)

    def _take(self, view: Any) -> None:
        now, self._is_moving = time.perf_counter(), False
        self._waits.append(now - self._sent_at)
        self._table.take(view)
        if now < self._until:
            self._move()


def settle(load: Load, tables: Sequence[SocketTable]) -> None:
    load.run([], lambda: all(table.is_settled for table in tables))


def socket_round(rig: Rig, seconds: float, *, keyed: bool = False, second: Rig | None = None) -> Figures:
    """With `second`, each game's second seat is on that process, and `server_us` counts both."""
    tables = [SocketTable(rig.load, table, (None, second and second.load.port)) for table in new_tables(rig)]
    settle(rig.load, tables)
    rig.await_ledger()
    waits: list[float] = []
    meter = Meter(server=rig.pid, redis=rig.redis.pid, load=os.getpid(), **({"second": second.pid} if second else {}))
    until = time.perf_counter() + seconds
    for table in tables:
        table.play(until, waits, keyed)
    settle(rig.load, tables)
    figures = meter.figures(waits)
    rig.load.close_streams()
    others = figures.pop("second_us", 0)
    return figures | {name: figures[name] + others for name in ("server_us", "cost_us")}
