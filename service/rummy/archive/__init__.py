"""The archive: an SQL database for games that have ended. Only a process that uses it imports SQLAlchemy."""
