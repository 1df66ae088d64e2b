"""The key ids of the secrets that the archive has been written under."""

from alembic import op
from sqlalchemy import Column, Text

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.create_table("secrets", Column("key_id", Text, primary_key=True))
