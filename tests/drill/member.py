"""One of the service's users, on a thread of its own."""

import traceback
from itertools import count
from random import Random
from threading import Thread

from tests.drill.client import Client


class Member(Thread):
    """A subclass gives `work`. Whatever that raises is kept as `failure`."""

    def __init__(self, crowd, name):
        super().__init__(name=name, daemon=True)
        self._crowd, self._random = crowd, Random(name)
        self._keys = (f"{name}-{number}" for number in count())
        self.client = Client(crowd.ports, self._random, lambda: crowd.give_up_at)
        self.failure = None

    def run(self):
        try:
            self.work()
        except Exception:
            self.failure = traceback.format_exc()
        finally:
            self.client.close()
