"""The archive's Alembic migrations. To add one, put it in `versions/`, and change `LATEST` and `tables.py` to match."""

import logging
from pathlib import Path

from sqlalchemy import Connection, inspect, select, text

from rummy.archive.tables import identity
from rummy.settings import SetupError

# Known here so that a process with nothing to migrate need not import Alembic.
LATEST = "3"
VERSION_TABLE = "archive_version"


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    revision: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return revision


def upgrade(connection: Connection) -> str:
    """Gives the archive's id."""
    if stored_revision(connection) != LATEST:
        logging.getLogger("alembic").setLevel(logging.WARNING)  # or a first start opens with a dozen lines of it
        from alembic import command, config, util

        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
        try:
            command.upgrade(settings, LATEST)
        except util.CommandError:
            raise SetupError("The archive was last used by a later release. Upgrade this one.") from None
    return str(connection.scalar(select(identity.c.id)))
