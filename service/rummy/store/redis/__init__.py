"""The Redis client: connections, topologies and subscriptions. It knows nothing of games."""
