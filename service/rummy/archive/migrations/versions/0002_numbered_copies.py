"""Numbers the copies of each shard's games, so that a restored Redis can find those that it has missed."""

from alembic import op
from sqlalchemy import BigInteger, Column, Text

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.create_table(
        "copies",
        Column("shard", Text, primary_key=True),
        Column("number", BigInteger, primary_key=True, autoincrement=False),
        Column("game", Text().with_variant(Text(collation="C"), "postgresql"), nullable=False),
        sqlite_with_rowid=False,
    )
    op.execute(
        "INSERT INTO copies SELECT substr(id, 1, 1), "
        "row_number() OVER (PARTITION BY substr(id, 1, 1) ORDER BY ended_at, id), id FROM games"
    )
