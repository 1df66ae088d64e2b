"""Judging melds and hands, and finding a hand's best arrangement."""

from rummy.rules.cards.melds import (
    Arrangement,
    HandRules,
    JudgedMeld,
    Meld,
    MeldKind,
    ShownMeld,
    judge_declaration,
    judge_groups,
    judge_meld,
)
from rummy.rules.cards.solver import best_arrangement, best_discard, least_points

__all__ = [
    "Arrangement",
    "HandRules",
    "JudgedMeld",
    "Meld",
    "MeldKind",
    "ShownMeld",
    "best_arrangement",
    "best_discard",
    "judge_declaration",
    "judge_groups",
    "judge_meld",
    "least_points",
]
