"""One command's events as they are decided, with the state that they lead to."""

from rummy.rules.events import Event, Json
from rummy.rules.evolve import evolve, move_on
from rummy.rules.hands import HandRules
from rummy.rules.shuffle import Shuffler
from rummy.rules.state import State
from rummy.rules.times import write_time
from rummy.rules.variants import VARIANTS, Variant, hand_rules_of


class Decision:
    def __init__(self, state: State, now: int) -> None:
        self.state = state.copy()
        self.at = max(write_time(now), state.at)
        self.events: list[Event] = []

    @property
    def variant(self) -> Variant:
        return VARIANTS[self.state.variant]

    @property
    def hand_rules(self) -> HandRules:
        return hand_rules_of(self.state)

    def shuffler(self, label: str) -> Shuffler:
        return Shuffler(self.state.seed, [player.entropy for player in self.state.players], label)

    def emit(self, type: str, actor: str, data: Json, secret: Json | None = None) -> None:
        event: Event = {
            "seq": self.state.version + 1,
            "at": self.at,
            "type": type,
            "actor": actor,
            "data": data,
            "secret": secret,
            "seal": None,
            "hash": "",
        }
        self.events.append(event)
        evolve(self.state, event)

    def conclude(self, **facts: object) -> None:
        """Adds to the last event the turn that begins after it, or why the round is over."""
        self.events[-1]["data"].update(facts)
        move_on(self.state, facts)
