"""How unusual a pair's signs are, given how often each player gives and gets them with everyone else.

The usual rate of a sign is the app's own, variant by variant. It is scaled by the giver's habit and by the receiver's,
each measured away from the other. A habit seen in few games is uncertain, so the count is held against a beta-binomial
distribution that is as wide as that doubt. The score is that of the oddest sign, or of all of them together.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from math import exp, factorial, lgamma, log
from typing import NamedTuple, TypeAlias

from rummy.audit.leads.signs import FEEDING, SIGNS, THROWING, Favour, Signs
from rummy.rules.variants import VARIANTS

# Counts named "ROLE:SIGN:VARIANT:chances" and "ROLE:SIGN:VARIANT:seen". A player has the roles "gave" and "got", and
# the app "all". In a pair, "0" and "1" are what the first or second gave the other, and "0-all" and "1-all" what they
# gave anyone in the games that they shared.
Counts: TypeAlias = Mapping[str, int]
Pair: TypeAlias = tuple[str, str]  # in sorted order
_Rows: TypeAlias = list[tuple[int, int]]  # chances and sightings, by variant

LEAD_SCORE = 4


class _Prior(NamedTuple):
    """What is taken for granted until games say otherwise. Weights are in sightings; more means players differ less."""

    rate: float
    giver_weight: float
    receiver_weight: float


_PRIORS = {FEEDING: _Prior(0.15, 50, 50), THROWING: _Prior(0.03, 0.7, 20)}
_APP_WEIGHT = 5
# Two honest players' styles may suit each other by about a tenth, however many games they play.
_PAIR_VARIANCE = 0.1**2
_HIGHEST_RATE = 0.95


class Finding(NamedTuple):
    favour: Favour
    chances: int
    seen: int
    expected: float
    surprise: float  # minus the natural log of the chance of seeing so many


class Ledger:
    """Counts for an app, its players and their pairs: one game's, or the sum of many."""

    def __init__(self) -> None:
        self.app: Counter[str] = Counter()
        self.players: dict[str, Counter[str]] = {}
        self.pairs: dict[Pair, Counter[str]] = {}

    def add(self, variant: str, signs: Signs) -> None:
        pairs = {pair_of(favour) for favour in signs.chances}
        for pair in pairs:
            self.pairs.setdefault(pair, Counter())["games"] += 1
        for favour, chances in signs.chances.items():
            pair = pair_of(favour)
            for counts, role in (
                (self.app, "all"),
                (self.players.setdefault(favour.giver, Counter()), "gave"),
                (self.players.setdefault(favour.receiver, Counter()), "got"),
                (self.pairs[pair], str(pair.index(favour.giver))),
                *((self.pairs[each], f"{each.index(favour.giver)}-all") for each in pairs if favour.giver in each),
            ):
                counts[f"{role}:{favour.sign}:{variant}:chances"] += chances
                if favour in signs.sightings:
                    counts[f"{role}:{favour.sign}:{variant}:seen"] += len(signs.sightings[favour])

    def findings(self, pair: Pair) -> list[Finding]:
        """One for each sign and direction that had a chance, the most surprising first."""
        found = [finding for favour in favours_of(pair) if (finding := self._finding(favour))]
        return sorted(found, key=lambda finding: -finding.surprise)

    def _finding(self, favour: Favour) -> Finding | None:
        pair, prior = pair_of(favour), _PRIORS[favour.sign]
        place = pair.index(favour.giver)
        own, shared = (_by_variant(self.pairs[pair], role, favour.sign) for role in (f"{place}", f"{place}-all"))
        chances, seen = map(sum, zip(*own, strict=True))
        if not chances:
            return None

        def others(counts: Counts, role: str, less: _Rows) -> _Rows:
            # Counts that were read a moment apart may disagree.
            both = zip(_by_variant(counts, role, favour.sign), less, strict=True)
            return [(max(whole[0] - part[0], 0), max(whole[1] - part[1], 0)) for whole, part in both]

        app = others(self.app, "all", own)
        rates = [(hits + _APP_WEIGHT) / (tries + _APP_WEIGHT / prior.rate) for tries, hits in app]

        def usual(rows: _Rows) -> float:
            return sum(tries * rate for (tries, _), rate in zip(rows, rates, strict=True))

        expected = usual(own)
        variance = _PAIR_VARIANCE + 1 / (_APP_WEIGHT + sum(hits for _, hits in app))
        for rows, weight in (
            # A round thrown for a partner may fall to a third player, which must not pass for a habit.
            (others(self.players[favour.giver], "gave", shared), prior.giver_weight),
            (others(self.players[favour.receiver], "got", own), prior.receiver_weight),
        ):
            evidence = weight + sum(hits for _, hits in rows)
            expected *= evidence / (weight + usual(rows))
            variance += 1 / evidence
        rate = min(expected / chances, _HIGHEST_RATE)
        return Finding(favour, chances, seen, rate * chances, surprise(seen, chances, rate, 1 / variance))


def pair_of(favour: Favour) -> Pair:
    return min(favour.giver, favour.receiver), max(favour.giver, favour.receiver)


def favours_of(pair: Pair) -> Iterator[Favour]:
    return (Favour(sign, *way) for sign in SIGNS for way in (pair, pair[::-1]))


def score(findings: list[Finding]) -> float:
    """A score of n says that about one honest pair in 10 to the n would look as odd."""
    total = sum(finding.surprise for finding in findings)
    if not total:
        return 0.0
    together = total - log(sum(total**power / factorial(power) for power in range(len(findings))))  # Fisher's method
    readings = [together, *(finding.surprise for finding in findings)]
    # Bonferroni's correction, for taking the oddest of several readings.
    return max(0.0, (max(readings) - log(len(readings))) / log(10))


def surprise(seen: int, chances: int, rate: float, alpha: float) -> float:
    """Minus the log of the beta-binomial's tail from `seen` up, or 0 if `seen` is no more than expected."""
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


def _by_variant(counts: Counts, role: str, sign: str) -> _Rows:
    names = [f"{role}:{sign}:{variant}" for variant in VARIANTS]
    return [(counts.get(f"{name}:chances", 0), counts.get(f"{name}:seen", 0)) for name in names]
