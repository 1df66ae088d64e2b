"""A game on a running service, as an app would drive it."""

from rummy.bots import choose_move
from tests.support.waiting import wait_until

# Deals, with twos wild: a hand that can be declared as it is, and one worth 32 points.
WINNING_HAND = "3S 4S 5S 6S 7S 8H 9H TH JH QH KS KD KC".split()
LOSING_HAND = "4C 5C 6C 5H 6H 7H 9C 9D 9S AD KH 4D 8C".split()


def bearer(credential):
    return {"Authorization": f"Bearer {credential}"}


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


def refused(response):
    """The status and code of a problem."""
    assert response.headers["Content-Type"] == "application/problem+json", response.text
    return response.status_code, response.json()["code"]


class HttpGame:
    """`client` sends an operator key. `players` is a count or a list. Seat 0 plays first by default.

    Wherever a method takes `who`, it is a seat, "spectator", any credential, or None for the client's key.
    """

    def __init__(self, client, variant="deals", players=2, *, stacked=None, reference=None, **options):
        if isinstance(players, int):
            players = [{"id": f"p{seat}"} for seat in range(players)]
        options.setdefault("first_dealer", len(players) - 1)
        body = {"variant": variant, "players": players, "options": options}
        body |= {name: value for name, value in (("stacked_rounds", stacked), ("reference", reference)) if value}
        self.client = client
        self.created = self.create(body)
        self.id, self.tokens = self.created["id"], self.created["tokens"]
        self.path = f"/v1/games/{self.id}"

    def create(self, body):
        return ok(self.client.post("/v1/games", json=body), 201)

    def headers(self, who):
        if who is None:
            return {}
        return bearer(self.tokens["seats"][who] if isinstance(who, int) else self.tokens.get(who, who))

    def get(self, route="", who=None, **query):
        return self.client.get(self.path + route, params=query, headers=self.headers(who))

    def view(self, who=None, **query):
        return ok(self.get("", who, **query))

    def events(self, who=None):
        events = []
        while page := ok(self.get("/events", who, after=len(events)))["events"]:
            events += page
        return events

    def send(self, who, kind, *, key=None, **fields):
        """The response to a move, whatever it is."""
        headers = self.headers(who) | ({"Idempotency-Key": key} if key else {})
        return self.client.post(f"{self.path}/moves", json={"type": kind, **fields}, headers=headers)

    def move(self, who, kind, **fields):
        return ok(self.send(who, kind, **fields))

    def draw_and_throw(self, seat):
        drawn = self.move(seat, "draw_stock")["events"][0]["secret"]["card"]
        return self.move(seat, "discard", card=drawn)

    def rule(self, kind, reason="A reason.", *, key=None, **fields):
        headers = {"Idempotency-Key": key} if key else {}
        return self.client.post(
            f"{self.path}/rulings", json={"kind": kind, "reason": reason, **fields}, headers=headers
        )

    def preview(self, kind, reason="A reason.", **fields):
        return self.client.post(f"{self.path}/rulings/preview", json={"kind": kind, "reason": reason, **fields})

    def wait_for(self, *statuses):
        return wait_until(lambda: (seen := self.view())["status"] in statuses and seen, what=statuses)

    def play_out(self):
        """To the end, with each human choosing as the easy bot would."""
        seen = self.view()
        while seen["status"] not in ("finished", "aborted"):
            seat = seen["turn"]["seat"] if seen["turn"] else None
            if seat is None or seen["players"][seat]["bot"]:
                ok(self.get("/events", after=seen["version"], wait=5))
                seen = self.view()
                continue
            move = choose_move("easy", seen if seen["you"] == seat else self.view(seat))
            seen = self.move(seat, move.type, **({"card": move.card} if move.card else {}))
        return self.view()
