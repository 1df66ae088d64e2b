"""Clients that openapi-python-client generates play a whole game: one from each released spec, and one from today's."""

import importlib
import inspect
import os
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest

from rummy.api.openapi.spec import spec_json
from tests.support.http_game import HttpGame, ok
from tests.support.waiting import wait_until

RELEASED = Path(__file__).parents[1] / "fixtures" / "openapi"
SPECS = {"v1_0": RELEASED / "1.0.json", "v1_1": RELEASED / "1.1.json", "new": "new.json"}

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def clients(tmp_path_factory):
    """For each spec, a function that imports a module of that client."""
    folder = tmp_path_factory.mktemp("generated")
    # Its hooks only tidy the code, with a linter that the tests do not install.
    (folder / "config.yml").write_text("post_hooks: []")
    (folder / "new.json").write_bytes(spec_json())
    for age, spec in SPECS.items():
        flags = ["--path", spec, "--meta", "none", "--output-path", f"{age}_client", "--config", "config.yml"]
        command = [sys.executable, "-m", "openapi_python_client", "generate", "--fail-on-warning", *flags]
        made = subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONUTF8": "1"}, capture_output=True, text=True)
        assert made.returncode == 0 and "warning" not in made.stderr.lower(), made.stdout + made.stderr
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield {age: lambda name, age=age: importlib.import_module(f"{age}_client.{name}") for age in SPECS}


@pytest.fixture(params=SPECS)
def generated(clients, request):
    return clients[request.param]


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


def body_of(models, general, tag, kind, **fields):
    """Builds a move or a ruling. Before 1.2 each was one class, and since then each kind has its own."""
    if hasattr(models, general):
        enum = models.MoveType if general == "Move" else models.RulingKind
        return getattr(models, general)(**{tag: enum(kind)}, **fields)
    return getattr(models, kind.title().replace("_", "") + general.removeprefix("New"))(**{tag: kind}, **fields)


def move_of(models, type, **fields):
    return body_of(models, "Move", "type_", type, **fields)


def ruling_of(models, kind, **fields):
    return body_of(models, "NewRuling", "kind", kind, **fields)


def choose(generated, client, view):
    """The service judges the hands, so the player needs no rules."""
    models, evaluate = generated("models"), generated("api.rules.evaluate_hand").sync
    if models.MoveType.DRAW_STOCK in view.legal_moves:
        return move_of(models, "draw_stock", expected_turn=view.turn.number)
    hand = models.Hand(view.variant, wild_rank=view.round_.wild_rank, cards=view.players[view.you].hand, discard=True)
    judged = evaluate(client=client, body=hand)
    return move_of(models, "declare" if judged.can_declare else "discard", card=judged.discard)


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
    game, draw = new_game(generated, operator, first_dealer=2), move_of(models, "draw_stock")

    refusal = generated("api.moves.make_move").sync(game.id, client=connect(game.tokens.seats[1]), body=draw)
    assert refusal.code == models.ProblemCode.NOT_YOUR_TURN

    batch = models.MoveBatch([models.BatchedMove(game.id, token, draw) for token in game.tokens.seats[:2]])
    made, refused = generated("api.moves.make_moves").sync(client=operator, body=batch).results
    assert made.body.events[0].secret.card in made.body.players[0].hand
    assert refused.body == refusal


def test_a_generated_client_reads_all_that_is_said_of_a_game_with_rulings(generated, connect, client):
    """A client fails on an enum value that it does not know, so this shows that an old one meets none."""
    models, operator = generated("models"), connect(client.headers["Authorization"].split()[1])
    game = HttpGame(client, "points", [{"id": "asha"}, {"id": "bo"}], wait_for_ready=True)
    for seat in (0, 1):
        game.move(seat, "ready")
    game.send(1, "draw_stock")
    rule = generated("api.rulings.make_ruling").sync
    rule(game.id, client=operator, body=ruling_of(models, "remove", reason="Rude.", seat=0))
    game.wait_for("finished")
    adjusted = rule(
        game.id, client=operator, body=ruling_of(models, "adjust", reason="Lag.", seat=0, amount=5, from_seat=1)
    )
    assert adjusted.events[0].data.totals == [-75, 75]
    ok(HttpGame(client).rule("abort"))

    about_the_game = "games.get_game games.get_scores events.list_events disputes.list_attempts"
    for name in f"{about_the_game} disputes.list_declarations evidence.get_evidence evidence.verify_game".split():
        assert generated(f"api.{name}").sync_detailed(game.id, client=operator).status_code == 200
    list_games = generated("api.games.list_games").sync
    assert len(list_games(client=operator).games) == 2
    assert [row.id for row in list_games(client=operator, status=models.Status.FINISHED).games] == [game.id]
    wait_until(lambda: client.get("/v1/players/bo").is_success, what="the tallies")
    assert generated("api.players.get_player").sync("bo", client=operator).wins == 1


@pytest.mark.parametrize("generated", ["new"], indirect=True)
def test_a_generated_client_asks_for_several_statuses(generated, connect, client):
    status, operator = generated("models").Status, connect(client.headers["Authorization"].split()[1])
    waiting, playing, aborted = HttpGame(client, wait_for_ready=True), HttpGame(client), HttpGame(client)
    ok(aborted.rule("abort"))
    page = generated("api.games.list_games").sync(client=operator, statuses=[status.WAITING, status.PLAYING])
    assert {row.id for row in page.games} == {waiting.id, playing.id}


def test_a_client_that_is_generated_again_keeps_every_call(clients):
    api = clients["v1_1"]("api")
    calls = [each.name for each in pkgutil.walk_packages(api.__path__, "v1_1_client.api.") if not each.ispkg]
    assert len(calls) > 20
    for call in calls:
        old, new = (clients[age](call.removeprefix("v1_1_client.")) for age in ("v1_1", "new"))
        old, new = (inspect.signature(module.sync_detailed).parameters for module in (old, new))
        assert old.keys() <= new.keys(), call
        assert all(new[name].default is not inspect.Parameter.empty for name in new.keys() - old.keys()), call


@pytest.mark.parametrize("generated", ["new"], indirect=True)
def test_a_new_client_lists_every_variant(generated, connect, service):
    """An older client cannot: its spec had closed lists of variants and of types of option. The changelog says so."""
    listed = generated("api.rules.list_variants").sync(client=connect(service.key)).variants
    assert [variant.name for variant in listed] == ["three_thirteen", "deals", "points", "pool", "gin"]
