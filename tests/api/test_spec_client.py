"""A client that is generated from the saved spec, with nothing written by hand, plays a whole game."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

SAVED = Path(__file__).parents[2] / "openapi" / "openapi.json"


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    """Imports a module of the client."""
    folder = tmp_path_factory.mktemp("generated")
    # Its hooks only tidy the code, with a linter that the tests do not install.
    (folder / "config.yml").write_text("post_hooks: []")
    flags = ["--path", SAVED, "--meta", "none", "--output-path", "rummy_client", "--config", "config.yml"]
    command = [sys.executable, "-m", "openapi_python_client", "generate", "--fail-on-warning", *flags]
    made = subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONUTF8": "1"}, capture_output=True, text=True)
    assert made.returncode == 0 and "warning" not in made.stderr.lower(), made.stdout + made.stderr
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield lambda name: importlib.import_module(f"rummy_client.{name}")


@pytest.fixture
def connect(generated, service):
    clients = []

    def connected(credential):
        options = {"raise_on_unexpected_status": True, "httpx_args": {"trust_env": False}, "verify_ssl": False}
        clients.append(generated("client").AuthenticatedClient(service.url, credential, **options))
        return clients[-1]

    yield connected
    for client in clients:
        client.get_httpx_client().close()


def new_game(generated, operator, **options):
    models = generated("models")
    players = [models.NewPlayer(id=name) for name in ("asha", "bo", "cy")]
    body = models.NewGame(models.VariantName.THREE_THIRTEEN, players, models.NewOptions(**options))
    return generated("api.games.create_game").sync(client=operator, body=body)


def choose(generated, client, view):
    """The service judges the hands, so the player needs no rules."""
    models, evaluate = generated("models"), generated("api.rules.evaluate_hand").sync
    if models.MoveType.DRAW_STOCK in view.legal_moves:
        return models.Move(models.MoveType.DRAW_STOCK, expected_turn=view.turn.number)
    hand = models.Hand(view.variant, wild_rank=view.round_.wild_rank, cards=view.players[view.you].hand, discard=True)
    judged = evaluate(client=client, body=hand)
    return models.Move(models.MoveType.DECLARE if judged.can_declare else models.MoveType.DISCARD, judged.discard)


def test_a_generated_client_plays_a_game_from_the_deal_to_its_winner(generated, connect, service):
    models, operator = generated("models"), connect(service.key)
    get_game, list_events = generated("api.games.get_game").sync, generated("api.events.list_events").sync
    make_move = generated("api.moves.make_move").sync
    view = game = new_game(generated, operator, rounds=3, turn_seconds=600)
    seats = [connect(token) for token in game.tokens.seats]

    while view.status != models.Status.FINISHED:
        if view.turn is None:
            list_events(game.id, client=operator, after=view.version, wait=30)
            view = get_game(game.id, client=operator)
            continue
        seat = seats[view.turn.seat]
        move = choose(generated, seat, view if view.you == view.turn.seat else get_game(game.id, client=seat))
        view = make_move(game.id, client=seat, body=move, idempotency_key=f"at-{view.version}")
        assert isinstance(view, models.ViewWithEvents), view

    scores = generated("api.games.get_scores").sync(game.id, client=operator)
    assert [each.number for each in scores.rounds] == [1, 2, 3]
    assert view.winners == [seat for seat, total in enumerate(scores.totals) if total == min(scores.totals)]
    events = list_events(game.id, client=operator, after=view.version - 2).events
    assert [type(event) for event in events] == [models.RoundScoredEvent, models.GameFinishedEvent]
    assert events[-1].data.totals == scores.totals
    assert generated("api.evidence.verify_game").sync(game.id, client=operator).valid


def test_a_generated_client_reads_a_refusal_alone_and_in_a_batch(generated, connect, service):
    models, operator = generated("models"), connect(service.key)
    game, draw = new_game(generated, operator, first_dealer=2), models.Move(models.MoveType.DRAW_STOCK)

    refusal = generated("api.moves.make_move").sync(game.id, client=connect(game.tokens.seats[1]), body=draw)
    assert refusal.code == models.ProblemCode.NOT_YOUR_TURN

    batch = models.MoveBatch([models.BatchedMove(game.id, token, draw) for token in game.tokens.seats[:2]])
    made, refused = generated("api.moves.make_moves").sync(client=operator, body=batch).results
    assert made.body.events[0].secret.card in made.body.players[0].hand
    assert refused.body == refusal
