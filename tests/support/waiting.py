import socket
import time


def wait_until(condition, timeout=60, interval=0.02, what=None):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {timeout} s for {what or condition}"
        time.sleep(interval)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def now_ms():
    """This machine's own time. Games go by `Referee.clock`."""
    return time.time_ns() // 1_000_000
