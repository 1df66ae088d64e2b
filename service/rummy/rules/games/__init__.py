"""The variants, by name. Each family of them has a folder."""

from rummy.rules.games.classic.family import Classic
from rummy.rules.games.classic.thirteen_card import Deals, Points, Pool
from rummy.rules.games.classic.three_thirteen import ThreeThirteen
from rummy.rules.games.gin.family import Gin
from rummy.rules.table.variant import Variant

CLASSIC: dict[str, Classic] = {variant.name: variant for variant in (ThreeThirteen(), Deals(), Points(), Pool())}
VARIANTS: dict[str, Variant] = {**CLASSIC, Gin.name: Gin()}
