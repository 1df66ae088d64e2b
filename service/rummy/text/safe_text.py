"""Users' text, made safe to show in a terminal or a spreadsheet."""

import re
import unicodedata

# Controls, invisible formatting such as bidi overrides, lone surrogates, and line and paragraph separators.
_UNSAFE_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
# Joiners are part of ordinary Persian, Indic and emoji text, and move nothing.
_JOINERS = "\u200c\u200d"
# In many locales a semicolon starts a cell too. Some spreadsheets skip spaces, and read full-width signs as plain.
_BEFORE_A_FORMULA = re.compile(rf'(?:^|(?<=;))(?=[\s"{_JOINERS}]*[-=+@－＝＋＠])')


def for_terminal(text: str) -> str:
    """The text on one line, with whatever could move the cursor or reorder the line written as an escape."""
    if text.isprintable():
        return text
    return "".join(_visible(character) for character in text)


def for_spreadsheet(text: str) -> str:
    """The text of a CSV cell, with an apostrophe before whatever a spreadsheet would take for a formula."""
    return _BEFORE_A_FORMULA.sub("'", for_terminal(text))


def _visible(character: str) -> str:
    if character in _JOINERS or unicodedata.category(character) not in _UNSAFE_CATEGORIES:
        return character
    return character.encode("unicode_escape").decode()
