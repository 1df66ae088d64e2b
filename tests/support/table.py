"""A game in memory, with no Redis: given a table, when a command, then events."""

import hashlib

from rummy.bots import choose_move
from rummy.proofs.chain import link
from rummy.rules.decider import decision_on, evolve
from rummy.rules.table.clock import next_due_work
from rummy.rules.table.commands import RULES_VERSION, CallTime, CreateGame, MakeRuling, Move, NoteOutage, ScoreRound
from rummy.rules.table.state import State
from rummy.rules.table.views import view
from rummy.rules.table.visibility import Visibility

START = 1_900_000_000_000


def commitment_to(entropy):
    return hashlib.sha256(entropy.encode()).hexdigest()


class Table:
    """`players` is a count, or a list of `{"id", "bot"}`. Seat 0 plays first unless `first_dealer` says otherwise."""

    def __init__(
        self,
        variant="deals",
        players=2,
        *,
        seed=0,
        stacked=(),
        app="default",
        now=START,
        rules=RULES_VERSION,
        **options,
    ):
        if isinstance(players, int):
            players = [{"id": f"p{seat}"} for seat in range(players)]
        options.setdefault("first_dealer", len(players) - 1)
        seed = hashlib.sha256(f"seed {seed}".encode()).hexdigest()
        self.id = hashlib.sha256(seed.encode()).hexdigest()[:24]
        self.now, self.state, self.events = now, State(), []
        self.do(CreateGame(app, variant, players, seed, options, stacked_rounds=stacked, rules_version=rules))

    def do(self, command):
        """Returns the new events."""
        decision = decision_on(self.state, command, self.now)
        events = decision.events
        for event in events:
            evolve(self.state, event)
        assert self.state == decision.state, "the referee keeps the decision's state, so it must be the events' own"
        link(self.id, events, self.events[-1]["hash"] if self.events else None, self.state.seed)
        self.events += events
        return events

    def move(self, kind, card=None, *, seat=None, **more):
        """By the seat whose turn it is, unless another is named."""
        return self.do(Move(self.state.turn.seat if seat is None else seat, kind, card, **more))

    def draw_and_throw(self):
        """A turn that changes no hand."""
        self.move("draw_stock")
        return self.move("discard", self.state.drawn)

    def miss(self):
        self.now = next_due_work(self.state).due
        return self.do(CallTime())

    def outage(self, seconds):
        """The service is away from now, and notes that when it is back."""
        since, self.now = self.now, self.now + 1000 * seconds
        return self.do(NoteOutage(since, self.now))

    def score(self):
        return self.do(ScoreRound())

    def rule(self, kind, reason="A reason.", **more):
        return self.do(MakeRuling(kind, reason, "default", **more))

    def view(self, seat=None):
        return view(self.state, Visibility(seat))

    def play_out(self, level="easy"):
        """To the end, with every seat choosing as a bot would."""
        while not self.state.ended:
            self.now += 1000
            if self.state.status == "scoring":
                self.score()
            else:
                self.do(choose_move(level, self.view(self.state.turn.seat)))
        return self

    def bundle(self, keyring, visibility=None):
        """As `/evidence` gives it."""
        events = [visibility.redact(event) for event in self.events] if visibility is not None else self.events
        head = keyring.sign_head(self.id, len(events), events[-1]["hash"])
        return {"format": 1, "game": self.id, "events": events, "head": head}
