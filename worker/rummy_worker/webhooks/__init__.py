"""Sending webhooks: the attempts at each delivery, and the POST itself."""
