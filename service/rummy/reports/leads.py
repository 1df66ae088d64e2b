"""How unusual a pair's signs are, given how often each player gives and gets them with everyone else.

The usual rate of a sign is the app's own, among chances of the same setting. It is scaled by the giver's habit and by
the receiver's, each measured away from the other. A habit seen in few games is uncertain, so the count is held against
a beta-binomial distribution that is as wide as that doubt. The score is that of the oddest kind, or of several at once.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import exp, factorial, lgamma, log
from typing import NamedTuple, TypeAlias

from rummy.reports.signs import GAVE_UP, KINDS, ODDS, PASSED_UP_AGAIN, PASSED_UP_WIN, USEFUL_DISCARD, Chance
from rummy.rules.games import CLASSIC

# Counts named "ROLE:KIND:SETTING:chances" and "ROLE:KIND:SETTING:seen". A player has the roles "gave" and "got", and
# the app "all". In a pair, "0" and "1" are what the first or second gave the other, and "0-all" and "1-all" what they
# gave anyone in the games that they shared.
Counts: TypeAlias = Mapping[str, int]
Pair: TypeAlias = tuple[str, str]  # in sorted order
_Rows: TypeAlias = list[tuple[int, int]]  # chances and sightings, by setting

LEAD_SCORE = 4


class _Prior(NamedTuple):
    """What is taken for granted until games say otherwise. Weights are in sightings; more means players differ less."""

    rate: float
    giver_weight: float
    receiver_weight: float


_PRIORS = {
    USEFUL_DISCARD: _Prior(0.25, 30, 50),
    PASSED_UP_WIN: _Prior(0.1, 1, 50),
    PASSED_UP_AGAIN: _Prior(0.25, 2, 50),
    GAVE_UP: _Prior(0.03, 0.5, 50),
}
_APP_WEIGHT = 5
# Two honest players' styles may suit each other by about a tenth, however many games they play.
_PAIR_VARIANCE = 0.1**2
_HIGHEST_RATE = 0.95


class Favour(NamedTuple):
    """One kind of sign in one direction, between two players' ids."""

    kind: str
    giver: str
    receiver: str


class Finding(NamedTuple):
    favour: Favour
    chances: int
    seen: int
    expected: float
    surprise: float  # minus the natural log of the chance of seeing so many


