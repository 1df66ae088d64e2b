"""Keeps one caller's reads from holding up another's game."""
