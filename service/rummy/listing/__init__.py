"""What Redis keeps so that games can be listed: each game's summary, and the indexes."""
