"""Who may see which secret. Views, events, streams, scores, evidence and transcripts all ask here."""

from typing import NamedTuple

from rummy.rules.table.events import Event, secret_owner
from rummy.rules.table.refusal import Refusal
from rummy.rules.table.state import State


class Visibility(NamedTuple):
    """The secrets that one viewer may see. `Visibility()` sees only what is public."""

    seat: int | None = None
    scored_through: int = 0
    everything: bool = False

    def sees(self, owner: int | None, seq: int) -> bool:
        """Says whether the viewer may see a secret that `owner` (None: the referee) held at event `seq`."""
        # Event 1 holds the seed, which would give away every round to come.
        return self.everything or 1 < seq <= self.scored_through or (owner is not None and owner == self.seat)

    def redact(self, event: Event) -> Event:
        if event["secret"] is None or self.sees(secret_owner(event), event["seq"]):
            return event
        redacted = event.copy()
        redacted["secret"] = None
        return redacted

    def as_seat(self, seat: int, seq: int) -> "Visibility":
        """Returns what that seat could see. Refuses a viewer who may not see the seat's cards at event `seq`."""
        if not self.sees(seat, seq):
            raise Refusal("forbidden", f"This credential may not see the cards of seat {seat} at that point.")
        return Visibility(seat)


def visibility_of(role: str, seat: int | None, latest: State) -> Visibility:
    """Returns what a `seat`, `spectator`, `operator` or `auditor` may see of the game as it now stands."""
    if role == "seat":
        return Visibility(seat, everything=latest.ended)
    if role in ("operator", "auditor"):
        return Visibility(scored_through=latest.scored[-1].seq if latest.scored else 0, everything=latest.ended)
    return Visibility()
