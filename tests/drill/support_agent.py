"""Reads ended games and rules on them, while they move to the archive and back."""

from collections import defaultdict
from urllib.parse import urlencode

from tests.drill.member import Member
from tests.support.service import KEY


class SupportAgent(Member):
    def __init__(self, crowd, name):
        super().__init__(crowd, name)
        self.reads, self.broken = 0, defaultdict(list)

    def work(self):
        known = {}  # in the order in which they ended
        while not self._crowd.finishing:
            known |= {table.id: table for table in self._crowd.tables if table.ended}
            if ended := list(known.values()):
                # The latest are on their way to the archive, and the rest have got there.
                table = self._random.choice(ended[-3:] if self._random.random() < 0.6 else ended)
                if self._random.random() < 0.4:
                    self._rule(table)
                for name in broken_reads(self.client, table, self._crowd.tables):
                    self.broken[name].append(table.id)
                self.reads += 1
            self.client.pause()
            self._crowd.rest()

    def _rule(self, table):
        ruling = {"kind": "note", "reason": "A drill."}
        if table.view["status"] == "finished" and not table.is_void:
            ruling["kind"] = self._random.choice(["note", "adjust", "adjust", *["void"] * may_be_voided(table)])
        if ruling["kind"] == "adjust":
            ruling |= {"seat": 0, "amount": self._random.randint(1, 50)}
            ruling |= {"from_seat": 1} if table.view["variant"] in ("points", "deals") else {}
        request = ("POST", f"/v1/games/{table.id}/rulings", KEY, ruling, next(self._keys))
        status, body = self.client.send(*request)
        assert status == 200, body
        table.take_ruling(ruling, body)
        if self._random.random() < 0.2:
            again = self.client.send(*request)
            assert again == (status, body), f"A repeated ruling got another answer: {again}"


def may_be_voided(table):
    """Half of the games are spared, so that some results stand however long the agent works."""
    return int(table.id, 16) % 2 == 1


def broken_reads(client, table, tables):
    """Reads an ended game, and lists the ended games of one of its players, in several pages."""
    player = table.players[0]
    expected = {each.id for each in tables if each.ended and player in each.players}
    status, view = client.send("GET", f"/v1/games/{table.id}", KEY)
    query = {"player": player, "status": "finished,aborted", "limit": max(3, len(expected) // 3)}
    listed, cursor = [], {}
    while cursor is not None:
        page = client.get(f"/v1/games?{urlencode(query | cursor)}", KEY)
        listed += [row["id"] for row in page["games"]]
        cursor = page["next_cursor"] and {"cursor": page["next_cursor"]}
    holds = {
        "every_read_finds_the_whole_game": status == 200 and view["version"] >= table.version,
        "no_list_is_short": expected <= set(listed),
        "no_list_repeats_a_game": len(listed) == len(set(listed)),
    }
    return [name for name, held in holds.items() if not held]
