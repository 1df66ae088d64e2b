"""Sending webhooks: a pool of threads, the attempts that each makes, and the POST itself."""
