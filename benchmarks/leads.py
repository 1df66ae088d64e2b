"""Simulates an app with colluding pairs among ordinary players, and ranks every pair as the service does.

Run `python -m benchmarks.leads` from the checkout. Every figure but the time follows from the seeds. The statistic was
tuned on other seeds than these.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from statistics import fmean
from time import thread_time

from rummy.bots import choose_move
from rummy.reports.leads import LEAD_SCORE, Pair, SignCounts, score
from rummy.reports.signs import find_chances
from rummy.rules.cards import best_discard, least_points
from rummy.rules.games import VARIANTS
from rummy.rules.table.commands import Move
from rummy.rules.table.events import Json
from rummy.rules.table.views import View
from tests.support.table import Table

# For each colluding pair: the share of its chances at which it feeds, and of its rounds that it is ready to throw.
PLOTS = {"feeds": (0.5, 0), "feeds_seldom": (0.3, 0), "throws": (0, 0.5), "does_both": (0.3, 0.3)}
GAMES = [
    ("points", (2, 3, 4), {}),
    ("deals", (2, 3), {"deals": 2}),
    ("three_thirteen", (3, 4), {"rounds": 4}),
]


@dataclass
class Person:
    id: str
    level: str
    slips: float  # the share of moves made without thought: any draw, any discard, a win overlooked
    nerves: float  # the share of chances to drop that are taken whatever the hand
    partner: str | None = None
    feeds: float = 0
    throws: float = 0


class Club:
    """Honest friends sit together as often as the colluders do, so keeping company gives nobody away."""

    def __init__(self, seed: str, ordinary: int = 40, friendships: int = 6, hard_share: float = 0.25) -> None:
        self.seed, self.rng = seed, Random(seed)
        self.people = [self._person(f"player-{n:02}", hard_share) for n in range(ordinary + 2 * len(PLOTS))]
        self.regulars = [self.people[2 * n : 2 * n + 2] for n in range(len(PLOTS) + friendships)]
        self.colluders: dict[Pair, str] = {}
        for (giver, receiver), (plot, (feeds, throws)) in zip(self.regulars, PLOTS.items(), strict=False):
            giver.partner, giver.feeds, giver.throws = receiver.id, feeds, throws
            self.colluders[giver.id, receiver.id] = plot
        # The worst player of all has a friend.
        self.regulars[-1][0].slips = 0.4

    def _person(self, id: str, hard_share: float) -> Person:
        rng = self.rng
        level = "hard" if rng.random() < hard_share else "easy"
        return Person(id, level, rng.choice((0, 0.02, 0.05, 0.1, 0.25)), rng.choice((0, 0, 0.01, 0.04)))

    def games(self, together: int, among_strangers: int) -> Iterator[Table]:
        parties = self.regulars * together + [[]] * among_strangers
        self.rng.shuffle(parties)
        for number, party in enumerate(parties):
            variant, sizes, options = self.rng.choice(GAMES)
            others = [person for person in self.people if person not in party]
            seated = party + self.rng.sample(others, self.rng.choice(sizes) - len(party))
            self.rng.shuffle(seated)
            table = Table(variant, [{"id": each.id} for each in seated], seed=f"{self.seed} {number}", **options)
            while not table.state.ended:
                self._play_round(table, seated)
            yield table

    def _play_round(self, table: Table, seated: list[Person]) -> None:
        throwing = [self.rng.random() < person.throws for person in seated]
        while table.state.status == "playing":
            seat = table.state.turn.seat
            person, view = seated[seat], table.view(seat)
            move = self._honest_move(person, view)
            table.do(self._crooked_move(person, table, view, move, throwing[seat]) or move)
        table.score()

    def _honest_move(self, person: Person, view: View) -> Move:
        rng, seat, moves = self.rng, view["you"], view["legal_moves"]
        if "drop" in moves and rng.random() < person.nerves:
            return Move(seat, "drop")
        if rng.random() >= person.slips:
            return choose_move(person.level, view)
        if "discard" in moves:
            return Move(seat, "discard", rng.choice(view["players"][seat]["hand"]))
        return Move(seat, rng.choice([kind for kind in moves if kind.startswith("draw")]))

    def _crooked_move(self, person: Person, table: Table, view: View, honest: Move, throwing: bool) -> Move | None:
        """The giver is told the partner's cards."""
        state, seat = table.state, honest.seat
        rivals = [player for player in state.clockwise_from(seat)[:-1] if player.in_round]
        if person.partner not in [rival.id for rival in rivals]:
            return None
        hand = state.players[seat].hand
        rules = VARIANTS[state.variant].hand_rules(state.options, state.round.wild_rank)
        if throwing and honest.type == "declare":
            return Move(seat, "discard", honest.card)
        if throwing and "drop" in view["legal_moves"] and least_points(hand, rules) <= 15:
            return Move(seat, "drop")
        if honest.type == "discard" and rivals[0].id == person.partner and self.rng.random() < person.feeds:
            theirs = rivals[0].hand
            after = {card: best_discard((*theirs, card), rules)[1].uncapped_points for card in hand}
            helpful = [card for card in hand if not rules.is_wild(card) and after[card] < least_points(theirs, rules)]
            return Move(seat, "discard", min(helpful, key=after.__getitem__)) if helpful else None
        return None


def standing(club: Club, sign_counts: SignCounts) -> Json:
    scores = {pair: score(sign_counts.findings(pair)) for pair in sign_counts.pairs}
    ranked = sorted(scores, key=lambda pair: -scores[pair])
    honest = [scores[pair] for pair in ranked if pair not in club.colluders]
    return {
        "colluders": {
            plot: {"rank": ranked.index(pair) + 1, "score": round(scores[pair], 1)}
            for pair, plot in club.colluders.items()
        },
        "honest_pairs": len(honest),
        "highest_honest_score": round(honest[0], 1),
        "false_leads": sum(each >= LEAD_SCORE for each in honest),
    }


def simulate(seed: str, together: int = 120, among_strangers: int = 1200) -> Json:
    """The standing after a quarter, a half and all of the games."""
    club, sign_counts, seconds, standings = Club(seed), SignCounts(), [], {}
    games = together * len(club.regulars) + among_strangers
    for played, table in enumerate(club.games(together, among_strangers), start=1):
        start = thread_time()
        chances = find_chances(table.events)
        seconds.append(thread_time() - start)
        sign_counts.add(chances)
        if played in (games // 4, games // 2, games):
            standings[f"after_{played}_games"] = standing(club, sign_counts)
    return {"seed": seed, **standings, "ms_to_find_a_games_signs": round(1000 * fmean(seconds), 1)}


if __name__ == "__main__":
    for number in range(1, 4):
        print(json.dumps(simulate(f"club {number}")), flush=True)
