"""Routes that explain the rules: the variants, the verdict on any hand, and how to play a game."""

from flask import Response, jsonify

from rummy.api.auth.callers import ANYONE, READERS
from rummy.api.auth.guard import load_game, requires
from rummy.api.blueprint import Blueprint
from rummy.api.fairness.reads import only_reads
from rummy.api.schemas.requests import Hand
from rummy.api.schemas.rules import Evaluation, HowToPlay, VariantList
from rummy.reports.how_to_play import how_to_play
from rummy.rules.cards.melds import MAX_CARD_POINTS
from rummy.rules.games import VARIANTS
from rummy.rules.games.classic.card_points import CardPoints
from rummy.rules.games.classic.family import judge_as_sent
from rummy.rules.table.commands import RULES_VERSION
from rummy.rules.table.dealing import check_pack_holds
from rummy.rules.table.events import Json
from rummy.rules.table.options import Option, fill_options
from rummy.rules.table.refusal import invalid
from rummy.rules.table.score_sheet import counted_because, counted_cards, points_by_meld
from rummy.store.games import require_sound

blp = Blueprint("rules", __name__, description="Ask about the rules, with no game.")


@blp.route("/v1/hands/evaluate", methods=["POST"])
@requires(*ANYONE)
@only_reads
@blp.arguments(Hand)
@blp.response(200, Evaluation)
def evaluate_hand(hand: Json) -> dict[str, object]:
    """Judge a hand

    Send `cards` to have them arranged as well as possible, or `melds` to have them judged as grouped. In Gin,
    `points` is the deadwood, and `can_declare` says whether the hand can knock under `options.knock_limit`. Set that to
    the view's `round.knock_limit`.
    """
    return evaluation(hand)


def evaluation(hand: Json) -> dict[str, object]:
    variant = VARIANTS[hand["variant"]]
    options = fill_options(variant.options, hand.get("options") or {}, seats=variant.seats[-1])
    if hand.get("wild_rank") and not variant.cuts_a_card(options) and variant.wild_rank(1, None) is None:
        raise invalid("wild_rank", f"In {variant.title} with these options, no rank is wild. Send null.")
    rules, discard = variant.hand_rules(options, hand.get("wild_rank")), None
    if groups := hand.get("melds"):
        check_pack_holds([card for group in groups for card in group], variant.pack(options), "melds")
        judged = judge_as_sent(groups, rules, hand.get("rules") or RULES_VERSION)
    else:
        check_pack_holds(hand["cards"], variant.pack(options), "cards")
        if hand.get("discard"):
            discard, judged = variant.best_play(hand["cards"], rules, hand.get("just_taken"))
        else:
            judged = variant.arrange(hand["cards"], rules)
    judged = variant.verdict_on(judged, options)
    return {
        "points": judged.points,
        "uncapped_points": judged.uncapped_points,
        "can_declare": judged.can_declare,
        "reasons": judged.reasons,
        "discard": discard,
        "melds": [meld.as_json() for meld in judged.melds],
        "meld_points": points_by_meld(judged, rules),
        "loose": judged.loose,
        "counted": counted_cards(judged),
        "counted_because": counted_because(judged, rules),
    }


@blp.route("/v1/variants")
@requires(*ANYONE)
@blp.response(200, VariantList)
def list_variants() -> dict[str, object]:
    """List the variants and their options

    Each option has its type, range and default, which is enough to build a form.
    """
    return variant_list()


def variant_list() -> dict[str, object]:
    return {
        "variants": [
            {
                "name": variant.name,
                "title": variant.title,
                "min_players": variant.seats[0],
                "max_players": variant.seats[-1],
                "totals_are": variant.totals_are,
                "options": [_option(option) for option in variant.options],
            }
            for variant in VARIANTS.values()
        ]
    }


def _option(option: Option) -> dict[str, object]:
    default = None if callable(option.default) else option.default
    described = {"name": option.name, "type": "integer", "default": default, "description": option.meaning}
    if isinstance(option, CardPoints):
        return {**described, "type": "object", "default": None, "minimum": 0, "maximum": MAX_CARD_POINTS}
    if option.allowed is None:
        return {**described, "type": "boolean"}
    if isinstance(option.default, str):
        return {**described, "type": "string", "words": option.allowed}
    if isinstance(option.allowed, range):
        return {**described, "minimum": option.allowed[0], "maximum": option.allowed[-1]}
    return {**described, "choices": option.allowed}


help_blp = Blueprint("help", __name__, description="Explain a game to its players.")


@help_blp.route("/v1/games/<id>/how-to-play")
@requires(*READERS)
@help_blp.response(200, HowToPlay)
def get_how_to_play(id: str) -> Response:
    """Read how to play this game

    The rules in a few short paragraphs, with this game's own options and costs, to show to a new player.
    """
    game = load_game(id)
    require_sound(game)
    return jsonify(how_to_play(game.state))
