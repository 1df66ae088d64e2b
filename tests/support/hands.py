"""Hand rules, and seeded hands of the shapes that are hard on a solver."""

from dataclasses import replace

from rummy.rules.cards import HandRules
from rummy.rules.cards.notation import JOKER, RANKS, SUITS, full_pack

SHAPES = ("random", "wild_heavy", "one_suit", "one_suit_with_wilds", "duplicates", "overlapping", "nearly_out")

_THREE_THIRTEEN = HandRules(
    wild_rank=None,
    ace_high=False,
    limit_wilds=False,
    sets_repeat_suits=True,
    max_set_size=None,
    needs_sequences=False,
    ace_points=1,
    wild_points=20,
    max_points=None,
    declare_size=None,
)
_DEALS = HandRules(
    wild_rank=None,
    ace_high=True,
    limit_wilds=False,
    sets_repeat_suits=False,
    max_set_size=4,
    needs_sequences=True,
    ace_points=10,
    wild_points=0,
    max_points=80,
    declare_size=13,
)


def three_thirteen(wild_rank=None, **options):
    return replace(_THREE_THIRTEEN, wild_rank=wild_rank, **options)


def deals(wild_rank=None, **options):
    return replace(_DEALS, wild_rank=wild_rank, **options)


GAMES = {
    "three_thirteen": three_thirteen(),
    "three_thirteen_ace_high": three_thirteen(ace_high=True),
    "three_thirteen_limit_wilds": three_thirteen(limit_wilds=True),
    "three_thirteen_ace_high_limit_wilds": three_thirteen(ace_high=True, limit_wilds=True),
    "three_thirteen_always_wild": three_thirteen(limit_wilds=True, wild_rank_always_wild=True),
    "deals": deals(),
    "deals_large_sets": deals(max_set_size=13),
}


def with_any_wild_rank(rng, rules):
    return replace(rules, wild_rank=rng.choice([*RANKS, None]))


def any_house_points(rng):
    """Points for some ranks and wilds, often 0 or the most allowed."""
    names = [name for name in (*RANKS, "wild", JOKER) if rng.random() < 0.7]
    return tuple((name, rng.choice([0, 250, rng.randint(1, 15), rng.randint(1, 250)])) for name in names)


def any_rules(rng):
    """Options mixed freely, as no game yet mixes them."""
    return HandRules(
        wild_rank=rng.choice([*RANKS, None]),
        ace_high=rng.random() < 0.5,
        limit_wilds=rng.random() < 0.5,
        wild_rank_always_wild=rng.random() < 0.3,
        sets_repeat_suits=rng.random() < 0.5,
        max_set_size=rng.choice([3, 4, 5, 13, None]),
        needs_sequences=rng.random() < 0.5,
        ace_points=rng.choice([1, 10]),
        wild_points=rng.choice([0, 20]),
        max_points=rng.choice([80, None]),
        declare_size=rng.choice([9, None, None]),
    )


def deal_hand(rng, shape, size, rules):
    """A hand that four decks with two jokers each could hold."""
    if shape == "random":
        return rng.sample(full_pack(2, 2), size)
    if shape == "nearly_out":
        return _nearly_out(rng, size, rules)
    pack = full_pack(4 if shape in ("wild_heavy", "duplicates") else rng.randint(2, 4), 2)
    wilds = [card for card in pack if rules.is_wild(card)]
    suits, ranks, wild_count = SUITS, RANKS, rng.randint(0, 3)
    if shape == "wild_heavy":
        suits, wild_count = rng.sample(SUITS, rng.randint(1, 4)), rng.randint(size * 6 // 14, size * 12 // 14)
    elif shape == "one_suit":
        suits, wild_count = rng.choice(SUITS), 0
    elif shape == "one_suit_with_wilds":
        suits, wild_count = rng.choice(SUITS), rng.randint(1, 6)
    elif shape == "duplicates":
        suits, ranks = rng.sample(SUITS, 2), _neighbours(rng, rng.randint(2, 5))
    else:
        ranks = _neighbours(rng, rng.randint(3, 6))
    hand = rng.sample(wilds, min(wild_count, len(wilds), size))
    for card in hand:
        pack.remove(card)
    pool = [card for card in pack if card != JOKER and card[0] in ranks and card[1] in suits]
    if shape == "wild_heavy":
        pool = [card for card in pool if not rules.is_wild(card)]
    hand += rng.sample(pool, size - len(hand))
    rng.shuffle(hand)
    return hand


def _nearly_out(rng, size, rules):
    """Runs and sets, with a few cards changed for wilds or for any card."""
    wanted = []
    while len(wanted) < size:
        rank, suit = rng.choice(RANKS), rng.choice(SUITS)
        run = [each + suit for each in _neighbours(rng, rng.randint(3, 6))]
        wanted += rng.choice([run, [rank + each for each in rng.sample(SUITS, rng.randint(3, 4))]])
    pack, hand = full_pack(4, 2), []
    for card in wanted[:size]:
        if (chance := rng.random()) < 0.15:
            card = rng.choice([JOKER, (rules.wild_rank or "A") + rng.choice(SUITS)])
        hand.append(card if chance < 0.95 and card in pack else rng.choice(pack))
        pack.remove(hand[-1])
    return hand


def _neighbours(rng, count):
    start = rng.randrange(len(RANKS))
    return (RANKS * 2)[start : start + count]
