"""Measures the Gin bots against OpenSpiel's `SimpleGinRummyBot`, and the time to score a knock.

Each seed is played to 100 twice, with the seats swapped. Our referee runs and scores every game, so both players get
the best defence. OpenSpiel follows each hand move by move, so that its bot sees what it would in its own game. Times
are processor times. Run `python -m benchmarks.gin [GAMES]`. The hard bot was tuned on other seeds than these.
"""

import json
import sys
from collections import Counter
from time import thread_time_ns

import pyspiel
from pyspiel import gin_rummy

from benchmarks.bots import estimate, milliseconds
from rummy.bots import choose_move
from rummy.rules.cards.notation import RANKS, Card
from rummy.rules.decider import decide
from rummy.rules.table.commands import Move, ScoreRound
from rummy.rules.table.events import Json
from tests.support.table import Table

_GAME = pyspiel.load_game("gin_rummy")
_UTILS = gin_rummy.GinRummyUtils(13, 4, 10)
_CARDS = [rank + suit for suit in "SCDH" for rank in RANKS]  # in the order of OpenSpiel's actions
_ACTIONS = {
    "draw_discard": gin_rummy.DRAW_UPCARD_ACTION,
    "draw_stock": gin_rummy.DRAW_STOCK_ACTION,
    "pass": gin_rummy.PASS_ACTION,
}
_KINDS = {action: kind for kind, action in _ACTIONS.items()}


class _Peer:
    """OpenSpiel's copy of one hand, with its bot in one seat."""

    def __init__(self, table: Table, seat: int) -> None:
        self._table, self._seat, self._state = table, seat, _GAME.new_initial_state()
        first, players = table.state.turn.seat, table.state.players
        self._player = int(seat != first)
        self._bot = self._new_bot()
        for card in (*players[first].hand, *players[1 - first].hand, table.state.round.upcard):
            self._state.apply_action(_CARDS.index(card))

    def _new_bot(self) -> pyspiel.Bot:
        return pyspiel.make_simple_gin_rummy_bot(_GAME.get_parameters(), self._player)

    def choose(self) -> Move:
        state = self._state.clone()
        action = self._bot.step(state)
        if action in _KINDS:
            return Move(self._seat, _KINDS[action])
        if action != gin_rummy.KNOCK_ACTION:
            return Move(self._seat, "discard", _CARDS[action])
        state.apply_action(action)
        actions = []
        while (action := self._bot.step(state)) != gin_rummy.PASS_ACTION:
            state.apply_action(action)
            actions.append(action)
        self._bot = self._new_bot()  # in case our rules refuse the knock, and the hand goes on
        return Move(self._seat, "knock", _CARDS[actions[0]], [_meld(action) for action in actions[1:]])

    def follow(self, move: Move) -> None:
        if move.type != "knock":
            self._state.apply_action(_CARDS.index(move.card) if move.card else _ACTIONS[move.type])
        if move.type == "draw_stock":
            self._state.apply_action(_CARDS.index(self._table.state.drawn))


def _meld(action: int) -> list[Card]:
    return [_CARDS[card] for card in _UTILS.int_to_meld[action - gin_rummy.MELD_ACTION_BASE]]


class Match:
    def __init__(self, level: str) -> None:
        self.level = level
        self.move_times: list[int] = []
        self.scoring_times: list[int] = []
        self.thrown_back = 0
        self.outcomes: Counter[str] = Counter()

    def play(self, seed: str, seat: int, **options: object) -> Table:
        """Plays one game with our bot in that seat."""
        table = Table("gin", 2, seed=seed, **options)
        while not table.state.ended:
            self._play_hand(table, seat)
            if table.state.round.first_out is not None:
                start = thread_time_ns()
                decide(table.state, ScoreRound(), table.now)  # with the next deal, as a worker does it
                self.scoring_times.append(thread_time_ns() - start)
            self.outcomes[table.score()[0]["data"]["players"][seat]["outcome"]] += 1
        return table

    def _play_hand(self, table: Table, seat: int) -> None:
        peer = _Peer(table, 1 - seat)
        while table.state.status == "playing":
            view = table.view(table.state.turn.seat)
            if view["you"] == seat:
                start = thread_time_ns()
                move = choose_move(self.level, view)
                self.move_times.append(thread_time_ns() - start)
            elif (move := peer.choose()).card and move.card == view["round"]["just_taken"]:
                # OpenSpiel lets a taken card be thrown back. Our rules do not, so the easy bot chooses another.
                move, self.thrown_back = choose_move("easy", view), self.thrown_back + 1
            table.do(move)
            peer.follow(move)


def against_openspiel(level: str, games: int) -> Json:
    match, wins = Match(level), []
    for seed in range(games // 2):
        wins.append(50 * sum(match.play(f"gin {seed}", seat).state.winners == (seat,) for seat in (0, 1)))
    return {
        "games": 2 * len(wins),
        "wins_percent": estimate(wins),
        "our_hands": match.outcomes,
        "peer_discards_replaced": match.thrown_back,
        "ms_a_move": milliseconds(match.move_times),
        "ms_to_score_a_knock": milliseconds(match.scoring_times),
    }


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 2000
    print(
        json.dumps({"hard": against_openspiel("hard", count), "easy": against_openspiel("easy", count // 4)}, indent=2)
    )
