"""`rummy keys`"""

from pathlib import Path

import click

from rummy.referee import Referee
from rummy.server.data_dir import DataDir
from rummy.server.store_access import data_dir_option, open_referee, start_data_dir
from rummy.settings import Settings
from rummy.store.api_keys import ROLES, ApiKeys
from rummy.text import in_columns


def _api_keys(referee: Referee) -> ApiKeys:
    return ApiKeys(referee.store, referee.keyring, referee.settings.min_replicas)


@click.group("keys")
def command() -> None:
    """Create, list and revoke API keys. A running service sees each change without a restart."""


@command.command()
@click.option("--app", required=True, metavar="NAME", help="The app whose games the key reaches.")
@click.option(
    "--role",
    required=True,
    type=click.Choice(ROLES, case_sensitive=False),
    help="An operator runs games. An auditor only reads.",
)
@data_dir_option
def create(app: str, role: str, data_dir: Path | None) -> None:
    """Print a new key. It cannot be shown again."""
    start_data_dir(data_dir)
    with open_referee(data_dir) as referee:
        try:
            click.echo(_api_keys(referee).create(app, role))
        except ValueError as error:
            raise click.ClickException(str(error)) from None


@command.command("list")
@data_dir_option
def list_(data_dir: Path | None) -> None:
    """List the keys that were created here. RUMMY_API_KEY is not among them."""
    rows = [("ID", "APP", "ROLE", "CREATED", "STATUS")]
    with open_referee(data_dir) as referee:
        keys = _api_keys(referee)
        rows += [(k.id, k.app, k.role, k.created_at, "revoked" if k.revoked else "active") for k in keys.list()]
    click.echo("\n".join(in_columns(rows)))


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
