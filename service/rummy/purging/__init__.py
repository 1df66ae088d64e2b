"""Purging: how ended games are chosen and entered as purged, and how workers then remove them from both stores."""
