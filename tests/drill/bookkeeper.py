"""Follows the ledger with the manual's wallet, and keeps checkpoints as an auditor would."""

from urllib.parse import urlencode

import httpx

from tests.drill.member import Member
from tests.support.service import KEY
from tests.support.wallet import Wallet


class Bookkeeper(Member):
    """Once it is told that the ledger is `complete`, it reads to the end and gives its `balances`."""

    def __init__(self, crowd, name):
        super().__init__(crowd, name)
        self.entries, self.checkpoints, self.balances, self.complete = [], [], None, False

    def work(self):
        # Paying `net` in every variant makes each adjustment show in a balance, even one that changes no winner.
        wallet = Wallet(amounts=lambda result: [standing["net"] for standing in result["standings"]])
        while self.balances is None:
            was_complete, position = self.complete, len(self.entries)
            if wallet.follow(self, wait=0 if was_complete else 1) > position:
                self.checkpoints.append(self.client.get("/v1/ledger/checkpoint", KEY))
            elif was_complete:
                self.balances = wallet.balances
            self.client.pause()
            self._crowd.rest()

    def get(self, path, params, timeout):
        """What the wallet asks of an httpx client, with retries."""
        page = self.client.get(f"{path}?{urlencode(params)}", KEY)
        if "wait" in params:  # The wallet's other request only reads its last entry again.
            self.entries += page["entries"]
        return httpx.Response(200, json=page, request=httpx.Request("GET", path))