class SignCounts:
    """Counts for an app, its players and their pairs: one game's, or the sum of many."""

    def __init__(self) -> None:
        self.app: Counter[str] = Counter()
        self.players: dict[str, Counter[str]] = {}
        self.pairs: dict[Pair, Counter[str]] = {}

    def add(self, chances: Sequence[Chance]) -> None:
        """Adds the chances of one game to the counts."""
        pairs = {pair_of(chance.giver, receiver) for chance in chances for receiver in chance.receivers}
        for pair in pairs:
            self.pairs.setdefault(pair, Counter())["games"] += 1
        for kind, giver, receivers, setting, sighting in chances:
            counters = [(self.app, "all"), (self.players.setdefault(giver, Counter()), "gave")]
            counters += [(self.pairs[pair], f"{pair.index(giver)}-all") for pair in pairs if giver in pair]
            for receiver in receivers:
                pair = pair_of(giver, receiver)
                counters += [(self.players.setdefault(receiver, Counter()), "got")]
                counters += [(self.pairs[pair], str(pair.index(giver)))]
            for counts, role in counters:
                counts[f"{role}:{kind}:{setting}:chances"] += 1
                if sighting:
                    counts[f"{role}:{kind}:{setting}:seen"] += 1

    def findings(self, pair: Pair) -> list[Finding]:
        """Returns a finding for each kind of sign and direction that had a chance, the most surprising first."""
        found = [finding for favour in favours_of(pair) if (finding := self._finding(favour))]
        return sorted(found, key=lambda finding: -finding.surprise)

    def _finding(self, favour: Favour) -> Finding | None:
        pair, prior = pair_of(favour.giver, favour.receiver), _PRIORS[favour.kind]
        place = pair.index(favour.giver)
        own, shared = (_by_setting(self.pairs[pair], role, favour.kind) for role in (f"{place}", f"{place}-all"))
        chances, seen = map(sum, zip(*own, strict=True))
        # A counter that a rival has overtaken may take a game out twice. Its write is then refused.
        if not chances or not all(0 <= hits <= tries for tries, hits in own):
            return None

        def others(counts: Counts, role: str, less: _Rows) -> _Rows:
            # Counts that were read a moment apart may disagree.
            both = zip(_by_setting(counts, role, favour.kind), less, strict=True)
            return [(max(whole[0] - part[0], 0), max(whole[1] - part[1], 0)) for whole, part in both]

        app = others(self.app, "all", own)
        rates = [(hits + _APP_WEIGHT) / (tries + _APP_WEIGHT / prior.rate) for tries, hits in app]

        def usual(rows: _Rows) -> float:
            return sum(tries * rate for (tries, _), rate in zip(rows, rates, strict=True))

        expected = usual(own)
        variance = _PAIR_VARIANCE + 1 / (_APP_WEIGHT + sum(hits for _, hits in app))
        for rows, weight in (
            # What is done for a partner may reach a third player at the table, and must not pass for a habit.
            (others(self.players[favour.giver], "gave", shared), prior.giver_weight),
            (others(self.players[favour.receiver], "got", own), prior.receiver_weight),
        ):
            evidence = weight + sum(hits for _, hits in rows)
            expected *= evidence / (weight + usual(rows))
            variance += 1 / evidence
        rate = min(expected / chances, _HIGHEST_RATE)
        return Finding(favour, chances, seen, rate * chances, surprise(seen, chances, rate, 1 / variance))


def pair_of(one: str, other: str) -> Pair:
    return min(one, other), max(one, other)


def favours_of(pair: Pair) -> Iterator[Favour]:
    return (Favour(kind, *way) for kind in KINDS for way in (pair, pair[::-1]))


def score(findings: list[Finding]) -> float:
    """Combines a pair's findings. A score of n says that about one honest pair in 10 to the n would look as odd."""
    # Each finding alone, each giver's together, and all of them.
    groups = {(each,) for each in findings} | {tuple(findings)}
    groups |= {tuple(each for each in findings if each.favour.giver == one.favour.giver) for one in findings}
    # Bonferroni's correction, for taking the oddest of several readings.
    return max(0.0, (max(map(_together, groups)) - log(len(groups))) / log(10))


def _together(findings: Sequence[Finding]) -> float:
    """Combines the findings' surprises into one, by Fisher's method."""
    total = sum(finding.surprise for finding in findings)
    return total and total - log(sum(total**power / factorial(power) for power in range(len(findings))))


def surprise(seen: int, chances: int, rate: float, alpha: float) -> float:
    """Returns minus the log of the beta-binomial's tail from `seen` up, or 0 if `seen` is no more than expected."""
    if seen <= rate * chances:
        return 0.0
    beta = alpha * (1 - rate) / rate
    ways = lgamma(chances + 1) - lgamma(seen + 1) - lgamma(chances - seen + 1)
    exactly = ways + _log_beta(seen + alpha, chances - seen + beta) - _log_beta(alpha, beta)
    term = tail = 1.0
    for count in range(seen, chances):
        term *= (chances - count) * (count + alpha) / ((count + 1) * (chances - count - 1 + beta))
        tail += term
        if term < tail * exp(-12):
            break
    return max(0.0, -exactly - log(tail))


def _log_beta(first: float, second: float) -> float:
    return lgamma(first) + lgamma(second) - lgamma(first + second)


def _by_setting(counts: Counts, role: str, kind: str) -> _Rows:
    names = [f"{role}:{kind}:{setting}" for setting in (ODDS if kind == USEFUL_DISCARD else CLASSIC)]
    return [(counts.get(f"{name}:chances", 0), counts.get(f"{name}:seen", 0)) for name in names]
