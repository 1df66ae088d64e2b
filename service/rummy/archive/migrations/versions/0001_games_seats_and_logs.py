"""Games, seats and logs."""

import secrets

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    sorted_text = Text().with_variant(Text(collation="C"), "postgresql")

    identity = op.create_table("identity", Column("id", Text, primary_key=True))
    op.bulk_insert(identity, [{"id": secrets.token_hex(8)}])

    op.create_table(
        "games",
        Column("id", sorted_text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("app", "variant", "status", "result", "reason")),
        Column("reference", sorted_text),
        Column("stacked", Boolean, nullable=False),
        *(Column(name, BigInteger, nullable=False) for name in ("created_at", "ended_at")),
        *(Column(name, Integer, nullable=False) for name in ("rounds", "events")),
        *(Column(name, LargeBinary, nullable=False) for name in ("summary", "mac")),
    )
    op.create_index("games_by_creation", "games", ["app", "created_at", "id"])
    op.create_index("games_by_ending", "games", ["app", "ended_at", "id"])
    op.create_index("games_by_reference", "games", ["app", "reference"])
    op.create_index("games_by_status", "games", ["app", "status", "created_at", "id"])
    op.create_index("games_by_variant", "games", ["app", "variant", "created_at", "id"])

    op.create_table(
        "seats",
        Column("game", sorted_text, primary_key=True),
        Column("player", Text, primary_key=True),
        Column("app", Text, nullable=False),
        Column("created_at", BigInteger, nullable=False),
        Column("seat", Integer),
        Column("bot", Text),
        Column("place", Integer),
        Column("total", BigInteger),
        Column("net", BigInteger),
        Column("state", Text),
        sqlite_with_rowid=False,
    )
    op.create_index("seats_by_player", "seats", ["app", "player", "created_at", "game"])

    op.create_table(
        "logs",
        Column("game", sorted_text, primary_key=True),
        Column("revision", Integer, nullable=False),
        *(Column(name, LargeBinary, nullable=False) for name in ("head", "mac", "attempts", "entries")),
    )
