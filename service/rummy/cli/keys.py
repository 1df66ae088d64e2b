"""`rummy keys`"""

from pathlib import Path

import click

from rummy.referee import Referee
from rummy.server.data_dir import DataDir
from rummy.server.store_access import data_dir_option, open_referee, start_data_dir
from rummy.settings import Settings
from rummy.store.api_keys import ApiKey, ApiKeys
from rummy.store.permissions import PERMISSIONS, ROLES
from rummy.text import for_terminal, in_columns

_MAX_NAME_LENGTH = 64


def _api_keys(referee: Referee) -> ApiKeys:
    return ApiKeys(referee.store, referee.keyring, referee.settings.min_replicas)


@click.group("keys")
def command() -> None:
    """Create, list and revoke API keys. A running service sees each change without a restart."""


@command.command()
@click.option("--app", required=True, metavar="NAME", help="The app whose games the key reaches.")
@click.option(
    "--role",
    type=click.Choice(list(ROLES), case_sensitive=False),
    help="An operator runs games. Support reads and makes rulings, but cannot reach a seat. An auditor only reads.",
)
@click.option("--allow", multiple=True, metavar="LIST", help=f"In place of a role, some of {', '.join(PERMISSIONS)}.")
@click.option("--name", default="", help="Who holds the key, or what it is for.")
@click.option("--expires", type=float, metavar="DAYS", help="End the key after this many days.")
@data_dir_option
def create(
    app: str, role: str | None, allow: tuple[str, ...], name: str, expires: float | None, data_dir: Path | None
) -> None:
    """Print a new key. It cannot be shown again."""
    if bool(role) == bool(allow):
        raise click.UsageError("Give either --role or --allow.")
    name, permissions = name.strip(), " ".join(allow).lower().replace(",", " ").split()
    if len(name) > _MAX_NAME_LENGTH or for_terminal(name) != name:
        raise click.ClickException(f"A key's name is one line of at most {_MAX_NAME_LENGTH} printable characters.")
    start_data_dir(data_dir)
    with open_referee(data_dir) as referee:
        try:
            click.echo(_api_keys(referee).create(app, role or permissions, name or None, expires))
        except ValueError as error:
            raise click.ClickException(str(error)) from None


@command.command("list")
@data_dir_option
def list_(data_dir: Path | None) -> None:
    """List the keys that were created here. RUMMY_API_KEY is not among them."""
    headings = ("ID", "APP", "ROLE", "CREATED", "STATUS", "EXPIRES", "ALLOW", "NAME")
    with open_referee(data_dir) as referee:
        click.echo("\n".join(in_columns([headings, *map(_row, _api_keys(referee).list())])))


def _row(key: ApiKey) -> tuple[str, ...]:
    status = "revoked" if key.revoked else "expired" if key.has_expired else "active"
    allow, name = ",".join(key.permissions), for_terminal(key.name or "")
    return key.id, key.app, key.role, key.created_at, status, key.expires_at or "never", allow, name


@command.command()
@click.argument("key", metavar="ID_OR_KEY")
@data_dir_option
def revoke(key: str, data_dir: Path | None) -> None:
    """End a key, named by its id or by the key itself."""
    with open_referee(data_dir) as referee:
        if not _api_keys(referee).revoke(key.strip()):
            raise click.ClickException(_why_not_revoked(key.strip(), referee.settings))
    click.echo("The key is revoked.")


def _why_not_revoked(key: str, settings: Settings) -> str:
    """Explains why a key was not found. The service's own key, whose id is `default`, is not in Redis."""
    if key and key == DataDir(settings.data_dir).read_secret("api-key"):
        file = settings.data_dir / "api-key"
        return f"This is the key that `rummy serve` made. To replace it, delete {file} and restart the service."
    if key and key in (settings.api_key, "default"):
        return (
            "This is the service's own key. To replace it, change RUMMY_API_KEY, or if that is not set, delete the "
            "file api-key in the data directory. Then restart the service."
        )
    return "There is no such key. `rummy keys list` shows the ids."
