"""Points generated requests at real games, keys and tokens, so that they get past 401 and 404."""

import random
from contextlib import suppress

from rummy.rules.cards.notation import full_pack
from rummy.rules.games import VARIANTS
from rummy.rules.table.commands import MOVE_TYPES
from tests.support.apps import api_keys
from tests.support.http_game import LOSING_HAND, WINNING_HAND, HttpGame, bearer, ok
from tests.support.waiting import wait_until

_CARD_FIELDS = {"card", "cards", "melds", "hands", "discard", "cut", "stock"}
_PACK = full_pack(1, 1)
_OPTIONS = {option.name for variant in VARIANTS.values() for option in variant.options}
_LONGEST_WAIT = 0.01


class Targets:
    """What a service holds for generated requests to name. Every webhook goes to `receiver_url`."""

    def __init__(self, service, receiver_url):
        self.client, self.receiver_url, self.dice = service.client(), receiver_url, random.Random()
        self.keys = {role: api_keys(service).create("default", role) for role in ("auditor", "support")}
        self.keys["operator"] = service.key
        self._purge_key = api_keys(service).create("default", ["purge"])
        self.webhook, self._spare_webhook = self._new_webhook(), self._new_webhook()
        self.finished = HttpGame(self.client, "points")
        self.finished.send(1, "draw_stock")
        self.finished.move(0, "declare", card=self.finished.move(0, "draw_stock")["players"][0]["hand"][0])
        self.finished.wait_for("finished")
        wait_until(lambda: self.client.get("/v1/players/p0").is_success, what="the tally")
        deliveries = f"/v1/webhooks/{self.webhook}/deliveries"
        self.delivery = wait_until(lambda: ok(self.client.get(deliveries))["deliveries"], what="a delivery")[0]["id"]
        self._live = self.finished
        self._look_at_live_game()

    def aim(self, case, roles):
        """Changes the case in place, and returns the headers to send with it."""
        if case.method.upper() == "DELETE" and case.path in ("/v1/games/{id}", "/v1/players"):
            return self._aim_purge(case)
        # Only an ended game's stream ends.
        game = self.finished if case.path.endswith("/stream") or self._now_and_then() else self._live
        token = game.tokens["seats"][self._seat_to_move if game is self._live else 0]
        if not self._now_and_then():
            self._name_real_things(case, game)
        if isinstance(case.body, dict) and not self._now_and_then():
            case.body = self._with_real_cards(case.body)
            _name_real_seat(case.body.get("moves"), game.id, token)
            if case.path.endswith("/moves") and case.body.get("type") in MOVE_TYPES and self.dice.random() < 0.7:
                case.body = _playable(case.body["type"], game.view(token))
            _drop_foreign_options(case.body)
        self._keep_on_loopback(case)
        _keep_short(case.query)
        credentials = self.keys | {"seat": token, "spectator": game.tokens["spectator"], "stranger": "no-such-key"}
        role = self.dice.choice(list(credentials) if self._now_and_then() or not roles else roles)
        return bearer(credentials[role])

    def tidy_after(self, operation, response):
        """Bots would play on, webhooks would pile up, and a replaced token would shut later requests out."""
        if response.request.method == "DELETE" and response.status_code == 204 and "webhook" in operation:
            self._spare_webhook = self._new_webhook()
        if response.request.method != "POST" or response.status_code >= 300:
            return
        if operation == "create_game":
            self.client.post(f"{response.headers['location'][0]}/rulings", json={"kind": "abort", "reason": "Done."})
        elif operation == "create_webhook":
            self.client.delete(response.headers["location"][0])
        elif operation == "reissue_token":
            *_, id, _, seat, _ = response.request.url.partition("?")[0].split("/")
            tokens = (self.finished if id == self.finished.id else self._live).tokens
            holder, place = (tokens, seat) if seat == "spectator" else (tokens["seats"], int(seat))
            # The reply may be the repeat of an earlier one, whose token has been replaced since.
            holder[place] = ok(self.client.post(f"/v1/games/{id}/seats/{seat}/token"))["token"]
        elif operation in ("make_move", "make_moves", "make_ruling"):
            self._look_at_live_game()

    def _aim_purge(self, case):
        """At a game of its own, with players of its own, since later requests need the others."""
        if not self._now_and_then():
            player = f"purged-{self.dice.random()}"
            game = HttpGame(self.client, players=[{"id": player}, {"id": "partner"}])
            if not self._now_and_then():
                ok(game.rule("abort"))
            if case.path_parameters:
                case.path_parameters = {"id": game.id}
            else:
                case.query = {"id": player}
        return bearer(self.keys["operator"] if self._now_and_then() else self._purge_key)

    def _now_and_then(self):
        return self.dice.random() < 0.15

    def _look_at_live_game(self):
        """A paused game takes no move, and a substitution has ended a token."""
        view = self._live.view()
        turn = view["turn"]
        self._seat_to_move = turn["seat"] if turn else 0
        if turn is None or view["paused"] or self._live.get("", self._seat_to_move).status_code != 200:
            stacked = [{"hands": [WINNING_HAND, LOSING_HAND], "cut": "2D"}]
            self._live = HttpGame(self.client, players=3, stacked=stacked)

    def _new_webhook(self):
        body = {"url": self.receiver_url, "events": ["game_finished"]}
        return ok(self.client.post("/v1/webhooks", json=body), 201)["id"]

    def _name_real_things(self, case, game):
        webhook = self._spare_webhook if case.method.upper() == "DELETE" else self.webhook
        ids = {"games": game.id, "players": "p0", "webhooks": webhook}
        if case.path == "/v1/players":
            case.query = {"id": ids["players"]}
        subject = case.path.split("/")[2] if case.path_parameters else None
        real = {"id": ids.get(subject), "seat": self.dice.choice(["0", "1", "spectator"]), "delivery": self.delivery}
        case.path_parameters = {name: real[name] for name in case.path_parameters or ()}

    def _with_real_cards(self, value, is_cards=False):
        if isinstance(value, dict):
            return {name: self._with_real_cards(inner, name in _CARD_FIELDS) for name, inner in value.items()}
        if isinstance(value, list):
            return [self._with_real_cards(inner, is_cards) for inner in value]
        return self.dice.choice(_PACK) if is_cards and isinstance(value, str) and value not in _PACK else value

    def _keep_on_loopback(self, case):
        """Without fail: the service looks up the host of any URL that it is given, and then calls it."""
        if case.path.startswith("/v1/webhooks"):
            if isinstance(case.body, dict) and "url" in case.body:
                case.body = {**case.body, "url": self.receiver_url}
            elif isinstance(case.body, str | bytes) and "url" in repr(case.body):
                case.body = ""


def _name_real_seat(moves, game, token):
    for move in moves if isinstance(moves, list) else ():
        if isinstance(move, dict) and isinstance(move.get("token"), str):
            move.update(game=game, token=token)


def _playable(kind, view):
    """Few generated moves have just the fields of their kind, or a card that is held."""
    card = {"card": view["players"][view["you"]]["hand"][0]} if kind in ("discard", "declare") else {}
    return {"type": kind, **card}


def _drop_foreign_options(body):
    if isinstance(body.get("options"), dict) and body.get("variant") in list(VARIANTS):
        foreign = _OPTIONS - {option.name for option in VARIANTS[body["variant"]].options}
        body["options"] = {name: value for name, value in body["options"].items() if name not in foreign}


def _keep_short(query):
    asked = query.get("wait") if isinstance(query, dict) else None
    with suppress(TypeError, ValueError, LookupError, OverflowError):
        if _LONGEST_WAIT < float(asked[0] if isinstance(asked, list) else asked) <= 60:
            query["wait"] = _LONGEST_WAIT
