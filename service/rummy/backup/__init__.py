"""Backups: what a store holds, as a stream of records, and the way back."""
