"""Staged hands of Gin."""

from tests.support.staging import staged
from tests.support.table import Table

MELDED = "AS 2S 3S 7H 7D 7C 9C TC JC"
KNOCKER = f"{MELDED} 5D"
GIN = f"{MELDED} QC"
# Against those melds 4S, 5S and 7S can be laid off, which leaves 8 of this hand's 24.
DEFENDER = "KS KH KC 2H 3H 4H 4S 5S 7S 8D"


def deal(first=KNOCKER, second=DEFENDER, discard="QD", stock="KD JD TD 9D"):
    return staged(first, second, discard=discard, stock=stock)


def gin_table(*deals, **options):
    return Table("gin", stacked=deals or [deal()], **options)


def first_draw(table):
    """Both pass, and the player who did not deal draws."""
    table.move("pass")
    table.move("pass")
    table.move("draw_stock")
    return table


def knock(table, **more):
    """The player who did not deal knocks with the hand that they were dealt. Returns the events of the scoring."""
    first_draw(table).move("knock", table.state.drawn, **more)
    return table.score()
