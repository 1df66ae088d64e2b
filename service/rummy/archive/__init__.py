"""The archive: an SQL database for games that ended long ago. Only a process that uses it imports SQLAlchemy."""
