"""Finding an app's games."""

import re
from typing import Any

from flask import Response, jsonify

from rummy.api.auth.callers import KEYS
from rummy.api.auth.guard import current_caller, requires
from rummy.api.blueprint import Blueprint
from rummy.api.schemas.search import GamePage, GameSearch
from rummy.api.service import current_referee
from rummy.listing.query import find_games
from rummy.listing.search import Place, Search
from rummy.rules.table.refusal import invalid

blp = Blueprint("search", __name__)


@blp.route("/v1/games")
@requires(KEYS)
@blp.arguments(GameSearch, location="query", as_kwargs=True)
@blp.response(200, GamePage)
@blp.doc(tags=["games"])  # A generated client files each call under its tag.
def list_games(limit: int, cursor: str | None = None, **filters: Any) -> Response:
    """Find the app's games

    Filters combine. Games come newest first; follow `next_cursor` until it is null.
    """
    filters["status"] = filters.get("status", []) + filters.pop("statuses", [])
    referee, after = current_referee(), _read_cursor(cursor) if cursor else None
    games, last = find_games(referee.log, referee.keyring, current_caller().app, Search(**filters), after, limit)
    return jsonify({"games": games, "next_cursor": f"{last.time}-{last.game}" if last else None})


def _read_cursor(cursor: str) -> Place:
    if match := re.fullmatch(r"([0-9]{1,15})-([0-9a-f]{24})", cursor):
        return Place(int(match[1]), match[2])
    raise invalid("cursor", "Must be the next_cursor of an earlier page.")
