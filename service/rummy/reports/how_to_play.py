"""The rules of one game, told to a player who is new to it."""

from typing import TypedDict

from rummy.reports.families import family_of
from rummy.rules.table.state import State


class Section(TypedDict):
    heading: str
    text: str


class HowToPlay(TypedDict):
    title: str
    sections: list[Section]


def how_to_play(state: State) -> HowToPlay:
    sections = family_of(state).how_to_play(state)
    return {
        "title": state.rules.title,
        "sections": [{"heading": heading, "text": " ".join(text)} for heading, text in sections.items() if text],
    }
