"""A game in words. It is told from events alone, so it shows no more than the events it is given.

`Teller().tell(event)` takes a game's events one at a time, from the first; `transcript` takes them all.
"""

from rummy.reports.transcript.lines import Line, Teller, as_csv, as_text, csv_rows, transcript

__all__ = ["Line", "Teller", "as_csv", "as_text", "csv_rows", "transcript"]
