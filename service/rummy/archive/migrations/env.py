"""What Alembic runs. The caller holds the transaction, and the lock that keeps other processes out."""

from alembic import context

from rummy.archive.migrations import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
