"""Recreates all that is derived from the logs. Every step is safe to repeat, and safe while games are played."""
