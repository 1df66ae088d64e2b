"""Users' text, made safe to show in a terminal or a spreadsheet."""

import unicodedata

# Controls, invisible formatting such as bidi overrides, lone surrogates, and line and paragraph separators.
_UNSAFE_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
# Joiners are part of ordinary Persian, Indic and emoji text, and move nothing.
_JOINERS = "\u200c\u200d"
_FORMULA_STARTS = ("=", "+", "-", "@")


def for_terminal(text: str) -> str:
    """The text on one line, with whatever could move the cursor or reorder the line written as an escape."""
    if text.isprintable():
        return text
    return "".join(_visible(character) for character in text)


def for_spreadsheet(text: str) -> str:
    """The text of a CSV cell, behind an apostrophe if a spreadsheet would take it for a formula."""
    shown = for_terminal(text)
    # Some spreadsheets skip leading spaces, and some read the full-width signs as the plain ones.
    start = unicodedata.normalize("NFKC", shown).lstrip(" " + _JOINERS)
    return "'" + shown if start.startswith(_FORMULA_STARTS) else shown


def _visible(character: str) -> str:
    if character in _JOINERS or unicodedata.category(character) not in _UNSAFE_CATEGORIES:
        return character
    return character.encode("unicode_escape").decode()
