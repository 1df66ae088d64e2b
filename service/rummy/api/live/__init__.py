"""Live updates: sockets, streams and long polls.

Each append publishes one notice in Redis. `Feeds` hears it and passes it to the game's `Feed`, which wakes every
`Follower` that lacks the new events. A follower is one client: `SocketSession` or `streams` sends what it builds.
"""
