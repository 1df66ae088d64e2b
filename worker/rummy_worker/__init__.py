"""The background work: scoring, clocks, bots, tallies and webhooks."""
