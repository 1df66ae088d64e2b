"""The wallet in docs/settle.md."""

import re
import sqlite3
from collections import Counter
from pathlib import Path


def from_settle_page(name):
    """Returns the block of code or data after the comment `<!-- name -->`."""
    page = (Path(__file__).parents[2] / "docs/settle.md").read_text(encoding="utf-8")
    return re.search(rf"<!-- {name} -->\n```\w*\n(.*?)```", page, re.DOTALL)[1]


class Wallet:
    """Runs the page's code. `changes` replace its constants or functions."""

    def __init__(self, **changes):
        self.code, self.db = {}, sqlite3.connect(":memory:")
        exec(from_settle_page("wallet"), self.code)
        self.code |= changes
        self.db.executescript(self.code["SCHEMA"])

    def follow(self, client, wait=0):
        """Handles one page, and returns the position that the wallet has reached."""
        self.code["follow"](client, self.db, wait)
        return self.db.execute("select coalesce(max(position), 0) from progress").fetchone()[0]

    @property
    def balances(self):
        return Counter(dict(self.db.execute("select * from balances")))
