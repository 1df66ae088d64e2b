"""What the reports ask of each family of games. The answers are in the module that is named for the family."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

from rummy.reports import classic, gin
from rummy.rules.table.events import CardDiscarded, Event, FamilyEvent
from rummy.rules.table.payloads import RoundOverReason
from rummy.rules.table.score_sheet import SheetRow
from rummy.rules.table.state import State

if TYPE_CHECKING:
    from rummy.reports.declarations import Declaration


class Family(Protocol):
    ROUND_OVER: dict[RoundOverReason, str]

    def how_to_play(self, state: State) -> dict[str, list[str]]:
        """Returns the sentences under each heading. A heading with none is left out."""

    def round_rules(self, state: State) -> str:
        """Says what may differ from one round to the next, such as the wilds."""

    def own_event(self, who: str, event: FamilyEvent | CardDiscarded) -> str:
        """Tells one of the family's own events, or a discard that was made for a player."""

    def scored_hand(self, state: State, row: SheetRow) -> str: ...

    def logged_declaration(self, before: State, event: Event, public: "Declaration") -> "Declaration | None":
        """Completes `public` from a redacted event, or returns None if the event is no try at going out."""

    def refused_declaration(self, before: State, attempt: Mapping[str, Any], public: "Declaration") -> "Declaration":
        """Completes `public` for a viewer who may see the player's hand."""


_FAMILIES: dict[str, Family] = {"classic": classic, "gin": gin}


def family_of(state: State) -> Family:
    return _FAMILIES[state.rules.family]
