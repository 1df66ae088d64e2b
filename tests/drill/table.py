"""One game as its app knows it: what to play next, and the receipts so far."""

import time
from collections import Counter
from typing import NamedTuple

from rummy.rules.games import VARIANTS

PLAYER_IDS = [f"player-{number}" for number in range(12)]
HOUSE = ""  # the wallet's account for bots


class Receipt(NamedTuple):
    first_seq: int
    seq: int
    hash: str


class Habits(NamedTuple):
    """The chances, at each move, that a player leaves the game, and that they sleep through a timed turn."""

    leaves: float
    sleeps: float


STEADY, RESTLESS, IN_A_HURRY = Habits(0.001, 0.01), Habits(0.06, 0.05), Habits(0.2, 0)


def random_game(random):
    """The body that creates a short game of any variant."""
    variant = random.choice(sorted(VARIANTS))
    options = {"three_thirteen": {"rounds": random.randint(1, 4)}, "deals": {"deals": random.randint(1, 2)}}
    options = (options | {"gin": {"rounds": random.randint(1, 2)}}).get(variant, {})
    seats = random.choice([count for count in VARIANTS[variant].seats if count <= 4])
    players = [{"id": id} for id in random.sample(PLAYER_IDS, seats)]
    if random.random() < 0.3:
        players[-1]["bot"] = "easy"
    if random.random() < 0.3:
        options |= {"turn_seconds": random.randint(1, 3), "round_break_seconds": 0}
    return {"variant": variant, "players": players, "options": options}


class Table:
    def __init__(self, created, random):
        self.id, self.tokens, self._random = created["id"], created["tokens"]["seats"], random
        self.receipts = [Receipt(1, created["head"]["seq"], created["head"]["hash"])]
        self.view, self.players = created, [player["id"] for player in created["players"]]
        self.rulings = []  # made after the end, and not shown in `view`
        self.heard = []  # the events that each of its sockets got
        self.look_again_at = 0

    @property
    def ended(self):
        return self.view["status"] in ("finished", "aborted")

    @property
    def version(self):
        return max(self.view["version"], self.receipts[-1].seq)

    @property
    def is_void(self):
        return any(ruling["kind"] == "void" for ruling in self.rulings)

    @property
    def nets(self):
        """What each player is owed, worked out from the result at the end and the rulings that were asked for."""
        nets = [standing["net"] for standing in self.view["result"]["standings"]]
        for ruling in self.rulings:
            for field, sign in (("seat", 1), ("from_seat", -1)):
                if field in ruling:
                    nets[ruling[field]] += sign * ruling["amount"]
        owed = Counter()
        for player, net in zip(self.view["players"], nets, strict=True):
            owed[HOUSE if player["bot"] else player["id"]] += net
        return {} if self.is_void else owed

    @property
    def token(self):
        """Of the seat to play. None while the game waits for a worker."""
        return self.view["turn"] and self.tokens[self.view["turn"]["seat"]]

    def next_move(self, habits):
        """None if the game must be looked at again first."""
        view, luck = self.view, self._random.random()
        turn = view["turn"]
        if self.look_again_at or not self.token:
            return self.wait(0.2)
        hand = view["players"][turn["seat"]]["hand"]
        if turn["phase"] == "discard" and not hand:
            return self.wait(0)
        if turn["deadline"] and luck > 1 - habits.sleeps:
            return self.wait(view["options"]["turn_seconds"] + 0.5)
        if self._random.random() < habits.leaves:
            move = {"type": "leave"}
        elif turn["phase"] != "discard":
            usual = "pass" if turn["phase"] == "offer" else "draw_stock"
            move = {"type": "drop" if luck < 0.03 else "draw_discard" if luck < 0.1 else usual}
        else:
            variant, table = VARIANTS[view["variant"]], view["round"]
            rules = variant.hand_rules(view["options"], table["wild_rank"])
            card, kept = variant.best_play(hand, rules, table.get("just_taken"))
            goes_out = variant.verdict_on(kept, view["options"]).can_declare or luck < 0.005
            move = {"type": variant.moves["discard"][-1] if goes_out else "discard", "card": card}
        return move | {"expected_turn": turn["number"]}

    def wait(self, seconds):
        self.look_again_at = self.look_again_at or time.monotonic() + seconds

    def take_view(self, view):
        self.view, self.look_again_at = view, 0

    def take_reply(self, status, body):
        """Takes the final answer to a move. The rules may refuse one, and nothing else may."""
        if status == 200:
            self._keep_receipt(body)
            self.take_view(body)
        else:
            is_judged = body["code"] in ("invalid_declaration", "invalid_knock")
            assert (status == 409 and body["code"] != "log_damaged") or is_judged, body
            self.wait(0)

    def take_ruling(self, ruling, body):
        self.rulings.append(ruling)
        self._keep_receipt(body)

    def _keep_receipt(self, body):
        self.receipts.append(Receipt(body["events"][0]["seq"], body["head"]["seq"], body["head"]["hash"]))
