"""The archive's tables, as the latest migration leaves them. Times are milliseconds since 1970."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, LargeBinary, MetaData, Table, Text

# Sorted by code point, as Redis and SQLite sort, whatever the database's locale is.
_Sorted = Text().with_variant(Text(collation="C"), "postgresql")

metadata = MetaData()

# One row. Redis holds the same id, so that no process takes another archive for its own.
identity = Table("identity", metadata, Column("id", Text, primary_key=True))

# The key id of each secret that the archive may have been written under. See `stored_secrets.py`.
secrets = Table("secrets", metadata, Column("key_id", Text, primary_key=True))

games = Table(
    "games",
    metadata,
    Column("id", _Sorted, primary_key=True),
    Column("app", Text, nullable=False),
    Column("variant", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("result", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("reference", _Sorted),
    Column("stacked", Boolean, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("ended_at", BigInteger, nullable=False),
    Column("rounds", Integer, nullable=False),
    Column("events", Integer, nullable=False),
    Column("summary", LargeBinary, nullable=False),
    Column("mac", LargeBinary, nullable=False),  # of the columns above
    Index("games_by_creation", "app", "created_at", "id"),
    Index("games_by_ending", "app", "ended_at", "id"),
    Index("games_by_reference", "app", "reference"),
    Index("games_by_status", "app", "status", "created_at", "id"),
    Index("games_by_variant", "app", "variant", "created_at", "id"),
)

# A row for each player. One who was substituted has no seat, and no result.
seats = Table(
    "seats",
    metadata,
    Column("game", _Sorted, primary_key=True),
    Column("player", Text, primary_key=True),
    Column("app", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("seat", Integer),
    Column("bot", Text),
    Column("place", Integer),
    Column("total", BigInteger),
    Column("net", BigInteger),
    Column("state", Text),
    Index("seats_by_player", "app", "player", "created_at", "game"),
    sqlite_with_rowid=False,
)

logs = Table(
    "logs",
    metadata,
    Column("game", _Sorted, primary_key=True),
    Column("revision", Integer, nullable=False),  # random, and new each time that the game is written
    Column("head", LargeBinary, nullable=False),
    Column("mac", LargeBinary, nullable=False),  # of the head, the game's row and its seats
    Column("attempts", LargeBinary, nullable=False),
    Column("entries", LargeBinary, nullable=False),
)

# A row for each time that a game was written, and one for each batch of deletions.
# A shard's numbers rise in the order of their commits.
copies = Table(
    "copies",
    metadata,
    Column("shard", Text, primary_key=True),
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("game", _Sorted, nullable=False),
    sqlite_with_rowid=False,
)
