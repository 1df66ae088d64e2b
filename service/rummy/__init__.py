"""Rummy Referee: runs rummy games from an append-only log."""
