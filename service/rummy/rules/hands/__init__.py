"""Judging melds and hands, and finding a hand's best arrangement."""

from rummy.rules.hands.arrangement import Arrangement, judge_groups
from rummy.rules.hands.hand_rules import HandRules
from rummy.rules.hands.melds import JudgedMeld, Meld, MeldKind, ShownMeld, judge_meld
from rummy.rules.hands.solver import best_arrangement, best_discard, least_points

__all__ = [
    "Arrangement",
    "HandRules",
    "JudgedMeld",
    "Meld",
    "MeldKind",
    "ShownMeld",
    "best_arrangement",
    "best_discard",
    "judge_groups",
    "judge_meld",
    "least_points",
]
