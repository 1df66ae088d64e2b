"""One command's events as they are decided, with the state that they lead to."""

from typing import Literal, cast, overload

from rummy.rules.cards.shuffle import Shuffler
from rummy.rules.table import payloads
from rummy.rules.table.events import Actor, Event
from rummy.rules.table.evolve import apply_event, apply_progress
from rummy.rules.table.state import State
from rummy.rules.table.times import write_time


class Decision:
    def __init__(self, state: State, now: int) -> None:
        self.state = state.copy()
        self.at = max(write_time(now), state.at)
        self.events: list[Event] = []

    def shuffler(self, label: str) -> Shuffler:
        return Shuffler(self.state.seed, [player.entropy for player in self.state.players], label)

    def claim_about(self, seat: int) -> Event | None:
        """Returns the log's next event if a verifier must take its word on that seat's hidden hand, or else None."""
        return None

    # One signature for each type of event, so that mypy checks its fields where it is made.
    @overload
    def emit(
        self, type: Literal["game_created"], actor: Actor, data: payloads.GameCreated, secret: payloads.Seed
    ) -> None: ...
    @overload
    def emit(self, type: Literal["player_ready"], actor: Actor, data: payloads.PlayerReady) -> None: ...
    @overload
    def emit(self, type: Literal["entropy_revealed"], actor: Actor, data: payloads.EntropyRevealed) -> None: ...
    @overload
    def emit(
        self, type: Literal["hand_dealt"], actor: Actor, data: payloads.HandDealt, secret: payloads.Hand
    ) -> None: ...
    @overload
    def emit(
        self, type: Literal["round_dealt"], actor: Actor, data: payloads.RoundDealt, secret: payloads.Stock
    ) -> None: ...
    @overload
    def emit(
        self, type: Literal["card_drawn"], actor: Actor, data: payloads.DrawnFromStock, secret: payloads.DrawnCard
    ) -> None: ...
    @overload
    def emit(self, type: Literal["card_drawn"], actor: Actor, data: payloads.DrawnFromDiscard) -> None: ...
    @overload
    def emit(self, type: Literal["card_discarded"], actor: Actor, data: payloads.CardDiscarded) -> None: ...
    @overload
    def emit(self, type: Literal["hand_declared"], actor: Actor, data: payloads.ValidDeclaration) -> None: ...
    @overload
    def emit(
        self, type: Literal["hand_declared"], actor: Actor, data: payloads.WrongDeclaration, secret: payloads.WrongHand
    ) -> None: ...
    @overload
    def emit(
        self, type: Literal["stock_reshuffled"], actor: Actor, data: payloads.StockReshuffled, secret: payloads.Stock
    ) -> None: ...
    @overload
    def emit(self, type: Literal["player_dropped"], actor: Actor, data: payloads.PlayerDropped) -> None: ...
    @overload
    def emit(self, type: Literal["discard_passed"], actor: Actor, data: payloads.DiscardPassed) -> None: ...
    @overload
    def emit(self, type: Literal["player_knocked"], actor: Actor, data: payloads.Knocked) -> None: ...
    @overload
    def emit(self, type: Literal["turn_missed"], actor: Actor, data: payloads.TurnMissed) -> None: ...
    @overload
    def emit(self, type: Literal["player_removed"], actor: Actor, data: payloads.PlayerRemoved) -> None: ...
    @overload
    def emit(self, type: Literal["token_reissued"], actor: Actor, data: payloads.TokenReissued) -> None: ...
    @overload
    def emit(self, type: Literal["ruling_made"], actor: Actor, data: payloads.RulingMade) -> None: ...
    @overload
    def emit(self, type: Literal["round_scored"], actor: Actor, data: payloads.RoundScored) -> None: ...
    @overload
    def emit(self, type: Literal["game_finished"], actor: Actor, data: payloads.GameFinished) -> None: ...
    @overload
    def emit(self, type: Literal["game_aborted"], actor: Actor, data: payloads.GameAborted) -> None: ...
    @overload
    def emit(self, type: Literal["player_sat_out"], actor: Actor, data: payloads.PlayerSatOut) -> None: ...
    @overload
    def emit(self, type: Literal["rejoin_offered"], actor: Actor, data: payloads.RejoinOffered) -> None: ...
    @overload
    def emit(self, type: Literal["player_rejoined"], actor: Actor, data: payloads.PlayerRejoined) -> None: ...
    @overload
    def emit(self, type: Literal["rejoin_passed"], actor: Actor, data: payloads.RejoinPassed) -> None: ...
    @overload
    def emit(self, type: Literal["split_offered"], actor: Actor, data: payloads.SplitOffered) -> None: ...

    def emit(self, type: str, actor: Actor, data: object, secret: object = None) -> None:
        event = {
            "seq": self.state.version + 1,
            "at": self.at,
            "type": type,
            "actor": actor,
            "data": data,
            "secret": secret,
            "seal": None,
            "hash": "",
        }
        self.record(cast(Event, event))

    def record(self, event: Event) -> None:
        self.events.append(event)
        apply_event(self.state, event)

    def set_turn(self, turn: payloads.TurnInfo) -> None:
        """Begins a turn. A turn has no event of its own, so it is added to the last event."""
        self.events[-1]["data"]["turn"] = turn
        apply_progress(self.state, {"turn": turn})

    def set_deadline(self, deadline: str | None) -> None:
        """Gives the turn or the wait that is under way a new deadline, which is added to the last event."""
        state = self.state
        if state.status == "playing":
            turn = state.turn
            self.set_turn({"number": turn.number, "seat": turn.seat, "phase": state.phase, "deadline": deadline})
        elif state.status == "waiting" and deadline:
            self.events[-1]["data"]["ready_by"] = deadline
            apply_progress(state, {"ready_by": deadline})

    def end_round(self, reason: payloads.RoundOverReason) -> None:
        """Ends the round, by adding the reason to the last event."""
        self.events[-1]["data"]["round_over"] = reason
        apply_progress(self.state, {"round_over": reason})
