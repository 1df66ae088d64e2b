"""Finds an app's leads, by scoring a shortlist of pairs afresh."""

from typing import TypedDict

from rummy.pacing import paced
from rummy.reports.leads import Finding, Pair, score
from rummy.reports.signs import SIGN_OF
from rummy.rules.table.times import write_time
from rummy.stats.leads.counts import read_counts, read_records
from rummy.stats.leads.pairs import PairRecord
from rummy.stats.leads.ranking import shortlist
from rummy.store.redis.connection import Store


class EventRef(TypedDict):
    game: str
    seq: int
    at: str


class Sign(TypedDict):
    sign: str
    kind: str
    giver: str
    receiver: str
    chances: int
    seen: int
    expected: float
    events: list[EventRef]


class Lead(TypedDict):
    players: Pair
    score: float
    games: int
    signs: list[Sign]


def find_leads(store: Store, app: str, player: str | None, min_score: float, limit: int) -> list[Lead]:
    """The highest score first."""
    records = read_records(store, app, shortlist(store, app, player))
    counts = read_counts(store, app, records)
    findings = {pair: counts.findings(pair) for pair in paced(records)}
    scores = {pair: round(score(findings[pair]), 2) for pair in records}
    chosen = sorted((pair for pair in records if scores[pair] >= min_score), key=lambda pair: (-scores[pair], pair))
    return [
        {
            "players": pair,
            "score": scores[pair],
            "games": counts.pairs[pair]["games"],
            "signs": [_sign(finding, records[pair]) for finding in findings[pair]],
        }
        for pair in chosen[:limit]
    ]


def _sign(finding: Finding, record: PairRecord) -> Sign:
    events = sorted(record.events[finding.favour], reverse=True)
    return {
        "sign": SIGN_OF[finding.favour.kind],
        "kind": finding.favour.kind,
        "giver": finding.favour.giver,
        "receiver": finding.favour.receiver,
        "chances": finding.chances,
        "seen": finding.seen,
        "expected": round(finding.expected, 1),
        "events": [{"game": game, "seq": seq, "at": write_time(at)} for at, game, seq in events],
    }
