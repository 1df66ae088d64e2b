"""5,000 idle sockets on one process, and the memory of each.

Both seats of 2,500 games open a socket and get their view. Memory is the growth of the server's resident set from
before the first one opens. The games are already in its cache by then, and the kernel's socket buffers are not in it.
"""

from benchmarks.machine import resident_bytes
from benchmarks.rig import service
from benchmarks.rounds import Result, judged
from benchmarks.socket_tables import SocketTable, settle
from benchmarks.tables import new_tables
from rummy.server.gunicorn_master import allow_open_files

_OPENED_AT_ONCE = 50


def measure(quick: bool) -> Result:
    sockets = 500 if quick else 5000
    allow_open_files(sockets + 1000)
    with service(workers=False) as rig:
        tables = new_tables(rig, sockets // 2)
        bare = resident_bytes(rig.pid)
        for first in range(0, len(tables), _OPENED_AT_ONCE):
            settle(rig.load, [SocketTable(rig.load, table) for table in tables[first : first + _OPENED_AT_ONCE]])
        opened = resident_bytes(rig.pid)
    row = judged(f"Memory for each of {sockets:,} idle sockets", (opened - bare) / sockets / 1000, "under", 100, "KB")
    return Result([row], {"sockets": sockets, "resident_bytes": {"bare": bare, "opened": opened}})
