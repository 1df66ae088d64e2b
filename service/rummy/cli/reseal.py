"""`rummy reseal`"""

from collections.abc import Iterator
from pathlib import Path

import click

from rummy.archive.archive_game import BATCH
from rummy.archive.inventory import compare_with_ledgers, games_in_redis
from rummy.ledger.stored import apps_with_ledger
from rummy.referee import Referee
from rummy.resealing.games import Checked, GameResealer
from rummy.resealing.records import reseal_keys_and_webhooks, reseal_ledger
from rummy.rules.table.times import read_time
from rummy.server.store_access import data_dir_option, open_referee
from rummy.store import keyspace
from rummy.store.outages import GONE_MS, read_heartbeats
from rummy.store.redis.scripts import even_if_full
from rummy.store.retired_keys import is_rotated_to, was_retired_by
from rummy.stored_secrets import forget_retired_secrets
from rummy.text import complain, counted, for_terminal, progress_bar
from rummy.webhooks.endpoints import Endpoints, apps_with_webhooks

_AFTERWARDS = """\
Take a new backup, since older ones need the old secret. Then empty RUMMY_RETIRED_SECRETS, and restart each process.
From then on, old tokens get 401, and a repeat of a request from before the change of secret gets 422."""


@click.command("reseal")
@data_dir_option
def command(data_dir: Path | None) -> None:
    """Sign both stores again under RUMMY_SECRET, so that the secrets in RUMMY_RETIRED_SECRETS can be dropped.

    Each game is first verified and compared with the ledger. Whatever fails is named and left as it is, and the exit
    status is 1. Safe to stop and to repeat, and safe while games are played, once every process has the new secret.
    """
    with open_referee(data_dir) as referee:
        _require_rotation(referee)
        run = _Reseal(referee)
        run.reseal()
        click.echo(f"Checked and resealed {counted(run.sound, 'game')}.")
        _describe_webhooks(referee)
        if run.faults:
            raise click.ClickException(
                f"{counted(len(run.faults), 'fault')} found. Keep the retired secret, mend what is named above "
                "(see `rummy import --help`), and run this again."
            )
        _await_replicas(referee)
        if not forget_retired_secrets(referee):
            raise click.ClickException(
                "Something was written under a retired secret meanwhile, or a purged game has yet to be deleted. "
                "See that every process has the new RUMMY_SECRET and that a worker is running, and run this again."
            )
    click.echo(_AFTERWARDS)


def _require_rotation(referee: Referee) -> None:
    if not referee.keyring.retired_ids:
        raise click.ClickException("Give the new secret in RUMMY_SECRET, and the old one in RUMMY_RETIRED_SECRETS.")
    is_running = read_heartbeats(referee.store).newest > referee.clock() - GONE_MS
    if is_running and not is_rotated_to(referee.store, referee.keyring):
        raise click.ClickException(
            "The service is running under another RUMMY_SECRET, and could not read what this would sign. "
            "First restart it with this RUMMY_SECRET and RUMMY_RETIRED_SECRETS."
        )


class _Reseal:
    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self.sound = 0
        self.faults: set[str] = set()  # the id of each game, and the sentence about anything else

    def reseal(self) -> None:
        """Games come last: while one is left, a process that lacks the old secret refuses to start."""
        referee, bad_ledgers = self._referee, set()
        complain("Checking the ledgers.")
        for mismatch in compare_with_ledgers(referee.log, referee.keyring):
            self._name(mismatch.sentence, mismatch.game)
            if mismatch.game is None:
                bad_ledgers.add(mismatch.app)
        for sentence in reseal_keys_and_webhooks(referee):
            self._name(sentence)
        for app in set(apps_with_ledger(referee.store)) - bad_ledgers:
            for sentence in reseal_ledger(referee, app):
                self._name(sentence)
        for id, game, fault in _each_game(referee, GameResealer(referee, bad_ledgers)):
            if fault:
                self._name(f"Game {id} was not resealed. {fault}", id)
            elif game:
                self.sound += 1
                if not game.state.ended and not _all_retired_by(referee, read_time(game.state.created_at)):
                    click.echo(f"Live game {id} of app {game.state.app} needs new tokens. Reissue each one.")

    def _name(self, sentence: str, game: str | None = None) -> None:
        if (game or sentence) not in self.faults:
            self.faults.add(game or sentence)
            complain(sentence)


def _each_game(referee: Referee, resealer: GameResealer) -> Iterator[Checked]:
    """Redis comes first, so that a worker which copies a game to the archive afterwards copies the new head."""
    log = referee.log
    with progress_bar("Resealing Redis", sum(1 for _ in games_in_redis(log))) as advance:
        for id in games_in_redis(log):
            yield resealer.in_redis(id)
            advance()
    if database := log.archive.in_use():
        with progress_bar("Resealing the archive", database.count()) as advance:
            for page in database.game_ids():
                for start in range(0, len(page), BATCH):
                    batch = page[start : start + BATCH]
                    yield from resealer.in_archive(list(filter(keyspace.is_game_id, batch)))
                    for _ in batch:
                        advance()


def _all_retired_by(referee: Referee, time: int) -> bool:
    return all(was_retired_by(referee.store, key_id, time) for key_id in referee.keyring.retired_ids)


def _describe_webhooks(referee: Referee) -> None:
    for app in apps_with_webhooks(referee.store):
        for endpoint in Endpoints(referee.store, referee.keyring, app).list():
            if endpoint.has_older_signing_secret:
                line = (
                    f"Webhook {endpoint.id} of app {app} keeps its signing secret, which came from a retired secret. "
                    "If that leaked, add a second webhook, and delete this one."
                )
                click.echo(for_terminal(line))


def _await_replicas(referee: Referee) -> None:
    """A failover must not bring back what was signed under a secret that has been dropped."""
    if replicas := referee.settings.min_replicas:
        apps = {*apps_with_ledger(referee.store), *apps_with_webhooks(referee.store)}
        counters = [keyspace.in_shard(shard, "confirmations") for shard in keyspace.SHARDS]
        counters += [keyspace.of_app(app, "confirmations") for app in apps]
        for counter in (*counters, "rummy:{apps}:confirmations"):
            referee.store.call_and_replicate(even_if_full("INCR", counter), replicas)
