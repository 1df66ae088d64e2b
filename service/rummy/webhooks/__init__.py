"""Webhooks: each app's endpoints, the messages that events become, and each endpoint's outbox."""
