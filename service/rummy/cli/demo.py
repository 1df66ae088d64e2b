"""`rummy demo`, which plays a game through the public API."""

import time
from pathlib import Path
from typing import Any, Literal, cast

import click
import orjson
import urllib3

from rummy.bots import choose_move
from rummy.reports.transcript import Teller
from rummy.rules.games import VARIANTS
from rummy.rules.table.score_sheet import ScoreSheet
from rummy.rules.table.views import View
from rummy.server.launch import local_url
from rummy.server.store_access import data_dir_option, find_service
from rummy.settings import Settings, SetupError
from rummy.text import for_terminal, in_columns

_TIMEOUT = urllib3.Timeout(connect=5, read=30)


class ApiClient:
    """Calls the public API as an app would. Every failure is one line."""

    def __init__(self, url: str) -> None:
        url = url.strip()
        self.url = (url if "://" in url else f"http://{url}").rstrip("/")
        self._pool = urllib3.PoolManager(retries=False, timeout=_TIMEOUT)

    def get(self, path: str, credential: str | None = None) -> dict[str, Any]:
        return self._send("GET", path, credential, None)

    def post(self, path: str, credential: str, body: dict[str, Any]) -> dict[str, Any]:
        return self._send("POST", path, credential, body)

    def _send(self, method: str, path: str, credential: str | None, body: dict[str, Any] | None) -> dict[str, Any]:
        if credential and not (credential.isascii() and credential.isprintable()):
            raise _failure("The key has a character that no key has. Copy it again.")
        headers = {"Authorization": f"Bearer {credential}"} if credential else {}
        try:
            response = self._pool.request(method, self.url + path, headers=headers, json=body)
        except urllib3.exceptions.LocationValueError:
            raise _failure(f"{self.url} is not an address. Write it as http://127.0.0.1:8000.") from None
        except urllib3.exceptions.SSLError as error:
            raise _failure(f"No secure connection could be made to {self.url}: {error}") from None
        except urllib3.exceptions.HTTPError:
            raise _failure(f"No service answers at {self.url}. Start `rummy serve`, or give --url.") from None
        try:
            reply = orjson.loads(response.data)
        except orjson.JSONDecodeError:
            reply = None
        if isinstance(reply, dict) and response.status < 300:
            return reply
        if isinstance(reply, dict) and "code" in reply and "detail" in reply:
            raise _failure(f"{self.url} answered {response.status}: {reply['detail']}")
        raise _failure(f"What answers at {self.url} is not Rummy Referee: {path} gave {response.status}.")


def _failure(message: str) -> click.ClickException:
    return click.ClickException(for_terminal(message))


# The command plays seat 0 itself, since only a seat's token opens every hand of a finished game.
_PLAYERS = [{"id": "demo-ada"}, {"id": "demo-ben", "bot": "easy"}, {"id": "demo-cy", "bot": "hard"}]
# The game has a clock, so that it still ends if the command is interrupted.
_TURN_SECONDS = 60
_WAIT_SECONDS = 3


def _variant(context: click.Context, option: click.Parameter, typed: str) -> str:
    name = typed.strip().lower().replace("-", "_").replace(" ", "_")
    return str(click.Choice(VARIANTS).convert(name, option, context))


@click.command("demo")
@click.option("--variant", default="deals", callback=_variant, show_default=True, help=f"{', '.join(VARIANTS)}.")
@click.option("--delay-ms", type=click.IntRange(0, 10_000), default=100, show_default=True, help="Before each move.")
@click.option("--url", help="The service's address.  [default: that of the service on the data directory]")
@click.option("--key", help="An operator key.  [RUMMY_API_KEY, or the data directory's]")
@data_dir_option
def command(variant: str, delay_ms: int, url: str | None, key: str | None, data_dir: Path | None) -> None:
    """Play a game against bots on a running service, then print its score sheet and a link to its replay."""
    url, key = _service(url, key, data_dir)
    api = ApiClient(url)
    api.get("/readyz")
    options = {"bot_delay_ms": delay_ms, "turn_seconds": _TURN_SECONDS}
    players = _PLAYERS[: VARIANTS[variant].seats[-1]]
    table = {"variant": variant, "players": players, "options": options, "reference": "rummy demo"}
    game = api.post("/v1/games", key.strip(), table)
    path, token = f"/v1/games/{game['id']}", game["tokens"]["seats"][0]
    click.echo(for_terminal(f"Game {game['id']}, as {_PLAYERS[0]['id']} sees it"))
    _play(api, path, token, delay_ms)
    sheet = cast(ScoreSheet, api.get(f"{path}/scores", token))
    click.echo(f"\n{_score_sheet(sheet)}\n")
    click.echo("Replay it, with every hand shown:")
    click.echo(for_terminal(f"{api.url}/replay#game={game['id']}&token={token}"))


def _service(url: str | None, key: str | None, data_dir: Path | None) -> tuple[str, str]:
    if url and key:
        return url, key
    settings = Settings.from_env()
    try:
        found_url, found_key = find_service(data_dir)
    except SetupError as error:
        if not key:
            raise SetupError(f"Start `rummy serve` first, or give --url and --key. {error}") from None
        return local_url(settings.host, settings.port), key
    return url or found_url, key or found_key


def _play(api: ApiClient, path: str, token: str, delay_ms: int) -> None:
    teller = Teller()
    state = teller.state
    while not state.ended:
        page = api.get(f"{path}/events?after={state.version}&wait={_WAIT_SECONDS}", token)
        if not page["events"]:
            api.get("/readyz")
        for line in map(teller.tell, page["events"]):
            click.echo(f"{line.seq:>5}  " + f"\n{'':9}".join(line.paragraphs))
        if state.status == "playing" and state.turn.seat == 0:
            time.sleep(delay_ms / 1000)
            move = choose_move("hard", cast(View, api.get(path, token)))
            api.post(f"{path}/moves", token, {"type": move.type} | ({"card": move.card} if move.card else {}))


def _score_sheet(sheet: ScoreSheet) -> str:
    ids = [player["id"] for player in _PLAYERS[: len(sheet["totals"])]]
    rows = [["Round", *ids]]
    column: Literal["change", "points"] = "change" if sheet["totals_are"] == "points_won" else "points"
    for scored in sheet["rounds"]:
        cells = {row["seat"]: f"{row[column]} {row['outcome'].replace('_', ' ')}" for row in scored["players"]}
        rows.append([str(scored["number"]), *(cells.get(seat, "-") for seat in range(len(ids)))])
    for bonus in sheet["bonuses"]:
        points = [str(bonus["points"]) if seat == bonus["seat"] else "-" for seat in range(len(ids))]
        rows.append([f"{bonus['kind'].capitalize()} bonus", *points])
    rows.append([sheet["totals_are"].replace("_", " ").capitalize(), *map(str, sheet["totals"])])
    winners = ", ".join(ids[seat] for seat in sheet["winners"]) or "nobody"
    return "\n".join(map(for_terminal, ["Score sheet", *in_columns(rows), f"Won by {winners}."]))
