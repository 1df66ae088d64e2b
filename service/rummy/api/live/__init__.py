"""Live updates: streams, long polls and sockets, which share one feed for each game."""
