"""The ledger's entries that a game's log calls for."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from rummy.proofs.leaves import EntryType, Leaf
from rummy.rules.table.events import ENDINGS, Event
from rummy.rules.table.evolve import evolve, replay
from rummy.rules.table.result import Result, result_of
from rummy.rules.table.state import State


def outcomes(
    game: str, events: Sequence[Event], final: State, each: Callable[[Sequence[Event]], Iterable[Event]] = iter
) -> Iterator[tuple[Leaf, Result | None]]:
    """Yields each leaf, in the game's order, with the result as it stood then. Any replay iterates with `each`."""
    yield _leaf("created", game, events[0]), None
    if not final.ended:
        return
    ending = next(event for event in reversed(events) if event["type"] in ENDINGS)
    later = events[ending["seq"] :]
    state = replay(each(events[: ending["seq"]])) if later else final
    yield _leaf("ended", game, ending), result_of(state)
    for event in later:
        evolve(state, event)
        if state.revision == event["seq"]:
            yield _leaf("amended", game, event), result_of(state)


def _leaf(type: EntryType, game: str, event: Event) -> Leaf:
    return {"type": type, "game": game, "seq": event["seq"], "hash": event["hash"], "at": event["at"]}
