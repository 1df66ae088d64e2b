"""Versions of the rules. A game plays, replays and verifies under the one that it was created with.

To change a rule, raise `RULES_VERSION` and keep the old behaviour in a branch on `state.rules_version`. To add an
option, raise it too, and give the option that number as its `since`.
"""

RULES_VERSION = 2


def is_known_version(version: object) -> bool:
    """Whether this release can play a game of that version."""
    return type(version) is int and 1 <= version <= RULES_VERSION
