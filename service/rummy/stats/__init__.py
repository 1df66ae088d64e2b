"""Tallies and leads: what each app's ended games add up to."""
