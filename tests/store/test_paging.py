"""A page of a log, and the answer to a repeated move, cost what they hold and not what the log holds."""

import pytest

from rummy.rules.table.views import view
from rummy.rules.table.visibility import Visibility
from tests.support.forged_store import StoredLog
from tests.support.local_game import LocalGame, open_referee


@pytest.fixture
def long_game(redis_server):
    """With the first answer to each of its moves, by idempotency key."""
    game, answers = LocalGame(open_referee(redis_server.url)), {}
    while (state := game.state).version < 140:
        move = (state.turn.seat, "discard", state.drawn) if state.drawn else (state.turn.seat, "draw_stock")
        answers[str(state.version)] = move, game.move(*move, key=str(state.version))
    return game, answers


def count_reads(referee, monkeypatch):
    counts, read = [], referee.log.read

    def counted(*args, **options):
        page = read(*args, **options)
        counts.append(len(page.entries))
        return page

    monkeypatch.setattr(referee.log, "read", counted)
    return counts


@pytest.mark.parametrize("process", ["the writer", "another"])
def test_pages_add_up_to_the_log_and_each_reads_little_more_than_itself(long_game, redis_server, monkeypatch, process):
    game, _ = long_game
    whole = open_referee(redis_server.url).games.load_whole(game.id).events
    referee = game.referee if process == "the writer" else open_referee(redis_server.url)
    referee.games.load(game.id)
    counts = count_reads(referee, monkeypatch)
    for after in range(len(whole) + 2):
        _, page = referee.games.events_after(referee.games.load(game.id), after, limit=7)
        assert list(page) == whole[after : after + 7]
    assert max(counts) <= 7 + 32


@pytest.mark.parametrize("rehashed", [False, True])
def test_a_page_that_does_not_belong_to_the_head_reads_as_damage(long_game, rehashed):
    game, _ = long_game
    StoredLog(game.referee.store, game.id).edit(40, seat=7, rehashed=rehashed)
    found, _ = game.referee.games.events_after(game.referee.games.load(game.id), 38, limit=5)
    assert found.damage


@pytest.mark.parametrize("process", ["the writer", "another"])
def test_a_move_gets_its_first_answer_again_and_a_recent_one_reads_little(
    long_game, redis_server, monkeypatch, process
):
    game, answers = long_game
    referee = game.referee if process == "the writer" else open_referee(redis_server.url)
    latest = referee.games.load(game.id).state.version
    counts, everything = count_reads(referee, monkeypatch), Visibility(everything=True)
    for _, first in answers.values():
        counts.clear()
        again = referee.games.just_after(game.id, first.events[0]["seq"], first.state.version)
        assert (list(again.events), again.head) == (first.events, first.head)
        assert view(again.state, everything) == view(first.state, everything)
        assert first.state.version < latest - 30 or sum(counts) <= 2 * 32
