"""Lists of games: each game's summary and indexes in Redis, and queries across Redis and the archive."""
