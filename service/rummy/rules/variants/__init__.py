"""The variants, by name."""

from rummy.rules.variants.deals import Deals
from rummy.rules.variants.points import Points
from rummy.rules.variants.pool import Pool
from rummy.rules.variants.three_thirteen import ThreeThirteen
from rummy.rules.variants.variant import Variant

__all__ = ["VARIANTS", "Variant"]

VARIANTS: dict[str, Variant] = {variant.name: variant for variant in (ThreeThirteen(), Deals(), Points(), Pool())}
